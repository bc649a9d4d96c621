/** The fields of a hook's input and output that the clients have in common. */

import { isNote } from "../conversation/notes.js";
import type { ToolResult } from "../core/agent-options.js";
import { idOf, type Json, string } from "../json/read.js";
import type { HookAnswer, HookCall, HookEvent } from "./client.js";

export function callOf(input: Readonly<Json>): HookCall {
  if (typeof input.tool_name !== "string") throw new Error("the hook's input has no tool_name");
  return { id: idOf(input.tool_use_id), name: input.tool_name, args: input.tool_input };
}

export const callEvent = (input: Readonly<Json>): HookEvent => ({
  kind: "call",
  call: callOf(input),
});

export const resultEvent = (input: Readonly<Json>, result: ToolResult): HookEvent => ({
  kind: "result",
  call: callOf(input),
  result,
});

/** A harness sends notes of its own through the same event as a person's messages. */
export function promptEvent({ prompt }: Readonly<Json>): HookEvent | undefined {
  const text = string(prompt);
  return isNote(text) ? undefined : { kind: "user", text };
}

/** `stop_hook_active` is set once some other hook has sent the model back to work. */
export function replyEvent(input: Readonly<Json>, text: unknown): HookEvent | undefined {
  // Replies that were not seen must not count as equal ones.
  if (text === undefined) return undefined;
  return { kind: "reply", text: string(text), driven: input.stop_hook_active === true };
}

export const compactionEvent = (): HookEvent => ({ kind: "compaction" });

/** All that the person is told, for a place that the model does not read. */
export const forPerson = ({ message, remedy }: HookAnswer): string | undefined =>
  remedy ? `${message} ${remedy}` : message;

/** Ends the turn, or else only shows the message. The model may later read a `stopReason`. */
export const turnOutput = ({ halt, message, remedy }: HookAnswer): Json =>
  halt
    ? { continue: false, stopReason: message, systemMessage: remedy }
    : { systemMessage: message };

const GIVE_UP = "Every call will be refused until the user replies, so stop and explain.";

/** For an event that cannot end the turn: at a halt, the model is told to end it. */
export const askingToStop = (answer: HookAnswer): HookAnswer =>
  answer.halt ? { ...answer, feedback: `${answer.feedback} ${GIVE_UP}` } : answer;

/** Gives the model the feedback, in place of the result if the call is refused. */
export function feedbackOutput({ refuse, feedback }: HookAnswer, hookEventName: string): Json {
  if (feedback === undefined) return {};
  const told = refuse
    ? { permissionDecision: "deny", permissionDecisionReason: feedback }
    : { additionalContext: feedback };
  return { hookSpecificOutput: { hookEventName, ...told } };
}
