/**
 * Most servers send each token in the same envelope: two events differ in the token, and perhaps in
 * a counter, a timestamp or padding. This parser learns the envelope, and then builds events from
 * it. `JSON.parse` was the largest cost of an event, and held the proxy to 62% of a bare one's rate
 * in the benchmark's bursts.
 *
 * The result always equals what `JSON.parse` gives, but events share their unchanged parts.
 */
import { randomUUID } from "node:crypto";
import { type Json, parseJson } from "../json/read.js";

/**
 * The misses in a row at which it learns. The first few events open the reply and are unlike the
 * rest; a stream that still misses after the last try has no fixed envelope, and pays no more.
 */
const TRIES = [4, 16];
const GIVE_UP_MISSES = 32;
const MAX_ENVELOPE_CHARS = 2048;

/** Splits JSON so that its strings and runs of digits are at the odd places. */
const SCALARS = /("(?:[^"\\]|\\.)*"|\d+)/;
/** What may fill a hole: a string with no escapes, or a whole number. */
const PLAIN_SCALAR = /"[^"\\\p{Cc}]*"|0|[1-9]\d*/uy;

type Fill = (values: readonly unknown[]) => unknown;

interface Envelope {
  opening: string;
  /** The fixed text after each hole. */
  followers: string[];
  fill: Fill;
}

/** A function that copies `value` with its holes filled, if it has any. Crosses off those it finds. */
function filler(value: unknown, holes: Map<unknown, number>): Fill | undefined {
  const hole = holes.get(value);
  if (hole !== undefined) {
    holes.delete(value);
    return (values) => values[hole];
  }
  if (typeof value !== "object" || value === null) return undefined;
  const isArray = Array.isArray(value);
  const changing = Object.entries(value).flatMap(([key, child]) => {
    const fill = filler(child, holes);
    return fill ? { key: isArray ? Number(key) : key, fill } : [];
  });
  if (changing.length === 0) return undefined;
  return (values) => {
    const copy = (isArray ? value.slice() : { ...value }) as Json;
    for (const { key, fill } of changing) copy[key] = fill(values);
    return copy;
  };
}

/** Makes a hole wherever two events differ, and checks that each is a whole value, and no key. */
function learn(previous: string, data: string): Envelope | undefined {
  const earlier = previous.split(SCALARS);
  const mark = randomUUID();
  const [opening = "", ...followers] = data
    .split(SCALARS)
    .map((piece, at) => (at % 2 === 1 && piece !== earlier[at] ? mark : piece))
    .join("")
    .split(mark);
  const holes = new Map(followers.map((_, hole) => [mark + hole, hole]));
  const probe = opening + followers.map((text, hole) => `"${mark}${hole}"${text}`).join("");
  const fill = filler(parseJson(probe), holes);
  return fill && holes.size === 0 ? { opening, followers, fill } : undefined;
}

/** The values in the envelope's holes, if `data` fits it. */
function match({ opening, followers }: Envelope, data: string): unknown[] | undefined {
  let at = opening.length;
  if (data.slice(0, at) !== opening) return undefined;
  const values: unknown[] = [];
  for (const follower of followers) {
    PLAIN_SCALAR.lastIndex = at;
    if (!PLAIN_SCALAR.test(data)) return undefined;
    const end = PLAIN_SCALAR.lastIndex;
    values.push(data[at] === '"' ? data.slice(at + 1, end - 1) : Number(data.slice(at, end)));
    at = end + follower.length;
    if (data.slice(end, at) !== follower) return undefined;
  }
  return at === data.length ? values : undefined;
}

/** A `parseJson` for the events of one stream. */
export function createEnvelopeParser(): (data: string) => unknown {
  let envelope: Envelope | undefined;
  let previous = "";
  let misses = 0;
  return (data) => {
    const values = envelope && match(envelope, data);
    if (envelope && values) {
      misses = 0;
      return envelope.fill(values);
    }
    misses++;
    if (misses === GIVE_UP_MISSES) envelope = undefined;
    const small = data.length <= MAX_ENVELOPE_CHARS;
    if (small && TRIES.includes(misses)) envelope = learn(previous, data) ?? envelope;
    previous = small && TRIES.includes(misses + 1) ? data : "";
    return parseJson(data);
  };
}
