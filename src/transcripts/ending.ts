import { isRecord } from "../core/checks.js";
import { fields, items, type Json } from "../json/read.js";

/**
 * How a record says that its last pass ended: the model finished, it met the token limit, a guard
 * stopped it, or the connection broke.
 */
export const ENDINGS = ["finished", "token-limit", "stopped", "broken"] as const;
export type Ending = (typeof ENDINGS)[number];

/** Data sets copy these from the API that they called, so they are read in any kind of record. */
const REASON_FIELDS = ["finish_reason", "finishReason", "stop_reason", "done_reason", "stop_type"];

const REASONS: [Ending, RegExp][] = [
  ["token-limit", /^(length|limit|max_(output_|new_)?tokens|model_context_window_exceeded)$/i],
  ["stopped", /^repetition$/],
  ["finished", /^(stop|stop_sequence|word|eos|eos_token|end_turn|completed|tool[_-](calls|use))$/i],
];

/** Runs for every row and event, so it makes nothing of a record that gives no reason. */
function addReasons(reasons: string[], value: unknown): void {
  if (!isRecord(value)) return;
  const add = (reason: unknown) => typeof reason === "string" && reasons.push(reason);
  for (const field of REASON_FIELDS) add(value[field]);
  // The Responses API gives a status, and a reason only if that is "incomplete".
  add(fields(value.incomplete_details).reason);
  if (value.object === "response") add(value.status);
}

/** From a row of a data set, a reply, one of its choices, or an event of its stream. */
export function endingOf(record: Json): Ending | undefined {
  const { delta, response, choices, candidates } = record;
  const reasons: string[] = [];
  for (const part of [record, delta, response, ...items(choices), ...items(candidates)]) {
    addReasons(reasons, part);
  }
  if (reasons.length === 0) return undefined;
  const ending = REASONS.find(([, words]) => reasons.some((reason) => words.test(reason)))?.[0];
  // Where a protocol has no word for a stop, loopbrake says "token limit" and adds its finding.
  const { action, enforced } = fields(record.loopbrake);
  return ending === "token-limit" && action === "stop" && enforced ? "stopped" : ending;
}
