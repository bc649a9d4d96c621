// The recent bytes of a stream, addressed by their offset in it. The ring starts small and
// doubles when full, and wraps only once it has its largest size. Its first 64 bytes are mirrored
// after its end, so 64 bytes can be loaded from any offset without a test for the seam.

import { SWEEP_BYTES, sweepBits } from "../text/vectors";
import { Arena, Block } from "./arena";
import { ceilLog2, SPARE_BYTES } from "./heap";

/** Enough for any rule that asks for no more. */
const LEAST_MAX_BYTES = 16 * 1024;

@unmanaged
export class Ring extends Block {
  maxSize: i32;

  static open(arena: Arena): Ring {
    const ring = arena.createBlock<Ring>();
    ring.maxSize = LEAST_MAX_BYTES;
    return ring;
  }

  allow(bytes: i32): void {
    this.maxSize = max(this.maxSize, 1 << ceilLog2(bytes));
  }

  /** Takes up to `bytes` at once, before any are written, to spare the doublings. */
  reserve(bytes: i32): void {
    const size = min(bytes, this.maxSize);
    if (size > this.size) this.grow(size / this.size, 0);
  }

  /** How far the writer may run ahead of the rules. */
  @inline get lead(): i32 {
    return this.maxSize >> 3;
  }

  /** How far the rules may look back from `offset`, wherever the writer is. */
  @inline reach(offset: i64): i32 {
    return <i32>min<i64>(offset, this.maxSize - this.lead);
  }

  @inline at(offset: i64): usize {
    return this.base + (<usize>offset & (<usize>this.size - 1));
  }

  @inline byte(offset: i64): i32 {
    return load<u8>(this.at(offset));
  }

  /** How many bytes may be written in one piece at `offset`. */
  room(offset: i64): i32 {
    return min(this.lead, <i32>(this.base + this.size - this.at(offset)));
  }

  /** Makes the bytes in `from`..`to` readable, and room for the next. */
  @inline commit(from: i64, to: i64): void {
    if (to === <i64>this.size && this.size < this.maxSize) this.grow(2, 1);
    else if (this.at(from) >= this.base + SPARE_BYTES) return;
    const mirror = this.base + this.size;
    for (let i = 0; i < SPARE_BYTES; i += 16) v128.store(mirror + i, v128.load(this.base + i));
  }

  /** A bit for each of the 64 bytes at `offset` that differs from the one `distance` earlier. */
  @inline private differences(offset: i64, distance: i32): u64 {
    const later = this.at(offset);
    const earlier = this.at(offset - distance);
    const same0 = i8x16.eq(v128.load(later), v128.load(earlier));
    const same1 = i8x16.eq(v128.load(later, 16), v128.load(earlier, 16));
    const same2 = i8x16.eq(v128.load(later, 32), v128.load(earlier, 32));
    const same3 = i8x16.eq(v128.load(later, 48), v128.load(earlier, 48));
    if (i8x16.bitmask(v128.and(v128.and(same0, same1), v128.and(same2, same3))) === 0xffff)
      return 0;
    return ~inline.always(sweepBits(same0, same1, same2, same3));
  }

  /** How many bytes from `start` on, up to `limit`, equal those `distance` earlier. */
  @inline matchAfter(start: i64, distance: i32, limit: i32): i32 {
    for (let matched = 0; matched < limit; matched += SWEEP_BYTES) {
      const differing = this.differences(start + matched, distance);
      if (differing) return min(limit, matched + <i32>ctz(differing));
    }
    return limit;
  }

  /** How many bytes before `end`, up to `limit`, equal those `distance` earlier. */
  @inline matchBefore(end: i64, distance: i32, limit: i32): i32 {
    for (let matched = 0; matched < limit; matched += SWEEP_BYTES) {
      const differing = this.differences(end - matched - SWEEP_BYTES, distance);
      if (differing) return min(limit, matched + <i32>clz(differing));
    }
    return limit;
  }
}
