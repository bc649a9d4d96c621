// One stream: its ring and its rules. The rules act at offsets that depend only on the bytes, so
// the findings are the same however those bytes were split into chunks.

import { DriftRule } from "./drift";
import { destroy } from "./heap";
import { foundDrift, foundDuplicateLines, foundPeriod, passedBudget } from "./host";
import { LinesRule } from "./lines";
import { NEVER, nextMultiple } from "./offsets";
import { PeriodRule } from "./period";
import { Ring } from "./ring";
import { STEP_BYTES } from "./shingles";

@unmanaged
export class Slot {
  ring: Ring;
  period: PeriodRule | null;
  drift: DriftRule | null;
  lines: LinesRule | null;
  /** The first offset that is over budget. */
  overBudget: i64;
  /** How many bytes the rules have seen. */
  length: i64;
  stopped: bool;

  /** Safe on a slot whose opening ran out of memory half way. */
  close(): void {
    const period = this.period;
    const drift = this.drift;
    const lines = this.lines;
    if (period) period.close();
    if (drift) drift.close();
    if (lines) lines.close();
    if (changetype<usize>(this.ring)) this.ring.close();
    destroy(period);
    destroy(drift);
    destroy(lines);
    destroy(this.ring);
    destroy(this);
  }

  /** Runs the rules over the bytes that have been written, up to `length`. */
  advance(length: i64): void {
    this.ring.commit(length);
    while (this.length < length && !this.stopped) this.step(min(length, this.due));
    this.length = length;
  }

  /** The first offset at which a finding could come, whatever the bytes before it. */
  get wake(): i64 {
    if (this.stopped) return NEVER;
    const period = this.period;
    const anyByteMatters =
      this.lines !== null || (period !== null && period.latches.sleepers !== 0);
    return anyByteMatters ? this.length + 1 : this.due;
  }

  /** Whether the repetition that began at `start`, and was warned of, goes on. */
  isWarning(start: i64): bool {
    const period = this.period;
    const drift = this.drift;
    const lines = this.lines;
    if (period && period.isWarning(start)) return true;
    if (drift && drift.warnedStart === start) return true;
    return lines ? lines.warned && lines.start === start : false;
  }

  @inline private get due(): i64 {
    const period = this.period;
    const due = period ? min(this.overBudget, period.due) : this.overBudget;
    return this.drift ? min(due, nextMultiple(this.length, STEP_BYTES)) : due;
  }

  /** Goes to `limit`, or to a broken latch or a line's end before it, and asks each rule there. */
  private step(limit: i64): void {
    const ring = this.ring;
    const period = this.period;
    const drift = this.drift;
    const lines = this.lines;
    const from = this.length;
    let now = lines ? lines.lineEnd(ring, from, limit) : limit;
    if (period) now = period.latches.verify(ring, from, now);
    this.length = now;

    if (period) this.stepPeriod(period, now);
    if (this.stopped) return;
    if (drift && now % STEP_BYTES === 0 && drift.step(ring, now)) this.reportDrift(drift, now);
    if (this.stopped) return;
    if (lines && lines.read(ring, from, now)) {
      foundDuplicateLines(<f64>lines.start, <f64>now, lines.lines, lines.duplicates);
    }
    if (now === this.overBudget) {
      this.stopped = true;
      passedBudget(<f64>now);
    }
  }

  @inline private stepPeriod(period: PeriodRule, now: i64): void {
    period.advance(this.ring, now);
    while (period.due <= now && !this.stopped) {
      const latch = period.nextFinding(this.ring, now);
      if (!latch) return;
      this.stopped = period.stops(latch, now);
      // Both rules see an exact cycle, and one repetition earns one warning.
      const drift = this.drift;
      if (!this.stopped && drift && drift.warnedStart >= latch.start) continue;
      foundPeriod(this.stopped, <f64>latch.start, <f64>now, latch.period);
    }
  }

  private reportDrift(drift: DriftRule, now: i64): void {
    const period = this.period;
    const worst = drift.worst;
    this.stopped = worst.pressure >= 1;
    if (!this.stopped && period && period.isWarning()) return;
    const cycle = this.stopped && period ? period.longestCycle(this.ring, now) : null;
    const copies = cycle ? (now - cycle.start) / cycle.period : 0;
    foundDrift(this.stopped, <f64>worst.start, <f64>now, cycle ? cycle.period : 0, <f64>copies);
  }
}
