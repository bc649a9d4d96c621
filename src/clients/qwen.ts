/** Qwen Code. */
import { fields, items, type Json } from "../json/read.js";
import type { Client, HookAnswer, HookCall, HookEvent } from "./client.js";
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

const resultEvent = (input: Readonly<Json>, output: unknown, isError: boolean): HookEvent => ({
  kind: "result",
  call: qwenCall(input),
  result: { output, isError },
});

/** Only this event tells of a call that was rejected before it ran. It may come once a call. */
function batchEvent({ tool_calls: calls }: Readonly<Json>): HookEvent | undefined {
  const steps = items(calls)
    .map(fields)
    .filter(({ status }) => status === "error")
    .map((step) => ({
      call: qwenCall(step),
      result: { output: fields(step.tool_response).error, isError: true },
    }));
  return steps.length > 0 ? { kind: "round", steps, over: false } : undefined;
}

/** It comes before every pass: with no prompt, or only notes, where it follows a round's results. */
const passEvent = (input: Readonly<Json>): HookEvent =>
  (input.prompt ? promptEvent(input) : undefined) ?? { kind: "round", steps: [], over: true };

/**
 * Only refusing a pass ends the turn, and with no screen that is done in silence. So it waits until
 * the model has ignored the halt, since the reason for refusing a call is printed.
 */
function output(answer: HookAnswer, eventName: string): Json {
  const message = forPerson(answer);
  const isPass = eventName === "UserPromptSubmit";
  const ends = isPass ? answer.afterRefusal : eventName === "Stop";
  if (answer.halt && ends) return { continue: false, stopReason: message };
  if (answer.halt && isPass) return {};
  return { systemMessage: message, ...feedbackOutput(askingToStop(answer), eventName) };
}

export const qwen: Client = {
  name: "qwen",
  title: "Qwen Code",
  signature: ["user-agent", /^QwenCode\//],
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
