import { Ring } from "../memory/ring";
import { noteGrams } from "./grams";
import { Latch, Latches, shortestPeriod } from "./latch";
import { search } from "./search";

/** What must recur for a cycle to be found. */
const NEEDLE_BYTES = 96;

/** The longest exact cycle of two copies or more that ends at `now`. It uses up `scratch`. */
export function longestCycle(ring: Ring, scratch: Latches, now: i64): Latch | null {
  scratch.clear();
  if (now <= NEEDLE_BYTES) return null;
  noteGrams(ring, now);
  const farthest = ring.maxSize >> 1;
  const short = search(ring, scratch, now, NEEDLE_BYTES, 1, farthest, NEEDLE_BYTES >> 1, true);
  if (short) scratch.hold(ring, now, shortestPeriod(ring, now, short));
  let longest: Latch | null = null;
  for (let latch = scratch.first; latch; latch = latch!.next) {
    if (now - latch.start < 2 * latch.period || (longest && longest.start <= latch.start)) continue;
    if (shortestPeriod(ring, now, latch.period) === latch.period) longest = latch;
  }
  return longest;
}
