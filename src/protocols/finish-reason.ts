import type { UpstreamEnding } from "./protocol.js";

/** No two protocols use one word in different senses, so one list serves them all. */
const LIMITS = /^(length|model_length|limit|max_tokens|model_context_window_exceeded)$/i;
const FAULTS = /^(error|abort|repetition)$/;

/** What a protocol's finish reason says of how a reply ended. */
export function endingFor(reason: unknown): UpstreamEnding | undefined {
  if (!reason || typeof reason !== "string" || FAULTS.test(reason)) return undefined;
  return LIMITS.test(reason) ? "token-limit" : "finished";
}
