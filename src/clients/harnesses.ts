// What each coding agent's harness writes into a conversation, as data. It imports no code, so a
// guard can know every harness by default without depending on any client.

import type { Harness, Stamp } from "../core/harness.js";

/** Stopping at the next opening tag keeps the time linear when none is closed. */
const element = (tag: string): Stamp => ({
  mark: `</${tag}>`,
  pattern: new RegExp(String.raw`\n{0,2}<${tag}>(?:(?!<${tag}>)[\s\S])*?</${tag}>\n?`, "g"),
});

const line = (mark: string, rest: string): Stamp => ({
  mark,
  pattern: new RegExp(String.raw`^${mark.replace("[", "\\[")}${rest}$\n?`, "gm"),
});

const claudeCode: Harness = {
  stamps: [element("system-reminder"), element("total_tokens")],
  exitCodes: ["Exit code "],
  notes: [
    "Output token limit hit",
    "Your response was cut off because it exceeded the output token limit",
    "[Your previous response had no visible output",
    "The previous response failed to produce a valid tool call",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
  ],
};

const codex: Harness = {
  stamps: [
    line("Chunk ID: ", String.raw`\w+`),
    line("Wall time: ", String.raw`[\d.]+ seconds`),
    line("Original token count: ", String.raw`\d+`),
  ],
  exitCodes: ["Process exited with code ", "Exit code: "],
  notes: ["# AGENTS.md instructions"],
};

const geminiCli: Harness = {
  stamps: [
    { mark: "PGID: ", pattern: /\n?^Process Group PGID: (?:\d+|\(none\))$/gm },
    {
      mark: "untrusted_context",
      pattern: /\n?<\/untrusted_context>|<untrusted_context\b[^<>\n]{0,200}>\n?/g,
    },
  ],
  exitCodes: ["Exit Code: "],
  notes: ["System: Please continue.", "System: Potential loop detected"],
};

/** A fork of Gemini CLI, which writes that one's stamps and these too. */
const qwenCode: Harness = {
  stamps: [
    { mark: "\nDirectory: ", pattern: /^Command: [\s\S]*?\nDirectory: .*\nOutput: /g },
    { mark: ": (none)", pattern: /\n^(?:Error|Signal): \(none\)$/gm },
  ],
};

const copilotCli: Harness = {
  stamps: [{ mark: "<shellId: ", pattern: /(?<=^<)shellId: \w{1,40} /gm }],
  exitCodes: ["<completed with exit code "],
};

const opencode: Harness = {
  notes: [
    "Continue if you have next steps, or stop and ask for clarification",
    "Summarize the task tool output above and continue",
  ],
};

const cline: Harness = { notes: ["[ERROR] You did not use a tool in your previous response"] };

const openHands: Harness = {
  stamps: [line("[Screenshot saved to: ", String.raw`.{1,300}\]`)],
  notes: ["Please continue working on the task on whatever approach you think is suitable"],
};

const miniSweAgent: Harness = { exitCodes: ["<returncode>"] };

export const HARNESSES = [
  claudeCode,
  codex,
  geminiCli,
  qwenCode,
  copilotCli,
  opencode,
  cline,
  openHands,
  miniSweAgent,
];
