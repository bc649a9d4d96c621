// A score for how long a stream has gone on in some bad way, and the verdict on it. A rule moves
// the score, in bytes; a stretch lasts until it falls back to zero. Each rise is charged to the
// limit for the kind of text that caused it, so a stretch that turns from a grid into prose is
// judged as part grid and part prose.

import { Growth, Setting } from "../config/settings";
import { SURVEY_BYTES } from "../text/kinds";
import { NEVER } from "./offsets";
import { Rule } from "./rule";
import { Warning } from "./warning";

export declare const suspectBytes: i32;
export declare const suspectPercent: f64;
export declare const warnPercent: f64;

/** Text whose limit is an exemption's, or as far off as this, is surveyed only this often. */
const FAR_BYTES = 128 * 1024;
const EXEMPT_SURVEY_BYTES = 8 * SURVEY_BYTES;
/** A stretch that has lost this much of its score is suspected no longer. */
const ENDED_BYTES = 4 * SURVEY_BYTES;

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
  /** Whether the text is records or a table, which are expected to repeat. */
  isExempt: bool;
  /** What the prompt is asked about: see `Rule.askedBytes`. */
  isVerbatim: bool;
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

  /** What the pressure would be now, if the text is still of the kind that was charged last. */
  @inline get outlook(): f64 {
    return this.pressure + <f64>max<i64>(0, this.score - this.charged) / this.limit;
  }

  /** A survey is dear, so it waits for a window of new evidence, or for what may be a stop. */
  @inline get needsCharge(): bool {
    return this.score >= this.chargeAt || (this.charged !== 0 && this.outlook >= 1);
  }

  /** Charges the score's rise to a setting. */
  charge(setting: Setting, isVerbatim: bool, isExempt: bool): void {
    if (this.score <= this.charged) return;
    this.setting = setting;
    this.limit = max(this.growth.limit(setting.value, this.start), this.asked);
    this.isVerbatim = isVerbatim;
    this.isExempt = isExempt;
    this.pressure += <f64>(this.score - this.charged) / this.limit;
    this.charged = this.score;
    this.chargeAt =
      this.score + (isExempt || this.limit > FAR_BYTES ? EXEMPT_SURVEY_BYTES : SURVEY_BYTES);
  }

  /** Takes back the score's rise since the last charge. */
  waive(now: i64): void {
    this.score = min(this.score, this.charged);
    if (!this.score) this.restart(now);
  }

  /** Whether a warning is due, or has been given. */
  @inline get isHigh(): bool {
    return this.charged !== 0 && this.outlook >= warnPercent / 100;
  }

  /** As a rule's `suspect`: the stretch goes on, and has `enoughBytes` or much of its limit. */
  suspect(now: i64, tells: bool, enoughBytes: i64): i64 {
    if (!this.charged || this.charged - this.score >= ENDED_BYTES) return NEVER;
    const isFarOn = this.outlook >= (this.isExempt ? warnPercent : suspectPercent) / 100;
    if (!isFarOn && this.score < enoughBytes) return NEVER;
    return this.rule.suspectFrom(
      this.start,
      now,
      this.setting,
      this.unitBytes,
      this.isVerbatim,
      tells,
    );
  }

  /** Warns or stops if it is time to. */
  judge(now: i64): void {
    this.readPrompt(now);
    if (!this.isHigh) return;
    const stop = this.pressure >= 1;
    if (stop || (!this.hasWarned && this.rule.raise(this.warning, this.start, 0))) {
      this.rule.report(stop, this.start, now, this.setting, this.limit);
    }
  }

  @inline get hasWarned(): bool {
    return this.warning.stands;
  }

  /** Of a rule's gauges, the highest speaks. */
  orHigher(other: Gauge, now: i64): Gauge {
    this.readPrompt(now);
    other.readPrompt(now);
    return other.outlook > this.outlook ? other : this;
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
