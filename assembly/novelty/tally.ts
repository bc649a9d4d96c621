// How often a hash has been seen lately, up to a few times. A bucket is one vector of eight
// 16-bit tags, newest first, and a hash is entered once for each sighting, so that counting is one
// comparison and forgetting is a shift. A direct-mapped table was turned down: two shingles of a
// cycle that share an entry evict each other, and look new for ever.

import { Arena, Block } from "../memory/arena";

/** No rule tells more sightings apart. */
export const ENOUGH_SIGHTINGS: i32 = 3;

const BUCKET_BYTES = 16;
const GROWTH = 4;

@unmanaged
export class Tally extends Block {
  static open(arena: Arena): Tally {
    const tally = arena.createBlock<Tally>();
    memory.fill(tally.base, 0, tally.size);
    return tally;
  }

  /** Grows towards `bytes`. Each bucket is copied to every place that its hashes may now go. */
  @inline fit(bytes: i32): void {
    if (bytes > this.size) this.grow(GROWTH, GROWTH);
  }

  /** Counts a sighting, and returns how many came before it. Counting stops at `enough`. */
  @inline count(hash: u32, enough: i32): i32 {
    return countIn(this.base, <usize>this.size - BUCKET_BYTES, hash, enough);
  }

  /** Replaces each of the hashes at `address` by its `count`. Tells whether any had been seen. */
  @inline countAll(address: usize, hashes: i32, enough: i32): bool {
    const base = this.base;
    const mask = <usize>this.size - BUCKET_BYTES;
    const end = address + hashes * sizeof<u32>();
    let seen = 0;
    for (let at = address; at < end; at += sizeof<u32>()) {
      const before = inline.always(countIn(base, mask, load<u32>(at), enough));
      store<i32>(at, before);
      seen |= before;
    }
    return seen !== 0;
  }
}

function countIn(base: usize, mask: usize, hash: u32, enough: i32): i32 {
  const bucket = base + (<usize>hash & mask);
  const tags = v128.load(bucket);
  // An empty place is 0, which no tag is.
  const tag = i16x8.splat(<i16>(hash >> 16) | 1);
  const before = popcnt(i8x16.bitmask(i16x8.eq(tags, tag))) >> 1;
  // A hash that has been seen enough stays out, or it would flush its neighbours.
  if (before < enough)
    v128.store(bucket, v128.shuffle<u16>(tag, tags, 7, 8, 9, 10, 11, 12, 13, 14));
  return before;
}
