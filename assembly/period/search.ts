// One search of the period finder: at which distances in a band do the last bytes (the needle)
// occur again? A SIMD filter tries three of the needle's bytes at 64 distances at once.
//
// On grids most distances would pass that filter, so it learns. Two candidates `gap` apart mean
// that the needle nearly repeats at that gap, and the place where it fails to is the rarest thing
// about it: those two bytes become probes A and B. Probe C is where the last near miss failed.
//
// If the needle repeats at that gap throughout, it is periodic and matches all along its own run.
// Verifying each of those matches would be quadratic, so the search gives up and says so.

import { Ring } from "../memory/ring";
import { SWEEP_BYTES, sweepBits } from "../text/vectors";
import { skipBlocks } from "./grams";
import { Latches } from "./latch";

/** Which of 16 distances, from `address` on, have the wanted byte. */
function probe(address: usize, wanted: v128): v128 {
  return i8x16.eq(v128.load(address), wanted);
}

/** Which of 16 distances pass the three probes, given where each is at the farthest of them. */
function probeAll(a: usize, b: usize, c: usize, wantedA: v128, wantedB: v128, wantedC: v128): v128 {
  return v128.and(v128.and(probe(a, wantedA), probe(b, wantedB)), probe(c, wantedC));
}

/** False if the last `length` bytes recur at none of the 64 distances from `from` on. */
export function mayRecurNearby(ring: Ring, now: i64, length: i32, from: i32): bool {
  const base = ring.base;
  const mask = <usize>ring.size - 1;
  const last = <usize>now - 1;
  const middle = last - (length >> 1);
  const first = last + 1 - length;
  const wantedA = v128.load8_splat(base + (first & mask));
  const wantedB = v128.load8_splat(base + (middle & mask));
  const wantedC = v128.load8_splat(base + (last & mask));
  const farthest = from + SWEEP_BYTES - 1;
  const a = base + ((first - farthest) & mask);
  const b = base + ((middle - farthest) & mask);
  const c = base + ((last - farthest) & mask);
  const near = v128.or(
    inline.always(probeAll(a + 32, b + 32, c + 32, wantedA, wantedB, wantedC)),
    inline.always(probeAll(a + 48, b + 48, c + 48, wantedA, wantedB, wantedC)),
  );
  const far = v128.or(
    inline.always(probeAll(a, b, c, wantedA, wantedB, wantedC)),
    inline.always(probeAll(a + 16, b + 16, c + 16, wantedA, wantedB, wantedC)),
  );
  return v128.any_true(v128.or(near, far));
}

/** The least distance in `from`..`to` at which the probes and the last bytes match; else 0. */
function nextCandidate(
  ring: Ring,
  now: i64,
  length: i32,
  probeA: i64,
  probeB: i64,
  probeC: i64,
  from: i32,
  to: i32,
  byGrams: bool,
): i32 {
  const wantedA = v128.load8_splat(ring.at(probeA));
  const wantedB = v128.load8_splat(ring.at(probeB));
  const wantedC = v128.load8_splat(ring.at(probeC));
  const tail = v128.load(ring.at(now - 16));
  const outsideNeedle = max(16 - length, 0);

  for (let nearest = from; nearest <= to; nearest += SWEEP_BYTES) {
    if (byGrams) nearest = skipBlocks(ring, now, nearest, to);
    if (nearest > to) break;
    const farthest = nearest + SWEEP_BYTES - 1;
    const a = ring.at(probeA - farthest);
    const b = ring.at(probeB - farthest);
    const c = ring.at(probeC - farthest);
    const hits0 = inline.always(probeAll(a, b, c, wantedA, wantedB, wantedC));
    const hits1 = inline.always(probeAll(a + 16, b + 16, c + 16, wantedA, wantedB, wantedC));
    const hits2 = inline.always(probeAll(a + 32, b + 32, c + 32, wantedA, wantedB, wantedC));
    const hits3 = inline.always(probeAll(a + 48, b + 48, c + 48, wantedA, wantedB, wantedC));
    if (!v128.any_true(v128.or(v128.or(hits0, hits1), v128.or(hits2, hits3)))) continue;

    // The highest bit is the nearest distance.
    let hits = inline.always(sweepBits(hits0, hits1, hits2, hits3));
    while (hits) {
      const place = 63 - clz(hits);
      const distance = farthest - <i32>place;
      if (distance > to) return 0;
      const differing = i8x16.bitmask(probe(ring.at(now - 16 - distance), tail)) ^ 0xffff;
      if (!(differing >> outsideNeedle)) return distance;
      hits ^= (<u64>1) << place;
    }
  }
  return 0;
}

/**
 * Latches every distance in `from`..`to` at which the `length` bytes before `now` recur, and
 * returns 0. If those bytes turn out to have a period of `maxGap` or less, returns it instead.
 * `byGrams` says that the grams before `now` have been noted, and that the needle holds them all.
 */
export function search(
  ring: Ring,
  latches: Latches,
  now: i64,
  length: i32,
  from: i32,
  to: i32,
  maxGap: i32,
  byGrams: bool = false,
): i32 {
  const start = now - length;
  const reach = ring.reach(now);
  const farthest = min(to, reach - length);
  let probeA = start;
  let probeB = start + (length >> 1);
  let probeC = now - 1;

  let previous = 0;
  while (true) {
    const next = max(from, previous + 1);
    const distance = inline.always(
      nextCandidate(ring, now, length, probeA, probeB, probeC, next, farthest, byGrams),
    );
    if (!distance) return 0;

    const gap = distance - previous;
    if (previous && gap <= maxGap) {
      const depth = ring.matchBefore(now, gap, length - gap);
      if (depth === length - gap) return gap;
      probeA = now - depth - 1;
      probeB = probeA - gap;
    }
    previous = distance;

    if (latches.find(distance)) continue;

    // Outwards from the probe, which is where a near miss ends soonest.
    const after = <i32>(now - probeA);
    const agreed = ring.matchAfter(probeA, distance, after);
    if (agreed < after) {
      probeC = probeA + agreed;
      continue;
    }
    const matched = after + ring.matchBefore(probeA, distance, reach - distance - after);
    if (matched >= length) latches.add(distance, now - matched - distance);
    else probeC = now - matched - 1;
  }
}
