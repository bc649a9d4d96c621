/** One pass under guard: what every adapter does once it has found the text in an event. */
import type { AgentGuard } from "../../agent/guard.js";
import type { HistoryEntry } from "../../conversation/history.js";
import { badOption } from "../../core/checks.js";
import { type Options, resolveOptions } from "../../core/options.js";
import { writtenBy } from "../../history/replay.js";
import type { Delta } from "../../protocols/protocol.js";
import { partialReply, trimmedReply } from "../../reply/partial.js";
import { type LaneStop, type OpenGuard, PassGuard } from "../../reply/pass-guard.js";
import { createStreamGuard } from "../../stream/guard.js";
import { StreamStoppedError } from "./stopped.js";

/** What an adapter is given to guard with. */
export type Guarding = Options | AgentGuard | undefined;

export const isAgentGuard = (value: unknown): value is AgentGuard =>
  typeof (value as Partial<AgentGuard> | undefined)?.beforeTool === "function";

export const trims = (guarding: Guarding): boolean =>
  guarding?.trim === true && guarding.mode !== "observe";

/** Far more than a model writes in one reply, but a bound for a stream that never ends. */
export const KEPT_TEXT = { keepChars: 16 * 1024 * 1024 };

/** Checked at once, so that a bad option is thrown by the call that gave it. */
export function checkGuarding(guarding: Guarding): void {
  if (guarding instanceof Promise) {
    throw badOption("the guard", "what `await createAgentGuard()` gives", guarding);
  }
  if (!isAgentGuard(guarding)) resolveOptions(guarding);
}

/**
 * Stream guards come from the options, or from an agent guard whose turn the reply counts toward.
 * `prompt` is the request's text, for an adapter that sees it.
 */
export function guardOpener(guarding: Guarding, prompt?: string): OpenGuard {
  checkGuarding(guarding);
  if (isAgentGuard(guarding)) {
    return (channel) => guarding.stream(channel, { prompt: prompt || undefined });
  }
  const options = { ...guarding, prompt: guarding?.prompt ?? prompt };
  return (channel) => createStreamGuard({ ...options, channel });
}

export const openPass = (open: OpenGuard): PassGuard => new PassGuard(open, KEPT_TEXT);

/** What the model wrote in these entries, with a lane for its text, its reasoning and each call. */
export const deltasOf = (entries: HistoryEntry[]): Delta[] =>
  entries
    .filter((entry) => entry.kind === "text" || entry.kind === "call")
    .map((entry, index) => ({
      lane: entry.kind === "text" ? entry.channel : `${index}`,
      ...writtenBy(entry),
    }));

export const stopError = (stop: LaneStop, lanes: Delta[]): StreamStoppedError =>
  new StreamStoppedError(stop.finding, partialReply(lanes), trimmedReply(lanes, stop));
