// The `period` rule: the tail of the stream is back-to-back copies of a block. The finder
// proposes, the latches verify, and this file decides when a latched run is long enough.

import { Setting } from "../config/settings";
import { suspectBytes, suspectPercent } from "../engine/gauge";
import { NEVER, nextMultiple, toOffset } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { cycleSince } from "../period/cycle";
import { Finder } from "../period/finder";
import { Latch, Latches, shortestPeriod } from "../period/latch";
import { BlockKind, blockBytes, Spans } from "../period/spans";

declare const warnPercent: f64;

/** How often the finder is told how far the limits have grown. */
const PACE_BYTES = 4096;
/** A longer block is left to `drift` to suspect, since that search would be dear. */
const SUSPECT_PERIOD_BYTES = 4096;

@unmanaged
export class Period extends Rule {
  latches: Latches;
  finder: Finder;
  readTo: i64;
  /** The next offset at which there is a search to run or a latch to judge. */
  nextWork: i64;

  warnCopies: Setting;
  stopCopies: Setting;
  spans: Spans;
  /** The fewest copies in any finding. */
  leastCopies: f64;

  open(): void {
    this.says = "repeats a {period}-byte block {copies} times from byte {start}";
    this.tells = "repeated one passage {copies} times in a row";
    this.warnCopies = this.setting("warnCopies");
    this.stopCopies = this.setting("stopCopies");
    this.spans = Spans.open(this);
    this.leastCopies = min(this.warnCopies.value, this.stopCopies.value);

    this.latches = Latches.open(this.stream.arena);
    this.finder = this.create<Finder>();
    const maxPeriod = <i32>this.setting("maxPeriodBytes").value;
    // A short block has its multiples in good time, unless its span is tiny.
    const isShortEarly = this.warnSpan(this.spans.least(1, 0)) < 8 * blockBytes;
    this.finder.open(this.ring, maxPeriod, this.leastCopies, isShortEarly ? 1 : blockBytes);
    this.finder.pace(this.leadBytes(0), PACE_BYTES);
    this.due = this.nextWork = this.finder.firstStride;
  }

  read(to: i64): void {
    const latches = this.latches;
    while (this.readTo < to && this.stream.stoppedAt === NEVER) {
      if (latches.first) this.follow(min(to, this.nextWork));
      else if (this.nextWork <= to) this.work(this.nextWork, 0);
      if (latches.first || this.nextWork <= to) continue;
      // With no latch to follow, the bytes before the next search need no reading.
      this.readTo = to;
      break;
    }
    // Any byte may wake a scale, or end a warning.
    this.due = latches.sleepers || this.stream.warnings.next ? this.readTo + 1 : this.nextWork;
  }

  /** The latches come only in time for a warning, so this makes a search of its own. */
  suspect(now: i64, tells: bool): i64 {
    const most = min(this.finder.maxPeriod, SUSPECT_PERIOD_BYTES);
    const cycle = cycleSince(this.ring, this.stream.scratch, now - suspectBytes, now, most);
    if (!cycle) return NEVER;
    const start = cycle.start;
    const bytes = <f64>(now - start);
    const block = this.spans.assign(cycle, this.ring, now);
    // A few hundred bytes of equal numbers or signs are ordinary, and a grid has far more.
    let least: f64 = block === BlockKind.Signs ? 4 * suspectBytes : 0;
    if (block === BlockKind.Grid) least = (cycle.span * suspectPercent) / 100;
    if (max(cycle.span, this.stopCopies.value) === Infinity) return NEVER;
    if (bytes < least) return NEVER;
    if (bytes <= this.askedBytes(start, now, cycle.period, cycle.isVerbatim)) return NEVER;
    if (tells) this.tell(cycle, false, now);
    return start;
  }

  /** Verifies the latches up to `to`, or to the first byte that breaks one. */
  private follow(to: i64): void {
    const now = this.latches.verify(this.ring, this.readTo, to);
    const woken = this.latches.dropBroken(this.ring, now);
    this.readTo = now;
    if (now === this.nextWork || woken) this.work(now, woken);
  }

