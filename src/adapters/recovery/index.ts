/** `loopbrake/recovery`: one more try after a stop, and no third. */

import { oneOf } from "../../core/checks.js";
import { type Finding, isStreamFinding } from "../../core/verdict.js";
import { PROTOCOLS } from "../../protocols/index.js";
import type { Protocol } from "../../protocols/protocol.js";
import { RESCUE_STYLES, type RescueStyle } from "../../protocols/rescue.js";
import { retryAfter, styleOn } from "../../reply/rescue.js";
import { findStop, type StreamStoppedError } from "../shared/stopped.js";

export { StreamStoppedError } from "../shared/stopped.js";
export type { RescueStyle };

/** A message in the form that every supported SDK accepts. */
export type TextMessage =
  { role: "assistant"; content: string } | { role: "user"; content: string };

export interface Attempt<Message> {
  /** The context to send: a new array, which for a retry ends with what the model wrote. */
  messages: (Message | TextMessage)[];
  /** 1, or 2 for the retry. Under greedy decoding, use it to change the sampling. */
  attempt: number;
  /** For a retry, the top-level fields that make the server continue. Spread them into the request. */
  fields?: Record<string, unknown>;
}

export interface RecoveryOptions {
  /** How to get the answer after a stop in reasoning. Default `"ask"`, which any API takes. */
  rescue?: RescueStyle;
  /** The form of the messages. Default `"chat"`, whose `"ask"` suits all but Gemini. */
  protocol?: "chat" | "responses" | "anthropic" | "ollama" | "gemini";
}

/** The retry was stopped too. */
export class RepeatedStopError extends Error {
  override readonly name = "RepeatedStopError";
  readonly findings: [first: Finding, second: Finding];
  /** The second stop, with its partial text. */
  declare readonly cause: StreamStoppedError;

  constructor(first: Finding, second: StreamStoppedError) {
    super(`Gave up after two stops in a row. ${second.message}`, { cause: second });
    this.findings = [first, second.finding];
  }
}

function checkOptions({ rescue = "ask", protocol = "chat" }: RecoveryOptions) {
  const style = oneOf("rescue", RESCUE_STYLES, rescue);
  const able = PROTOCOLS.filter((each) =>
    each.continuation?.({
      style: styleOn(each, style),
      reasoning: "",
      inline: false,
      feedback: "",
    }),
  );
  const names = able.map(({ name }) => name);
  const chosen = able[names.indexOf(oneOf("protocol", names, protocol))] as Protocol;
  return { style: styleOn(chosen, style), continuation: chosen.continuation };
}

/**
 * Runs a guarded pass and returns its result. If it is stopped, runs it again with what came
 * before the loop added to the messages, in the style of `rescue`. Other errors pass through, as
 * does a stop by which an agent guard has ended the turn.
 */
export async function withRecovery<Message, Result>(
  messages: readonly Message[],
  pass: (attempt: Attempt<Message>) => Result | PromiseLike<Result>,
  options: RecoveryOptions = {},
): Promise<Result> {
  const { style, continuation } = checkOptions(options);
  let first: StreamStoppedError | undefined;
  try {
    return await pass({ messages: [...messages], attempt: 1 });
  } catch (error) {
    first = findStop(error);
    if (!first || !isStreamFinding(first.finding)) throw error;
  }
  const added = continuation?.(retryAfter(first.finding, first.trimmed, style));
  const retry = [...messages, ...(added?.messages ?? [])] as Attempt<Message>["messages"];
  try {
    return await pass({ ...added, messages: retry, attempt: 2 });
  } catch (error) {
    const second = findStop(error);
    throw second ? new RepeatedStopError(first.finding, second) : error;
  }
}
