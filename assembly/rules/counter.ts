// The `counter` rule: record after record is the same but for its numbers, and those say nothing.
// Either they only count, each by a fixed stride, or they are tried in the same equations one after
// another. It compares every byte, where `drift` samples, so no wording escapes it.

import { Growth, Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { NEWLINE } from "../text/ascii";
import { codeEndingAt, Role, roleOf } from "../text/characters";
import { SURVEY_BYTES, survey } from "../text/kinds";
import { MAX_RECORD_BYTES, Pattern, Series } from "../text/series";

declare const leadLetters: i32;
declare const trialBytes: u32;
declare const trialDecimals: i32;
declare const trialTurns: i32;

@unmanaged
export class Counter extends Rule {
  series: Series;
  counting: Pattern;
  trying: Pattern;
  sentences: Setting;
  records: Setting;
  trials: Setting;

  open(): void {
    this.says = "changes in nothing but its numbers in the {span} bytes from byte {start}";
    this.tells = "repeated itself at length with only the numbers changing";
    this.sentences = this.setting("sentenceBytes");
    this.records = this.setting("recordsBytes");
    this.trials = this.setting("trialBytes");
    this.series = Series.open(this.stream.arena, this.ring);
    const growth = this.growthSettings();
    this.counting = this.pattern(growth, true);
    this.trying = this.pattern(growth, false);
    this.due = TILE_BYTES;
  }

  read(now: i64): void {
    this.due = now + TILE_BYTES;
    const counting = this.counting;
    const trying = this.trying;
    while (this.series.next(now)) {
      counting.take();
      trying.take();
    }
    if (!(counting.lag | trying.lag | i32(counting.isInDoubt))) return;

    this.settle(counting, now);
    this.settle(trying, now);
    if (counting.gauge.needsCharge) this.chargeCounting(now);
    if (trying.gauge.needsCharge) this.chargeTrying(now);
    Gauge.judgeHigher(counting.gauge, trying.gauge, now);
  }

  suspect(now: i64, tells: bool): i64 {
    return this.counting.gauge.suspect(now, tells);
  }

  private pattern(growth: Growth, needsStride: bool): Pattern {
    const pattern = this.create<Pattern>();
    pattern.series = this.series;
    pattern.gauge = Gauge.open(this, growth);
    pattern.needsStride = needsStride;
    return pattern;
  }

  private settle(pattern: Pattern, now: i64): void {
    pattern.guess();
    if (now - this.series.end > MAX_RECORD_BYTES) pattern.drop(now);
  }

  private chargeCounting(now: i64): void {
    const gauge = this.counting.gauge;
    const text = survey(this.ring, now);
    // A series on one line is part of a sentence if that line began with words.
    const isSeries = !text.isRecords && !text.punctuation.newlines;
    const wasInSentence = gauge.charged ? gauge.setting === this.sentences : this.followsWords(now);
    gauge.charge(text.isSentences || (isSeries && wasInSentence) ? this.sentences : this.records);
  }

  private followsWords(now: i64): bool {
    const start = this.counting.gauge.start;
    let letters = 0;
    for (
      let offset = now - 1;
      offset >= max<i64>(3, max(start, now - MAX_RECORD_BYTES) - SURVEY_BYTES);
      offset--
    ) {
      const code = codeEndingAt(this.ring, offset);
      if (code === NEWLINE) break;
      if (offset < start && code >= 0 && roleOf(code) <= Role.Ideograph) letters++;
    }
    return letters >= leadLetters;
  }

  /**
   * A search sweeps one way. Numbers that go up and down are separate problems, decimals are
   * results, and a short equation with no comment is a line of a table.
   */
  private chargeTrying(now: i64): void {
    const trying = this.trying;
    const isTrial =
      trying.gauge.unitBytes >= trialBytes &&
      <i32>popcnt(this.series.decimals) <= trialDecimals &&
      <i32>popcnt(trying.turns) <= trialTurns &&
      survey(this.ring, now).isWorking;
    trying.gauge.charge(isTrial ? this.trials : null);
  }
}
