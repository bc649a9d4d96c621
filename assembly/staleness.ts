// A score for how long the stream has said nothing new. It rises by the bytes that old shingles
// cover, and falls much faster on new ones, to no less than zero. Each rise is charged to the
// limit for the kind of text that caused it, so a stretch that turns from a grid into prose is
// judged as part grid and part prose.

import { takeCensus } from "./census";
import { Ring } from "./ring";

/**
 * What a byte adds to the score, in halves, by how often its shingle was seen before. Restating
 * a passage is normal, and so is drafting, checking and then giving it.
 */
const HALVES_BY_SIGHTINGS = memory.data<i8>([-20, 0, 1, 2]);
export const ENOUGH_SIGHTINGS: i32 = 3;

export function rescore(score: i64, sightings: i32, bytes: i64): i64 {
  // Nearly all healthy text takes this way out, which saves a tenth of the kernel's time.
  if (!score && !sightings) return 0;
  const halves = load<i8>(HALVES_BY_SIGHTINGS + min(sightings, ENOUGH_SIGHTINGS));
  return max<i64>(0, score + ((halves * bytes) >> 1));
}

/** The kind of text is judged on this many of its last bytes, by the counts below. */
const CENSUS_BYTES = 512;
/** With this many numbers it is data, whatever labels stand among them. */
const DATA_NUMBERS = 90;
/** Prose has a wide alphabet, is mostly letters, and has fewer signs and indents than code. */
const PROSE_LETTERS = 18;
const PROSE_LETTER_BYTES = 300;
const PROSE_SIGNS = 50;
const PROSE_INDENTS = 4;
/** A formula has few letters, but this many distinct signs. */
const NOTATION_SIGNS = 4;

export enum Kind {
  Prose,
  Notation,
  Data,
}

export function kindOfText(ring: Ring, now: i64): Kind {
  const text = takeCensus(ring, now, CENSUS_BYTES);
  if (text.numbers >= DATA_NUMBERS) return Kind.Data;
  if (text.letters >= PROSE_LETTERS) {
    const isCode = text.allSigns > PROSE_SIGNS || text.indents > PROSE_INDENTS;
    return isCode || text.letterBytes < PROSE_LETTER_BYTES ? Kind.Notation : Kind.Prose;
  }
  return text.letters > 0 && text.signs >= NOTATION_SIGNS ? Kind.Notation : Kind.Data;
}

@unmanaged
export class Staleness {
  score: i64;
  /** Just after the last new shingle that left the score at zero. */
  start: i64;
  /** The part of the score that has been charged. */
  charged: i64;
  /** The share of the allowance that is used up: 1 stops the stream. */
  pressure: f64;
  /** The limit for the kind of text charged last; Infinity before the first charge. */
  limit: f64;
  proseLimit: f64;
  notationLimit: f64;
  dataLimit: f64;

  setLimits(prose: f64, notation: f64, data: f64): void {
    this.proseLimit = prose;
    this.notationLimit = notation;
    this.dataLimit = data;
    this.limit = Infinity;
  }

  @inline update(score: i64, start: i64): void {
    this.score = score;
    if (start === this.start) return;
    this.start = start;
    this.charged = 0;
    this.pressure = 0;
    this.limit = Infinity;
  }

  /** What the pressure would be now, if the text is still of the kind that was charged last. */
  @inline get outlook(): f64 {
    return this.pressure + <f64>max<i64>(0, this.score - this.charged) / this.limit;
  }

  /** A census is dear, so it waits for a window of new evidence, or for what may be a stop. */
  @inline get needsCharge(): bool {
    return this.score - this.charged >= CENSUS_BYTES || this.outlook >= 1;
  }

  charge(kind: Kind): void {
    if (this.score <= this.charged) return;
    this.limit = this.dataLimit;
    if (kind === Kind.Prose) this.limit = this.proseLimit;
    if (kind === Kind.Notation) this.limit = this.notationLimit;
    this.pressure += <f64>(this.score - this.charged) / this.limit;
    this.charged = this.score;
  }
}
