// Whether the latest text is record after record that differ only in their numbers, and how those
// move. The `lag` is how many numbers a record has: the text before each number must equal the text
// before the one `lag` earlier, byte for byte.

import { TILE_BYTES } from "../engine/offsets";
import { Ring } from "../memory/ring";
import { MAX_NUMBERS, Series, seriesBefore } from "./numbers";

/** A pattern takes three records, which must lie within these bytes and `MAX_NUMBERS`. */
const WINDOW_BYTES = 4096;
const MAX_LAG = (MAX_NUMBERS - 1) / 3;

@unmanaged
export class Pattern {
  /** Where its earliest record that was read began. */
  start: i64;
  recordBytes: i32;
  /** Whether each number moves by a fixed stride. If not, each is whole and keeps its direction. */
  counts: bool;
}

const pattern = changetype<Pattern>(memory.data(offsetof<Pattern>(), 16));

function stride(series: Series, index: i32, lag: i32): i32 {
  return series.at(index).value - series.at(index + lag).value;
}

function hasSameText(series: Series, index: i32, lag: i32): bool {
  const bytes = series.gap(index);
  if (bytes !== series.gap(index + lag)) return false;
  const start = series.at(index).start;
  const distance = <i32>(start - series.at(index + lag).start);
  return series.ring.matchBefore(start, distance, bytes) === bytes;
}

/** How many of the latest numbers follow on from the two records before them. */
function countFitting(series: Series, lag: i32, counts: bool): i32 {
  let index = 0;
  for (; series.has(index + 2 * lag); index++) {
    const step = stride(series, index, lag);
    const before = stride(series, index + lag, lag);
    const sweeps = !series.at(index).joint && (step ^ before) >= 0;
    if (!(step === before || (counts ? series.isTime(index) : sweeps))) break;
    if (!hasSameText(series, index, lag)) break;
  }
  return index;
}

/** Records in which nothing moves are an exact cycle, and no series. */
function moves(series: Series, lag: i32): bool {
  for (let index = 0; index < lag && series.has(index + lag); index++) {
    if (stride(series, index, lag)) return true;
  }
  return false;
}

function follows(series: Series, now: i64, lag: i32, counts: bool): bool {
  const fitting = countFitting(series, lag, counts);
  if (fitting < lag) return false;
  const earliest = fitting + 2 * lag - 1;
  pattern.start = series.at(earliest).start;
  pattern.counts = counts;
  return now - pattern.start >= TILE_BYTES || earliest === MAX_NUMBERS - 1;
}

/** The pattern of the shortest records that fill the tile before `now`. Valid until the next call. */
export function findPattern(ring: Ring, now: i64): Pattern | null {
  const series = seriesBefore(ring, now, WINDOW_BYTES);
  for (let lag = 1; lag <= MAX_LAG && series.has(lag + 1); lag++) {
    pattern.recordBytes = <i32>(series.at(0).end - series.at(lag).end);
    if (3 * pattern.recordBytes > WINDOW_BYTES) break;
    const isLatest = now - series.at(0).end <= <i64>pattern.recordBytes + 1;
    if (!isLatest || !hasSameText(series, 0, lag) || !moves(series, lag)) continue;
    if (follows(series, now, lag, true) || follows(series, now, lag, false)) return pattern;
  }
  return null;
}
