/**
 * Most servers send each token in the same envelope: two events differ in one string. This parser
 * learns the envelope, and then builds events from it. `JSON.parse` was the largest cost of an event,
 * and held the proxy to 62% of a bare one's rate in the benchmark's bursts.
 *
 * The result always equals what `JSON.parse` gives, but events share their unchanged parts.
 */
import { randomUUID } from "node:crypto";
import { type Json, parseJson } from "../protocols/json.js";

/**
 * The misses in a row at which it learns. The first few events open the reply and are unlike the
 * rest; a stream that still misses after the last try has no fixed envelope, and pays no more.
 */
const TRIES = [4, 16];
const GIVE_UP_MISSES = 32;
const MAX_ENVELOPE_CHARS = 2048;

/** The inside of a JSON string that has no escapes, and so is its own value. */
const PLAIN = /^[^"\\\p{Cc}]*$/u;

type Fill = (text: string) => unknown;

interface Envelope {
  before: string;
  after: string;
  fill: Fill;
}

/** A function that copies `value` with its text in the place of `hole`, if `hole` is in it. */
function filler(value: unknown, hole: string): Fill | undefined {
  if (value === hole) return (text) => text;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const fill = filler(child, hole);
    if (!fill) continue;
    if (Array.isArray(value)) return (text) => value.with(Number(key), fill(text));
    return (text) => {
      const copy: Json = { ...value };
      copy[key] = fill(text);
      return copy;
    };
  }
  return undefined;
}

/** Guesses that the first string in which two events differ is the token, and checks it is a value. */
function learn(previous: string, data: string): Envelope | undefined {
  let differs = 0;
  while (differs < data.length && data[differs] === previous[differs]) differs++;
  const start = data.lastIndexOf('"', differs - 1) + 1;
  const hole = randomUUID();
  const probe = data.slice(0, start) + hole + data.slice(data.indexOf('"', start));
  const fill = filler(parseJson(probe), hole);
  return fill && { before: probe.slice(0, start), after: probe.slice(start + hole.length), fill };
}

/** A `parseJson` for the events of one stream. */
export function createEnvelopeParser(): (data: string) => unknown {
  let envelope: Envelope | undefined;
  let previous = "";
  let misses = 0;
  return (data) => {
    if (envelope) {
      const { before, after, fill } = envelope;
      const end = data.length - after.length;
      const text = data.slice(before.length, end);
      const fits =
        end >= before.length &&
        data.slice(end) === after &&
        data.slice(0, before.length) === before;
      if (fits && PLAIN.test(text)) {
        misses = 0;
        return fill(text);
      }
    }
    misses++;
    if (misses === GIVE_UP_MISSES) envelope = undefined;
    if (TRIES.includes(misses) && data.length <= MAX_ENVELOPE_CHARS) {
      envelope = learn(previous, data) ?? envelope;
    }
    previous = TRIES.includes(misses + 1) ? data : "";
    return parseJson(data);
  };
}
