import { Ring } from "../memory/ring";
import { SWEEP_BYTES } from "../text/vectors";
import { GRAMS_NEEDLE_BYTES, noteGrams } from "./grams";
import { Latch, Latches, shortestPeriod } from "./latch";
import { search } from "./search";

/** What must recur for a cycle to be found. */
const NEEDLE_BYTES = GRAMS_NEEDLE_BYTES;

/**
 * The shortest exact cycle that has gone on from `since`, or earlier, up to `now`, with two copies
 * or more. Unlike the finder, it may be asked at any byte. It uses up `scratch`.
 */
export function cycleSince(
  ring: Ring,
  scratch: Latches,
  since: i64,
  now: i64,
  most: i32,
): Latch | null {
  if (now <= NEEDLE_BYTES) return null;
  noteGrams(ring, now);
  // Band by band, or a short period would be latched at each of its multiples.
  for (let from = 1; from <= most && 2 * from <= now; from = 2 * from + SWEEP_BYTES - 1) {
    scratch.clear();
    const to = min(most, 2 * from + SWEEP_BYTES - 2);
    const short = search(ring, scratch, now, NEEDLE_BYTES, from, to, NEEDLE_BYTES >> 1, true);
    if (short) scratch.hold(ring, now, shortestPeriod(ring, now, short));
    for (let latch = scratch.first; latch; latch = latch!.next) {
      const hasLasted = latch.start <= min(since, now - 2 * latch.period);
      if (hasLasted && shortestPeriod(ring, now, latch.period) === latch.period) return latch;
    }
    if (short) break;
  }
  return null;
}
