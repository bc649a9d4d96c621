/** Qwen Code. */
import type { ToolResult } from "../core/agent-options.js";
import { fields, items, type Json, string } from "../json/read.js";
import type { Answer, Client, HookCall, HookEvent } from "./client.js";
import { finishWithNotice } from "./ending.js";
import {
  askingToStop,
  callOf,
  compactionEvent,
  feedbackOutput,
  forPerson,
  promptEvent,
  replyEvent,
} from "./events.js";

/** `tool_use_id` differs between the events of one call. */
const qwenCall = (input: Readonly<Json>): HookCall =>
  callOf({ ...input, tool_use_id: input.tool_call_id });

/** A command's result repeats the command, which would make any two results differ. */
function resultOf(output: unknown, isError: boolean): ToolResult {
  const text = string(output);
  const [from, to] = [text.indexOf("\nOutput: "), text.lastIndexOf("\nError: (none)\nExit Code: ")];
  const isShell = text.startsWith("Command: ") && from >= 0 && to > from;
  return { output: isShell ? text.slice(from + "\nOutput: ".length, to) : output, isError };
}

const resultEvent = (input: Readonly<Json>, output: unknown, isError: boolean): HookEvent => ({
  kind: "result",
  call: qwenCall(input),
  result: resultOf(output, isError),
});

/** Only this event tells of a call that was rejected before it ran. It may come once a call. */
function batchEvent({ tool_calls: calls }: Readonly<Json>): HookEvent | undefined {
  const steps = items(calls)
    .map(fields)
    .filter(({ status }) => status === "error")
    .map((step) => ({
      call: qwenCall(step),
      result: resultOf(fields(step.tool_response).error, true),
    }));
  return steps.length > 0 ? { kind: "round", steps, over: false } : undefined;
}

/** It comes before every pass: with no prompt, or only notes, where it follows a round's results. */
const passEvent = (input: Readonly<Json>): HookEvent =>
  (input.prompt ? promptEvent(input) : undefined) ?? { kind: "round", steps: [], over: true };

/** Only refusing a pass ends the turn. A tool's event would put the reason in the tool's result. */
function output(answer: Answer, eventName: string): Json {
  const message = forPerson(answer);
  if (eventName === "UserPromptSubmit" || eventName === "Stop") {
    if (answer.halt) return { continue: false, stopReason: message };
  }
  return { systemMessage: message, ...feedbackOutput(askingToStop(answer), eventName) };
}

export const qwen: Client = {
  name: "qwen",
  title: "Qwen Code",
  userAgent: /^QwenCode\//,
  ending: finishWithNotice,
  events: {
    UserPromptSubmit: passEvent,
    PreToolUse: (input) => ({ kind: "call", call: qwenCall(input) }),
    PostToolUse: (input) => resultEvent(input, fields(input.tool_response).llmContent, false),
    PostToolUseFailure: (input) => resultEvent(input, input.error, input.is_interrupt !== true),
    PostToolBatch: batchEvent,
    PostCompact: compactionEvent,
    Stop: (input) => replyEvent(input, input.last_assistant_message),
  },
  output,
  setup: {
    form: "grouped",
    projectFolder: ".qwen",
    userFolder: (env, home) => env.QWEN_HOME || `${home}/.qwen`,
    file: "settings.json",
    nextStep: "Restart Qwen Code if it is running.",
  },
};
