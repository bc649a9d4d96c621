// How often a hash has been seen lately, up to a few times. A bucket is one vector of eight
// 16-bit tags, newest first, and a hash is entered once for each sighting, so that counting is one
// comparison and forgetting is a shift. A direct-mapped table was turned down: two shingles of a
// cycle that share an entry evict each other, and look new for ever.
//
// It grows by linear hashing, a few buckets at a time: each new one starts as a copy of the one
// whose hashes it now shares.

import { Arena, Block } from "../memory/arena";

/** No rule tells more sightings apart. */
export const ENOUGH_SIGHTINGS: i32 = 3;

const BUCKET_BYTES = 16;
const FIRST_BYTES = 4096;

@unmanaged
export class Tally extends Block {
  /** The bytes of the buckets in use. */
  used: i32;
  /** The least power of two that is no less. */
  reach: i32;

  /** Room is set aside for `bytes` of buckets, if that is more than it starts with. */
  static open(arena: Arena, bytes: i32 = 0): Tally {
    const tally = arena.createBlock<Tally>(max(bytes, FIRST_BYTES));
    tally.used = tally.reach = FIRST_BYTES;
    memory.fill(tally.base, 0, FIRST_BYTES);
    return tally;
  }

  @inline fit(bytes: i32): void {
    if (bytes > this.used) this.split(bytes);
  }

  private split(bytes: i32): void {
    let used = this.used;
    for (; used < bytes; used += BUCKET_BYTES) {
      if (used === this.size) this.grow(2, 1);
      if (used === this.reach) this.reach *= 2;
      v128.store(this.base + used, v128.load(this.base + used - (this.reach >> 1)));
    }
    this.used = used;
  }

  /** Counts a sighting, and returns how many came before it. Counting stops at `enough`. */
  count(hash: u32, enough: i32): i32 {
    return countIn(this.base, this.used, this.reach, hash, enough);
  }

  /** Replaces the hash at each `step` by its `count`. Tells whether any had been seen. */
  countAll(address: usize, end: usize, step: usize): bool {
    const base = this.base;
    const used = this.used;
    const reach = this.reach;
    let seen = 0;
    for (let at = address; at < end; at += step) {
      const before = inline.always(countIn(base, used, reach, load<u32>(at), ENOUGH_SIGHTINGS));
      store<i32>(at, before);
      seen |= before;
    }
    return seen !== 0;
  }
}

function countIn(base: usize, used: i32, reach: i32, hash: u32, enough: i32): i32 {
  const place = <i32>hash & (reach - BUCKET_BYTES);
  const bucket = base + place - ((reach >> 1) & ((used - 1 - place) >> 31));
  const tags = v128.load(bucket);
  // An empty place is 0, which no tag is.
  const tag = i16x8.splat(<i16>(hash >> 16) | 1);
  const before = popcnt(i8x16.bitmask(i16x8.eq(tags, tag))) >> 1;
  // A hash that has been seen enough stays out, or it would flush its neighbours.
  if (before < enough) {
    v128.store(bucket, v128.shuffle<u16>(tag, tags, 7, 8, 9, 10, 11, 12, 13, 14));
  }
  return before;
}
