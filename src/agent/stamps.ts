// What coding agents wrap a result in. None of it comes from the tool, and much of it differs from
// one result to the next.

import { isRecord } from "../core/checks.js";

const STAMPS = new RegExp(
  [
    // Claude Code. Stopping at the next opening tag keeps the time linear when none is closed.
    String.raw`\n{0,2}<(system-reminder|total_tokens)>(?:(?!<\1>)[\s\S])*?</\1>\n?`,
    // Codex
    String.raw`^(?:Chunk ID: \w+|Wall time: [\d.]+ seconds|Original token count: \d+)$\n?`,
    // OpenHands
    String.raw`^\[Screenshot saved to: .{1,300}\]$\n?`,
    // Gemini CLI
    String.raw`\n?^Process Group PGID: \d+$|\n?</untrusted_context>|<untrusted_context\b[^<>\n]{0,200}>\n?`,
  ].join("|"),
  "gm",
);

/** Far quicker than `STAMPS` on the many results that have none. */
const MARKS = [
  "</system-",
  "</total_",
  "untrusted_",
  "Chunk ID",
  "Wall time",
  "token count",
  "PGID",
  "[Screenshot",
];

export const unstamp = (text: string): string =>
  MARKS.some((mark) => text.includes(mark)) ? text.replace(STAMPS, "") : text;

const EXIT_CODE = /^(?:Process exited with code |Exit [Cc]ode:? |<returncode>)(-?\d{1,10})\b.*$/m;
const OUTPUT_LABEL = /^Output: ?|<\/?output>/gm;

/** What a command printed, and the exit code that its harness wrote beside that. */
export function splitExitCode(text: string): { printed: string; exitCode?: number } {
  const match = EXIT_CODE.exec(text);
  const rest = match ? text.replace(match[0], "") : text;
  return {
    printed: rest.replace(OUTPUT_LABEL, "").trim(),
    exitCode: match ? Number(match[1]) : undefined,
  };
}

const isTextBlock = (block: unknown): block is { text: string } =>
  isRecord(block) && block.type === "text" && typeof block.text === "string";

/** The text of content blocks that hold nothing else; any other output as it is. */
export function joinTextBlocks(output: unknown): unknown {
  const isWrapper = isRecord(output) && Object.keys(output).length === 1;
  const blocks = isWrapper ? output.content : output;
  if (!Array.isArray(blocks) || blocks.length === 0 || !blocks.every(isTextBlock)) return output;
  return blocks.map(({ text }) => text).join("\n");
}
