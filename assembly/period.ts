// The `period` rule: the tail of the stream is back-to-back copies of a block. The finder
// proposes, the latches verify, and this file decides when a latched run is long enough.

import { takeCensus } from "./census";
import { Finder } from "./finder";
import { create, destroy } from "./heap";
import { Latch, Latches, shortestPeriod } from "./latch";
import { NEVER, nextMultiple, toOffset } from "./offsets";
import { Ring } from "./ring";

/** Shorter blocks are dividers, padding and dot leaders, and have a span of their own. */
const MIN_BLOCK_BYTES = 12;
/** The kind of a block is judged on no more of it than this. */
const CENSUS_BYTES = 2048;
/** A block with this many distinct letters is words. */
const WORD_LETTERS = 6;
/** A grid's row has no more distinct visible characters, and letters, than these. */
const ROW_CHARACTERS = 7;
const ROW_LETTERS = 3;
/** What must recur for a cycle to be named in another rule's evidence. */
const CYCLE_NEEDLE_BYTES = 256;
/** The part of its span at which a run earns a warning. */
const WARN_SHARE: f64 = 0.75;

@unmanaged
export class PeriodRule {
  latches: Latches;
  finder: Finder;
  /** The next offset at which there is a search to run or a latch to judge. */
  due: i64;
  warnCopies: f64;
  stopCopies: f64;
  shortSpan: f64;
  textSpan: f64;
  notationSpan: f64;
  dataSpan: f64;
  dataCopies: f64;

  /** Call with the limits set. */
  open(ring: Ring, maxPeriod: i32): void {
    this.latches = create<Latches>();
    this.finder = create<Finder>();
    const copies = min(this.warnCopies, this.stopCopies);
    this.warnCopies = copies;
    // The fewest bytes, after its first copy, that any run has matched when it is first reported.
    const blockLead = max(
      (copies - 1) * MIN_BLOCK_BYTES,
      WARN_SHARE * this.leastSpan(MIN_BLOCK_BYTES) * (1 - 1 / copies),
    );
    const shortLead = max(copies - 1, WARN_SHARE * this.shortSpan - MIN_BLOCK_BYTES);
    this.finder.configure(ring, maxPeriod, copies, min(blockLead, shortLead));
    this.due = this.finder.firstStride;
  }

  close(): void {
    if (changetype<usize>(this.latches)) this.latches.close();
    destroy(this.latches);
    destroy(this.finder);
  }

  /** Takes the stream to `now`, which lies after neither `due` nor the first broken latch. */
  @inline advance(ring: Ring, now: i64): void {
    const woken = this.latches.dropBroken(ring, now);
    if (now < this.due && !woken) return;
    this.finder.run(ring, this.latches, now, woken);
    this.due = now;
  }

  /** The next latch with a finding at `now`, or null once all are judged. */
  nextFinding(ring: Ring, now: i64): Latch | null {
    let due = nextMultiple(now, this.finder.firstStride);
    for (let latch = this.latches.first; latch; latch = latch!.next) {
      if (latch.due <= now && this.judge(ring, latch, now)) return latch;
      due = min(due, latch.due);
    }
    this.due = due;
    return null;
  }

  stops(latch: Latch, now: i64): bool {
    return now >= this.reachedAt(latch, this.stopCopies, latch.stopSpan);
  }

  /** Whether a run that was warned of goes on. With a `start`, only the run that began there. */
  isWarning(start: i64 = -1): bool {
    for (let latch = this.latches.first; latch; latch = latch!.next) {
      if (latch.warned && (start < 0 || latch.start === start)) return true;
    }
    return false;
  }

  /** The longest exact cycle that ends at `now`, for another rule's evidence at a stop. */
  longestCycle(ring: Ring, now: i64): Latch | null {
    this.finder.runAll(ring, this.latches, now, CYCLE_NEEDLE_BYTES);
    let longest: Latch | null = null;
    for (let latch = this.latches.first; latch; latch = latch!.next) {
      if (now - latch.start < 2 * latch.period || (longest && longest.start <= latch.start))
        continue;
      if (shortestPeriod(ring, now, latch.period) === latch.period) longest = latch;
    }
    return longest;
  }

  /** Sets when the latch is next due, and tells whether it has a finding now. */
  private judge(ring: Ring, latch: Latch, now: i64): bool {
    if (!latch.stopSpan) {
      // Most latches drop before the earliest finding, and are never examined.
      latch.due = this.reachedAt(latch, this.warnCopies, WARN_SHARE * this.leastSpan(latch.period));
      if (now < latch.due) return false;
      const period = latch.period;
      const counts =
        period <= this.finder.maxPeriod && shortestPeriod(ring, now, period) === period;
      latch.stopSpan = counts ? this.spanFor(ring, period, now) : Infinity;
    }
    latch.due = this.reachedAt(latch, this.warnCopies, WARN_SHARE * latch.stopSpan);
    if (now < latch.due) return false;
    latch.due = this.stops(latch, now)
      ? NEVER
      : this.reachedAt(latch, this.stopCopies, latch.stopSpan);
    latch.warned = true;
    return true;
  }

  private reachedAt(latch: Latch, copies: f64, span: f64): i64 {
    return latch.start + toOffset(max(copies * latch.period, span));
  }

  private leastSpan(period: i32): f64 {
    if (period < MIN_BLOCK_BYTES) return this.shortSpan;
    return min(this.textSpan, min(this.notationSpan, this.dataSpan));
  }

  private spanFor(ring: Ring, period: i32, now: i64): f64 {
    if (period < MIN_BLOCK_BYTES) return this.shortSpan;
    // The kind of a block does not matter if its copies alone outrun every span.
    const longest = max(this.textSpan, max(this.notationSpan, this.dataSpan));
    if (this.warnCopies * period >= longest) return longest;
    // Three more bytes than a copy, so that the character at the cut is whole once.
    const block = takeCensus(ring, now, min(period + 3, min(CENSUS_BYTES, ring.reach(now))));
    if (block.letters >= WORD_LETTERS) return this.textSpan;
    const characters = block.letters + block.digits + block.signs;
    if (characters > ROW_CHARACTERS || block.letters > ROW_LETTERS) return this.notationSpan;
    // A narrow grid outgrows any plausible height long before it has a wide grid's bytes.
    return min(this.dataSpan, max(this.notationSpan, this.dataCopies * period));
  }
}
