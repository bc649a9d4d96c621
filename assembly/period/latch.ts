// The latch verifier. A search only proposes a period; a latch then compares every further byte
// with the one a period earlier, and is dropped at the first that differs. So a latch is always
// a true statement: from `start` to the present, the stream repeats with this period.

import { Setting } from "../config/settings";
import { Warning } from "../engine/warning";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";

@unmanaged
export class Latch {
  /** Stands for as long as the latch holds. */
  warning: Warning;
  next: Latch | null;
  period: i32;
  /** The strides of the scales that sleep until this latch drops, one bit each. */
  sleepers: i32;
  start: i64;

  // The period rule's notes.
  /** The offset at which it next looks at this latch; 0 when that is new. */
  due: i64;
  /** The least span that stops this kind of block; 0 until the block has been examined. */
  span: f64;
  /** Where that span comes from. */
  setting: Setting;
  /** Whether the block is words or formulas, which only a quotation in the prompt excuses. */
  isVerbatim: bool;
  promptRead: bool;
}

/** The length of the shortest block that the `period` bytes before `now` are whole copies of. */
export function shortestPeriod(ring: Ring, now: i64, period: i32): i32 {
  let shortest = period;
  let unfactored = period;
  for (let factor = 2; unfactored > 1; factor++) {
    if (factor * factor > unfactored) factor = unfactored;
    for (; unfactored % factor === 0; unfactored /= factor) {
      const shorter = shortest / factor;
      const rest = shortest - shorter;
      if (ring.matchBefore(now, shorter, rest) === rest) shortest = shorter;
    }
  }
  return shortest;
}

/** The latches of one stream: none on most text, and a few for each scale at the worst. */
@unmanaged
export class Latches {
  first: Latch | null;
  /** The `sleepers` of all of them together. */
  sleepers: i32;
  arena: Arena;
  /** Dropped latches, to be used again. */
  spare: Latch | null;

  static open(arena: Arena): Latches {
    const latches = arena.create<Latches>();
    latches.arena = arena;
    return latches;
  }

  /** Drops them all. */
  clear(): void {
    for (let latch = this.first; latch; latch = this.first) {
      this.first = latch.next;
      latch.next = this.spare;
      this.spare = latch;
    }
  }

  find(period: i32): Latch | null {
    let latch = this.first;
    while (latch && latch.period !== period) latch = latch.next;
    return latch;
  }

  /** A period of `most` or less that has held from `start` on; 0 if there is none. */
  periodSince(start: i64, most: i32): i32 {
    for (let latch = this.first; latch; latch = latch!.next) {
      if (latch.start <= start && latch.period <= most) return latch.period;
    }
    return 0;
  }

  /** The caller has compared every byte from `start` on. */
  add(period: i32, start: i64): Latch {
    let latch = this.spare;
    if (latch) this.spare = latch.next;
    else {
      latch = this.arena.create<Latch>();
      latch.warning = this.arena.create<Warning>();
    }
    latch.due = 0;
    latch.span = 0;
    latch.promptRead = false;
    latch.sleepers = 0;
    latch.period = period;
    latch.start = start;
    latch.next = this.first;
    this.first = latch;
    return latch;
  }

  /** The latch for a period that holds at `now`, made if need be. */
  hold(ring: Ring, now: i64, period: i32): Latch {
    const held = this.find(period);
    if (held) return held;
    return this.add(period, now - period - ring.matchBefore(now, period, ring.reach(now) - period));
  }

  /** Puts a scale to sleep for as long as a latch holds. */
  sleep(stride: i32, latch: Latch): void {
    latch.sleepers |= stride;
    this.sleepers |= stride;
  }

  /** The offset just after the first byte in `from`..`to` that breaks a latch; else `to`. */
  @inline verify(ring: Ring, from: i64, to: i64): i64 {
    let length = <i32>(to - from);
    for (let latch = this.first; latch; latch = latch!.next) {
      length = min(length, ring.matchAfter(from, latch.period, length) + 1);
    }
    return from + length;
  }

  /** Drops the latches that the byte before `now` breaks, and returns the scales that wake. */
  @inline dropBroken(ring: Ring, now: i64): i32 {
    let woken = 0;
    let previous: Latch | null = null;
    let latch = this.first;
    while (latch) {
      const next: Latch | null = latch.next;
      if (ring.byte(now - 1) === ring.byte(now - 1 - latch.period)) previous = latch;
      else {
        if (previous) previous.next = next;
        else this.first = next;
        woken |= latch.sleepers;
        latch.warning.end();
        latch.next = this.spare;
        this.spare = latch;
      }
      latch = next;
    }
    this.sleepers &= ~woken;
    return woken;
  }
}
