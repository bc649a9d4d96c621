/** One model reply under guard: what every adapter does once it has found the text in an event. */
import type { AgentGuard } from "../agent/guard.js";
import { describe } from "../core/errors.js";
import { type Options, resolveOptions } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import { isStreamFinding } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import { type LaneStop, type OpenGuard, ReplyGuard } from "../protocols/reply-guard.js";
import { createStreamGuard } from "../stream/guard.js";
import { trimLoop } from "../stream/trim.js";
import { type PartialReply, StreamStoppedError } from "./stopped.js";

export const isAgentGuard = (value: unknown): value is AgentGuard =>
  typeof (value as Partial<AgentGuard> | undefined)?.beforeTool === "function";

/** Far more than a model writes in one reply, but a bound for a stream that never ends. */
const MAX_KEPT_CHARS = 16 * 1024 * 1024;

/**
 * Stream guards come from the options, or from an agent guard whose turn the reply counts toward.
 * The options are checked now, so that a bad one is thrown by the call that gave it.
 */
export function guardOpener(guarding?: Options | AgentGuard): OpenGuard {
  if (isAgentGuard(guarding)) return (channel) => guarding.stream(channel);
  resolveOptions(guarding);
  return (channel) => createStreamGuard({ ...guarding, channel });
}

export const openPass = (open: OpenGuard): ReplyGuard =>
  new ReplyGuard(open, { keepChars: MAX_KEPT_CHARS });

function replyOf(lanes: Delta[]): PartialReply {
  const joined = (channel: Channel) =>
    lanes.map((lane) => (lane.channel === channel ? lane.text : "")).join("");
  return { text: joined("text"), reasoning: joined("reasoning") };
}

export function stopError({ finding, lane }: LaneStop, lanes: Delta[]): StreamStoppedError {
  const trim = (delta: Delta): Delta =>
    delta.lane === lane && isStreamFinding(finding)
      ? { ...delta, text: trimLoop(delta.text, finding) }
      : delta;
  return new StreamStoppedError(finding, replyOf(lanes), replyOf(lanes.map(trim)));
}

/** Sees each item of a stream before its reader does, and throws to stop it. */
export interface Inspector<Item> {
  inspect(item: Item): void;
  close(): void;
}

/** Leaving the loop, by a throw or by the reader's `break`, is what cancels the source. */
export async function* inspected<Item>(
  source: AsyncIterable<Item>,
  inspector: Inspector<Item>,
): AsyncGenerator<Item, void> {
  try {
    for await (const item of source) {
      inspector.inspect(item);
      yield item;
    }
  } finally {
    inspector.close();
  }
}

export function checkIterable(name: string, value: unknown): void {
  if (Symbol.asyncIterator in Object(value)) return;
  const hint = value instanceof Promise ? "; await it first" : "";
  throw new TypeError(`${name} takes a stream, not ${describe(value)}${hint}`);
}
