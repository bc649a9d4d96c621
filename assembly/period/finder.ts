// The period finder: finds every period up to the maximum before it can matter, in O(n log p)
// time and no space but the ring.
//
// It works in scales. Each time the stream's length reaches a multiple of a scale's stride, the
// last stride of bytes is sought in that scale's band of distances. A run that has matched for
// two strides contains such a block, so it is latched by then. Strides double, and so do bands,
// which makes every scale cost the same for each byte. A fixed window or a hash of recent
// shingles would be cheaper, but either lets some periods through. The first scale's stride is as
// long as the limits allow, so the smaller scales fall away as those grow.
//
// A scale with a long stride spreads its work: it searches one slice of its band every kilobyte, so
// each distance still has its turn once a stride, and no byte costs much more than another.
//
// When the block is itself periodic (a row of zeros, say), a longer period may be hiding behind
// it. Such a period must repeat the place where the short run starts or the place where it ends.
// So the scale seeks the first of these, sleeps through the run, and then seeks the second.

import { Ring } from "../memory/ring";
import { SWEEP_BYTES } from "../text/vectors";
import { GRAMS_NEEDLE_BYTES, noteGrams, skipBlocks } from "./grams";
import { Latches, shortestPeriod } from "./latch";
import { mayRecurNearby, search } from "./search";

/** The longest first stride, and how often a longer scale takes its next slice. */
const SLICE_STRIDE = 1024;
/** Searches of this many distances in all repay the noting of grams. */
const WIDE_BAND = 512;

@unmanaged
export class Finder {
  maxPeriod: i32;
  firstStride: i32;
  /** The first scale's needle may be shorter than its stride, and its band starts at 1. */
  firstNeedle: i32;
  firstBandEnd: i32;
  lastStride: i32;
  /**
   * A quick look starts at this distance, and sees a shorter period by its multiples. Loading bytes
   * that have only just been stored, one at a time, stalls the processor.
   */
  nearest: i32;
  /** The strides of all the scales, one bit each. */
  scales: i32;
  /** The scales whose band one or two probes cover; none if the first scale's band is wider. */
  narrowScales: i32;
  /** A scale's band starts at this many strides, and ends before twice as many. */
  bandStart: i32;

  /** No finding comes before a run has `copies` copies. */
  open(ring: Ring, maxPeriod: i32, copies: f64, nearest: i32): void {
    this.nearest = nearest;
    ring.allow(2 * maxPeriod);
    this.maxPeriod = maxPeriod;
    this.lastStride = ring.lead;
    this.bandStart = copies >= 3 ? 1 : 2;
  }

  /**
   * No run that is yet to be latched is reported before it has matched for `leadBytes`. The later
   * that is, the fewer and rarer the searches can be. No scale may be asleep.
   */
  pace(leadBytes: f64, mostStride: i32): void {
    const most = min(mostStride, min(SLICE_STRIDE, this.lastStride));
    const lead = <i32>min<f64>(leadBytes, 2 * most);
    // A needle of over half the stride is still rare enough.
    const stride = min(most, 1 << (31 - clz(max(1, (2 * lead) / 3))));
    this.firstStride = stride;
    this.firstNeedle = min(stride, lead + 1 - stride);
    // One probe covers 64 distances, so a narrower band would save nothing.
    const bandEnd = max(SWEEP_BYTES, 2 * stride * this.bandStart);
    this.firstBandEnd = stride === this.lastStride ? this.maxPeriod : bandEnd - 1;
    this.scales = stride | ((2 * this.lastStride - 1) & -(bandEnd / this.bandStart));
    const narrow = stride | (((3 * SWEEP_BYTES) / this.bandStart) & this.scales);
    this.narrowScales = this.firstBandEnd < SWEEP_BYTES ? narrow : 0;
  }

  /** Of the scales whose stride ends at `now`, those that a quick look does not rule out. */
  @inline scalesDue(ring: Ring, now: i64): i32 {
    const strides = <i32>(now ^ (now - 1));
    let due = (strides & SLICE_STRIDE ? -1 : strides) & this.scales;
    // `strict` comes here every eight bytes, and a call to `search` would double its cost.
    for (let narrow = due & this.narrowScales; narrow; narrow &= narrow - 1) {
      const stride = narrow & -narrow;
      if (!this.mayFind(ring, now, stride)) due ^= stride;
    }
    return due;
  }

  /** The quick look at a narrow scale's band. */
  @inline private mayFind(ring: Ring, now: i64, stride: i32): bool {
    const isFirst = stride === this.firstStride;
    const needle = isFirst ? this.firstNeedle : stride;
    let from = isFirst ? this.nearest : stride * this.bandStart;
    // One probe covers the first scale's band, and takes it past this.
    const end = 2 * from;
    do {
      if (inline.always(mayRecurNearby(ring, now, needle, from))) return true;
      from += SWEEP_BYTES;
    } while (from < end);
    return false;
  }

  /** The scales that have `woken` search their whole band. */
  run(ring: Ring, latches: Latches, now: i64, strides: i32, woken: i32): void {
    const isWide = min<i64>(now, strides * this.bandStart) >= WIDE_BAND;
    if (isWide) noteGrams(ring, now);
    for (let due = strides; due; due &= due - 1) {
      const stride = due & -due;
      const isFirst = stride === this.firstStride;
      const needle = isFirst ? this.firstNeedle : stride;
      const from = isFirst ? 1 : stride * this.bandStart;
      if (now < from + needle) return;
      const bandEnd = stride === this.lastStride ? this.maxPeriod : 2 * from - 1;
      const to = min(isFirst ? this.firstBandEnd : bandEnd, this.maxPeriod);

      let shortPeriod = 0;
      let sliceFrom = from;
      let sliceTo = to;
      if (stride & ~woken & -(2 * SLICE_STRIDE)) {
        const slices = stride / SLICE_STRIDE;
        const width = ((to - from) >> ctz(slices)) + 1;
        sliceFrom += width * (<i32>(now / SLICE_STRIDE) & (slices - 1));
        sliceTo = min(to, sliceFrom + width - 1);
        // A slice may be too narrow to show that the needle is periodic.
        shortPeriod = latches.periodSince(now - needle, needle >> 1);
      }
      const byGrams = isWide && needle >= GRAMS_NEEDLE_BYTES;
      if (byGrams)
        sliceFrom = skipBlocks(ring, now, sliceFrom, <i32>min<i64>(sliceTo, now - needle));
      if (!shortPeriod && sliceFrom <= sliceTo) {
        shortPeriod = search(ring, latches, now, needle, sliceFrom, sliceTo, needle >> 1, byGrams);
      }
      if (!shortPeriod) continue;
      const run = latches.hold(ring, now, shortestPeriod(ring, now, shortPeriod));
      latches.sleep(stride, run);
      const withRunStart = now - run.start + 1;
      if (withRunStart < ring.reach(now)) {
        search(ring, latches, now, <i32>withRunStart, from, to, needle >> 1, byGrams);
      }
    }
  }
}
