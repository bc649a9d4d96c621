import { Ring } from "../memory/ring";
import { Latch, Latches, shortestPeriod } from "./latch";
import { search } from "./search";

/** What must recur for a cycle to be found. */
const NEEDLE_BYTES = 256;

/** The longest exact cycle of two copies or more that ends at `now`. It uses up `scratch`. */
export function longestCycle(ring: Ring, scratch: Latches, now: i64): Latch | null {
  scratch.clear();
  search(ring, scratch, now, NEEDLE_BYTES, 1, ring.maxSize >> 1, NEEDLE_BYTES >> 1);
  let longest: Latch | null = null;
  for (let latch = scratch.first; latch; latch = latch!.next) {
    if (now - latch.start < 2 * latch.period || (longest && longest.start <= latch.start)) continue;
    if (shortestPeriod(ring, now, latch.period) === latch.period) longest = latch;
  }
  return longest;
}