  @inline private work(now: i64, woken: i32): void {
    const latches = this.latches;
    const finder = this.finder;
    const strides = (finder.scalesDue(this.ring, now) & ~latches.sleepers) | woken;
    if (strides) finder.run(this.ring, latches, now, strides, woken);
    if (!(now & (PACE_BYTES - 1)) && !latches.sleepers) this.slowDown(now);
    this.readTo = now;
    this.nextWork = nextMultiple(now, finder.firstStride);
    if (latches.first) this.judgeLatches(now);
  }

  /** As limits grow, searches can be rarer. A short run that began well before now is latched. */
  private slowDown(now: i64): void {
    const stride = this.finder.firstStride;
    this.finder.pace(this.leadBytes(max<i64>(0, now - 8 * stride)), 2 * stride);
  }

  /** The fewest bytes, after its first copy, that a run from `start` on has when it is reported. */
  private leadBytes(start: i64): f64 {
    const copies = this.leastCopies;
    const span = this.warnSpan(this.spans.least(blockBytes, start));
    const shortSpan = this.warnSpan(this.spans.least(1, start));
    const blockLead = max((copies - 1) * blockBytes, span * (1 - 1 / copies));
    return min(blockLead, max(copies - 1, shortSpan - blockBytes));
  }

  @inline private warnSpan(span: f64): f64 {
    return (span * warnPercent) / 100;
  }

  private judgeLatches(now: i64): void {
    for (let latch = this.latches.first; latch; latch = latch!.next) {
      if (latch.due <= now && this.stream.stoppedAt === NEVER) this.judge(latch, now);
      this.nextWork = min(this.nextWork, latch.due);
    }
  }

  /** Reports what the latch has come to, if anything, and sets when it is next due. */
  private judge(latch: Latch, now: i64): void {
    if (!latch.span) {
      // Most latches drop before the earliest finding, and are never examined.
      const period = latch.period;
      if (this.waitsToWarn(latch, this.spans.least(period, 0), now)) return;
      const counts =
        period <= this.finder.maxPeriod && shortestPeriod(this.ring, now, period) === period;
      if (counts) this.spans.assign(latch, this.ring, now);
      else latch.span = Infinity;
    }
    if (this.waitsToWarn(latch, latch.span, now)) return;
    if (!latch.promptRead) {
      latch.promptRead = true;
      const asked = this.askedBytes(latch.start, now, latch.period, latch.isVerbatim);
      latch.span = max(latch.span, asked);
      if (this.waitsToWarn(latch, latch.span, now)) return;
    }
    latch.due = reachedAt(latch, this.stopCopies.value, latch.span);
    const stop = now >= latch.due;
    if (stop || this.raise(latch.warning, latch.start, latch.start)) this.tell(latch, stop, now);
  }

  @inline private waitsToWarn(latch: Latch, span: f64, now: i64): bool {
    latch.due = reachedAt(latch, this.leastCopies, this.warnSpan(span));
    return now < latch.due;
  }

  /** Names whichever was reached last: the copies, or the span. */
  private tell(latch: Latch, stop: bool, now: i64): void {
    const period = latch.period;
    const copies = stop ? this.stopCopies : this.warnCopies;
    const byCopies = copies.value * period >= (stop ? latch.span : this.warnSpan(latch.span));
    const inRows = this.spans.countsCopies(latch.setting);
    const limit = byCopies ? copies.value : inRows ? ceil(latch.span / period) : latch.span;
    this.report(stop, latch.start, now, byCopies ? copies : latch.setting, limit, period);
    this.detail("period", period);
    this.detail("copies", <f64>((now - latch.start) / period));
  }
}

function reachedAt(latch: Latch, copies: f64, span: f64): i64 {
  return latch.start + toOffset(max(copies * latch.period, span));
}
