/** Claude Code. */
import { hash64 } from "../agent/fingerprint.js";
import type { ToolResult } from "../core/agent-options.js";
import { fields, items, type Json, string } from "../json/read.js";
import type { Client, HookAnswer, HookEvent } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  callEvent,
  callOf,
  compactionEvent,
  feedbackOutput,
  forPerson,
  promptEvent,
  replyEvent,
  resultEvent,
  turnOutput,
} from "./events.js";

/** What a file holds after `Write` or `Edit`. */
function contentAfter(change: Readonly<Json>, before: string): string {
  if (typeof change.content === "string") return change.content;
  const replace = change.replaceAll ? "replaceAll" : "replace";
  return before[replace](string(change.oldString), () => string(change.newString));
}

/** A response is the tool's own record, which holds more than the model is shown. */
function resultOf(response: unknown): ToolResult {
  const record = fields(response);
  const { stdout, stderr, filePath, originalFile } = record;
  if (typeof stdout === "string") {
    const output = [stdout, stderr, record.backgroundTaskId].filter(Boolean).join("\n");
    return { output, isError: false };
  }
  if (typeof filePath === "string" && typeof originalFile === "string") {
    const hash = String(hash64(contentAfter(record, originalFile)));
    const file = { path: filePath, hash, hashBefore: String(hash64(originalFile)) };
    return { output: `Updated ${filePath}`, isError: false, file };
  }
  return { output: fields(record.file).content ?? response };
}

/** Only this event tells of a call that was rejected before it ran, such as an edit with no match. */
function roundEvent({ tool_calls: calls }: Readonly<Json>): HookEvent {
  const steps = items(calls)
    .map(fields)
    .map((step) => ({ call: callOf(step), result: { output: step.tool_response } }));
  return { kind: "round", steps, over: true };
}

function output(answer: HookAnswer, eventName: string): Json {
  if (!answer.halt || answer.refuse) {
    return { ...turnOutput(answer), ...feedbackOutput(answer, eventName) };
  }
  // From a result a halt is ignored, or obeyed in silence. The round's end comes next, and says it.
  if (eventName.startsWith("PostToolUse")) return {};
  return { ...turnOutput(answer), systemMessage: forPerson(answer) };
}

export const claude: Client = {
  name: "claude",
  title: "Claude Code",
  signature: ["user-agent", /^claude-cli\//],
  // After `max_tokens` it resumes by itself three times, and then blames the token limit.
  ending: finishWithNotice,
  events: {
    UserPromptSubmit: (input) => (input.source === "system" ? undefined : promptEvent(input)),
    PreToolUse: callEvent,
    PostToolUse: (input) => resultEvent(input, resultOf(input.tool_response)),
    // A call that the person interrupted has not failed.
    PostToolUseFailure: (input) =>
      resultEvent(input, { output: input.error, isError: input.is_interrupt !== true }),
    PostToolBatch: roundEvent,
    PostCompact: compactionEvent,
    Stop: (input) => replyEvent(input, input.last_assistant_message),
  },
  output,
  setup: {
    form: "grouped",
    projectFolder: ".claude",
    userFolder: (env, home) => env.CLAUDE_CONFIG_DIR || `${home}/.claude`,
    file: "settings.json",
    nextStep: "Restart Claude Code if it is running.",
  },
};
