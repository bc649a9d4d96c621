// A filter that rules out 64 distances with one lookup, for searches of a wide band. It holds every
// eight-byte gram that ends in the stream's last 64 bytes. If those bytes recur at any of 64
// distances, then one fixed place among the earlier bytes has one of these grams.

import { Ring } from "../memory/ring";
import { SWEEP_BYTES } from "../text/vectors";

const GRAM_BYTES = 8;
/** A shorter needle does not hold all the grams. */
export const GRAMS_NEEDLE_BYTES: i32 = SWEEP_BYTES + GRAM_BYTES;

const TABLE_BITS: u64 = 12;
/** A place is taken if it holds the present stamp, which spares clearing the table each time. */
const table = memory.data(1 << (<i32>TABLE_BITS), 64);
let stamp = 0;

function placeOf(address: usize): usize {
  return table + <usize>((load<u64>(address) * 0x9e3779b97f4a7c15) >> (64 - TABLE_BITS));
}

export function noteGrams(ring: Ring, now: i64): void {
  if (stamp === 255) memory.fill(table, 0, 1 << (<i32>TABLE_BITS));
  stamp = (stamp % 255) + 1;
  const present = stamp;
  // In two halves, since only 64 bytes are sure to lie in one piece.
  for (let half = SWEEP_BYTES; half; half -= SWEEP_BYTES >> 1) {
    const first = ring.at(now - GRAM_BYTES + 1 - half);
    for (let i = 0; i < SWEEP_BYTES >> 1; i += 2) {
      store<u8>(inline.always(placeOf(first + i)), present);
      store<u8>(inline.always(placeOf(first + i + 1)), present);
    }
  }
}

/** Passes over the blocks of 64 distances in `from`..`to` at which the last bytes cannot recur. */
export function skipBlocks(ring: Ring, now: i64, from: i32, to: i32): i32 {
  const base = ring.base;
  const mask = <usize>ring.size - 1;
  // The gram of each block is at its farthest distance.
  const last = <usize>now - GRAM_BYTES - (SWEEP_BYTES - 1);
  const present = stamp;
  while (from <= to && <i32>load<u8>(placeOf(base + ((last - from) & mask))) !== present) {
    from += SWEEP_BYTES;
  }
  return from;
}
