// A score for how long a stream has gone on in some bad way, and the verdict on it. A rule moves
// the score, in bytes; a stretch lasts until it falls back to zero. Each rise is charged to the
// limit for the kind of text that caused it, so a stretch that turns from a grid into prose is
// judged as part grid and part prose.

import { Growth, Setting } from "../config/settings";
import { SURVEY_BYTES } from "../text/kinds";
import { NEVER } from "./offsets";
import { Rule } from "./rule";
import { Warning } from "./warning";

declare const suspectPercent: f64;
declare const warnPercent: f64;

@unmanaged
export class Gauge {
  rule: Rule;
  growth: Growth;
  warning: Warning;

  score: i64;
  start: i64;
  /** The part of the score that has been charged, and the score at which to charge again. */
  charged: i64;
  chargeAt: i64;
  /** The share of the allowance that is used up: 1 stops the stream. */
  pressure: f64;

  // Of the last charge.
  setting: Setting;
  /** Infinity before the first. */
  limit: f64;
  isVerbatim: bool;

  /** The size of what repeats, if the rule knows it. */
  unitBytes: u32;
  /** The bytes that the request allows this stretch; -1 until it has been read. */
  asked: f64;

  static open(rule: Rule, growth: Growth): Gauge {
    const gauge = rule.create<Gauge>();
    gauge.rule = rule;
    gauge.growth = growth;
    gauge.warning = rule.create<Warning>();
    gauge.discharge();
    return gauge;
  }

  /** Empties the gauge. The next stretch begins at `start`. */
  @inline restart(start: i64): void {
    this.score = 0;
    this.start = start;
    if (this.charged) this.discharge();
  }

  private discharge(): void {
    this.charged = 0;
    this.chargeAt = SURVEY_BYTES;
    this.pressure = 0;
    this.limit = Infinity;
    this.asked = -1;
    this.warning.end();
  }

  /** Moves the score by what the text up to `end` has earned. */
  @inline move(bytes: i64, end: i64): void {
    this.score += bytes;
    if (this.score <= 0 && bytes < 0) this.restart(end);
  }

  /** What the pressure would be now, if the text is still of the kind that was charged last. */
  @inline get outlook(): f64 {
    return this.pressure + <f64>max<i64>(0, this.score - this.charged) / this.limit;
  }

  /** A survey is dear, so it waits for a window of new evidence, or for what may be a stop. */
  @inline get needsCharge(): bool {
    return this.score >= this.chargeAt || (this.charged !== 0 && this.outlook >= 1);
  }

  /** Charges the score's rise to a setting. Null is for text that the rule does not judge. */
  charge(setting: Setting | null, isVerbatim: bool = false, windows: i32 = 1): void {
    if (this.score <= this.charged) return;
    this.limit = Infinity;
    if (setting) {
      this.setting = setting;
      this.limit = max(this.growth.limit(setting.value, this.start), this.asked);
    }
    this.isVerbatim = isVerbatim;
    this.pressure += <f64>(this.score - this.charged) / this.limit;
    this.charged = this.score;
    this.chargeAt = this.score + windows * SURVEY_BYTES;
  }

  /** Whether a warning is due, or has been given. */
  @inline get isHigh(): bool {
    return this.charged !== 0 && this.outlook >= warnPercent / 100;
  }

  /** Warns or stops if it is time to. */
  judge(now: i64): void {
    this.readPrompt(now);
    if (!this.isHigh) return;
    const stop = this.pressure >= 1;
    if (stop || (!this.warning.stands && this.rule.raise(this.warning, this.start, 0))) {
      this.rule.report(stop, this.start, now, this.setting, this.limit);
    }
  }

  /** The start of the stretch, if it is long enough to be taken for a loop; else NEVER. */
  suspect(now: i64, tells: bool): i64 {
    if (!this.charged || this.outlook < suspectPercent / 100) return NEVER;
    const asked = this.rule.askedBytes(this.start, now, this.unitBytes, this.isVerbatim);
    if (asked >= <f64>this.score) return NEVER;
    if (tells) this.rule.report(false, this.start, now, this.setting, this.limit);
    return this.start;
  }

  /** Of a rule's two gauges the higher speaks, and they warn once between them. */
  static judgeHigher(first: Gauge, second: Gauge, now: i64): void {
    first.readPrompt(now);
    second.readPrompt(now);
    const higher = second.outlook > first.outlook ? second : first;
    if (higher.pressure >= 1 || !(first.warning.stands || second.warning.stands)) higher.judge(now);
  }

  /** Lets the request raise the limit, the first time in a stretch that the gauge is high. */
  private readPrompt(now: i64): void {
    if (!this.isHigh || this.asked >= 0) return;
    this.asked = this.rule.askedBytes(this.start, now, this.unitBytes, this.isVerbatim);
    if (this.asked <= this.limit) return;
    this.limit = this.asked;
    this.pressure = min(this.pressure, <f64>this.charged / this.asked);
  }
}
