/** `loopbrake/recovery`: one more try after a stop, and no third. */
import { type Finding, isStreamFinding } from "../core/verdict.js";
import { markFeedback } from "../protocols/feedback.js";
import { findStop, type StreamStoppedError } from "./stopped.js";

export { StreamStoppedError } from "./stopped.js";

/** A message in the form that every supported SDK accepts. */
export type TextMessage =
  { role: "assistant"; content: string } | { role: "user"; content: string };

export interface Attempt<Message> {
  /** The context to send: a new array, which for a retry ends with the feedback. */
  messages: (Message | TextMessage)[];
  /** 1, or 2 for the retry. Under greedy decoding, use it to change the sampling. */
  attempt: number;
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

/** Reasoning stands in for a missing answer, so that the model need not work it out again. */
function afterStop({ trimmed, finding }: StreamStoppedError): TextMessage[] {
  const kept = trimmed.text.trim() || trimmed.reasoning.replace(/<\/?think>/g, "").trim();
  const feedback: TextMessage = { role: "user", content: markFeedback(finding.feedback) };
  return kept ? [{ role: "assistant", content: kept }, feedback] : [feedback];
}

/**
 * Runs a guarded pass and returns its result. If it is stopped, runs it again with what came
 * before the loop and the finding's feedback added to the messages. Other errors pass through, as
 * does a stop by which an agent guard has ended the turn.
 */
export async function withRecovery<Message, Result>(
  messages: readonly Message[],
  pass: (attempt: Attempt<Message>) => Result | PromiseLike<Result>,
): Promise<Result> {
  let first: StreamStoppedError | undefined;
  try {
    return await pass({ messages: [...messages], attempt: 1 });
  } catch (error) {
    first = findStop(error);
    if (!first || !isStreamFinding(first.finding)) throw error;
  }
  try {
    return await pass({ messages: [...messages, ...afterStop(first)], attempt: 2 });
  } catch (error) {
    const second = findStop(error);
    throw second ? new RepeatedStopError(first.finding, second) : error;
  }
}
