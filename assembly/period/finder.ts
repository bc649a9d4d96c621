// The period finder: finds every period up to the maximum before it can matter, in O(n log p)
// time and no space but the ring.
//
// It works in scales. Each time the stream's length reaches a multiple of a scale's stride, the
// last stride of bytes is sought in that scale's band of distances. A run that has matched for
// two strides contains such a block, so it is latched by then. Strides double, and so do bands,
// which makes every scale cost the same for each byte. A fixed window or a hash of recent
// shingles would be cheaper, but either lets some periods through.
//
// When the block is itself periodic (a row of zeros, say), a longer period may be hiding behind
// it. Such a period must repeat the place where the short run starts or the place where it ends.
// So the scale seeks the first of these, sleeps through the run, and then seeks the second.

import { Ring } from "../ring";
import { Latches, shortestPeriod } from "./latch";
import { search } from "./search";

const MAX_FIRST_STRIDE = 256;

@unmanaged
export class Finder {
  maxPeriod: i32;
  firstStride: i32;
  lastStride: i32;
  /** A scale's band starts at this many strides, and ends before twice as many. */
  bandStart: i32;

  /**
   * No finding comes before a run has `copies` copies and has matched for `leadBytes`.
   * The later that is, the fewer and rarer the searches can be.
   */
  configure(ring: Ring, maxPeriod: i32, copies: f64, leadBytes: f64): void {
    ring.allow(2 * maxPeriod);
    const stride = <i32>min<f64>((leadBytes + 1) / 2, MAX_FIRST_STRIDE);
    this.maxPeriod = maxPeriod;
    this.firstStride = 1 << (31 - clz(stride));
    this.lastStride = ring.lead;
    this.bandStart = copies >= 3 ? 1 : 2;
  }

  /** Runs the scales whose stride ends at `now`, and those that have just `woken`. */
  run(ring: Ring, latches: Latches, now: i64, woken: i32): void {
    const dividingNow = <i32>(now ^ (now - 1));
    const scales = 2 * this.lastStride - this.firstStride;
    let due = (dividingNow & scales & ~latches.sleepers) | woken;
    for (; due; due &= due - 1) this.runScale(ring, latches, now, due & -due);
  }

  private runScale(ring: Ring, latches: Latches, now: i64, stride: i32): void {
    const bandStart = stride * this.bandStart;
    const from = stride === this.firstStride ? 1 : bandStart;
    const to = stride === this.lastStride ? this.maxPeriod : min(2 * bandStart - 1, this.maxPeriod);

    const shortPeriod = search(ring, latches, now, stride, from, to, stride >> 1);
    if (!shortPeriod) return;
    const run = latches.hold(ring, now, shortestPeriod(ring, now, shortPeriod));
    latches.sleep(stride, run);
    const withRunStart = now - run.start + 1;
    if (withRunStart < ring.reach(now)) {
      search(ring, latches, now, <i32>withRunStart, from, to, stride >> 1);
    }
  }
}
