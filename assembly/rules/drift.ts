// The `drift` rule: the stream goes on, but little in it is new. One gauge follows its wording, and
// sees recycled sentences in any order. Another ignores the digits, and sees a template. A third
// bears more that is new, and sees long prose that keeps coming back to its own sentences.
//
// To the second gauge any table is a template. So before a rise is charged, the numbers are read,
// and text in which they inform gets a table's limit.

import { Setting } from "../config/settings";
import { Gauge, suspectBytes } from "../engine/gauge";
import { NEVER, TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { ceilLog2 } from "../memory/heap";
import {
  hasDigits,
  hashTemplates,
  hashWording,
  PAIR_BYTES,
  sampleEnd,
  sampleTile,
  templates,
  wordings,
} from "../novelty/shingles";
import { ENOUGH_SIGHTINGS, Tally } from "../novelty/tally";
import { cycleSince } from "../period/cycle";
import { Numbers, readColumns } from "../series/columns";
import { Kind, SURVEY_BYTES, Survey, survey } from "../text/kinds";

declare const relief: f64;
declare const recycledRelief: f64;

/** The tally grows with the text, up to this. */
const MAX_TALLY_BYTES = 64 * 1024;

@unmanaged
class ByKind {
  prose: Setting;
  notation: Setting;
  data: Setting;

  of(kind: Kind): Setting {
    if (kind === Kind.Prose) return this.prose;
    return kind === Kind.Notation ? this.notation : this.data;
  }
}

/**
 * What text adds to a gauge by how often it has been seen before. Restating a passage is normal, and
 * so is drafting, checking and then giving it: a second sighting adds nothing, and a third half.
 */
function staleness(sightings: i32, bytes: i64, newQuarters: i32): i64 {
  return (select(2 * (min(sightings, ENOUGH_SIGHTINGS) - 1), newQuarters, sightings) * bytes) >> 2;
}

@unmanaged
export class Drift extends Rule {
  tally: Tally;
  wording: Gauge;
  template: Gauge;
  recycling: Gauge;
  wordingLimits: ByKind;
  templateLimits: ByKind;
  records: Setting;
  table: Setting;
  recycled: Setting;
  /** The offset just after the last sample. */
  sampled: i64;
  takesShortcuts: bool;

  open(): void {
    this.says = "has little that is new in the {span} bytes from byte {start}";
    this.tells = "reused earlier wording at length, with little that is new";
    const growth = this.growthSettings();
    this.wording = Gauge.open(this, growth);
    this.template = Gauge.open(this, growth);
    this.wordingLimits = this.byKind("proseBytes", "notationBytes", "dataBytes");
    this.templateLimits = this.byKind(
      "templateProseBytes",
      "templateNotationBytes",
      "templateDataBytes",
    );
    this.records = this.setting("recordsBytes");
    this.table = this.setting("tableBytes");
    this.recycled = this.setting("recycledBytes");
    // Chains of names and long searches need the other limits to grow far. Plain prose does not.
    this.recycling = Gauge.open(this, this.growthSettings());
    this.recycling.growth.cap = min(growth.cap, 2 * this.recycled.value);
    this.takesShortcuts = this.stream.config.takesShortcuts;
    this.tally = Tally.open(this.stream.arena, min(this.stream.expectedBytes, MAX_TALLY_BYTES));
    this.due = TILE_BYTES;
  }

  read(now: i64): void {
    this.due = now + TILE_BYTES;
    const bytes = <i32>min<i64>(now, MAX_TALLY_BYTES);
    // Buckets are added a few with each tile, or else all at once at each power of four.
    this.tally.fit(this.takesShortcuts ? bytes : 1 << ((ceilLog2(bytes) + 1) & ~1));
    this.score(now);
    if (this.wording.needsCharge || this.template.needsCharge) this.charge(now);
    if (this.recycling.needsCharge) this.chargeRecycling(now);
    if (this.wording.isHigh || this.template.isHigh || this.recycling.isHigh) this.judge(now);
  }

  suspect(now: i64, tells: bool): i64 {
    let start = this.suspectEarly(this.wording, this.wordingLimits, now, tells);
    if (start === NEVER) start = this.suspectEarly(this.template, this.templateLimits, now, tells);
    return start === NEVER ? this.recycling.suspect(now, tells, 2 * SURVEY_BYTES) : start;
  }

  /** Sentences, equations and copied code are suspect long before a gauge is high, or even charged. */
  private suspectEarly(gauge: Gauge, limits: ByKind, now: i64, tells: bool): i64 {
    if (gauge.score < suspectBytes) return NEVER;
    const text = survey(this.ring, now);
    const isProse = text.isSentences && readColumns(this.ring, now, text) <= Numbers.Moves;
    const isCopied =
      gauge === this.wording && gauge.score >= SURVEY_BYTES && text.hasAlphabet && !text.isRecords;
    if (!isProse && !isCopied && !text.isEquations) return gauge.suspect(now, tells, NEVER);
    return this.suspectFrom(
      gauge.start,
      now,
      limits.of(text.kind),
      0,
      gauge === this.wording,
      tells,
    );
  }

  private byKind(prose: string, notation: string, data: string): ByKind {
    const limits = this.create<ByKind>();
    limits.prose = this.setting(prose);
    limits.notation = this.setting(notation);
    limits.data = this.setting(data);
    return limits;
  }

  private score(now: i64): void {
    const start = now - TILE_BYTES;
    const count = sampleTile(this.ring, start);
    hashWording(this.ring, start, count);
    // With no digits to ignore, a template is much the same as its wording.
    const hasTemplates = !this.takesShortcuts || hasDigits();
    if (hasTemplates) hashTemplates(count);
    const step = hasTemplates ? PAIR_BYTES / 2 : PAIR_BYTES;
    const anySeen = this.tally.countAll(wordings, wordings + count * PAIR_BYTES, step);
    const sampled = start + sampleEnd(count - 1);
    // Most healthy text is all new, and takes this way out.
    if (!anySeen && !(this.recycling.score | this.wording.score | this.template.score)) {
      this.wording.restart(sampled);
      this.template.restart(sampled);
      this.recycling.restart(sampled);
      // A passage that is passed over will be counted when it comes back.
      if (this.takesShortcuts) this.due += TILE_BYTES;
    } else {
      this.rescore(this.wording, wordings, start, count, relief);
      this.rescore(this.template, hasTemplates ? templates : wordings, start, count, relief);
      // With no limit it is not scored, unless its score decides which tiles are passed over.
      if (this.recycled.value < Infinity || this.takesShortcuts) {
        // A tile that is all new is progress, where a few new words are not.
        this.rescore(this.recycling, wordings, start, count, anySeen ? recycledRelief : relief);
      }
    }
    this.sampled = this.due > now + TILE_BYTES ? now + TILE_BYTES : sampled;
  }

  /** `sightings` has a number for each sample. */
  private rescore(gauge: Gauge, sightings: usize, tile: i64, count: i32, relief: f64): void {
    const newQuarters = <i32>(-4 * relief);
    let score = gauge.score;
    let start = gauge.start;
    let sampled = this.sampled;
    for (let i = 0; i < count; i++) {
      const end = tile + sampleEnd(i);
      const seen = load<i32>(sightings + i * PAIR_BYTES);
      score = max<i64>(0, score + inline.always(staleness(seen, end - sampled, newQuarters)));
      // A stretch starts afresh when the score is zero and the shingle is new.
      start = select(start, end, score | seen);
      sampled = end;
    }
    if (start !== gauge.start) gauge.restart(start);
    gauge.score = score;
  }

  private charge(now: i64): void {
    const text = survey(this.ring, now);
    const numbers = readColumns(this.ring, now, text);
    // Wording that recurs number for number is a loop, unless records have few values to take.
    const isFresh = numbers === Numbers.Fresh || (numbers === Numbers.Few && text.isRecords);
    this.chargeGauge(this.wording, this.wordingLimits, text, isFresh);
    this.chargeGauge(this.template, this.templateLimits, text, numbers > Numbers.Moves);
  }

  /** An exemption only ever raises a limit. */
  private chargeGauge(gauge: Gauge, limits: ByKind, text: Survey, isTable: bool): void {
    const usual = limits.of(text.kind);
    const isRecords = text.isRecords || text.isTaggedProse;
    const exemption = isTable ? this.table : isRecords ? this.records : usual;
    const setting = exemption.value > usual.value ? exemption : usual;
    const isVerbatim = usual === this.wordingLimits.prose && !isTable && !isRecords;
    gauge.charge(setting, isVerbatim, setting !== usual);
  }

  /** Code, lists and worked steps are restated at length in good work, so only plain prose counts. */
  private chargeRecycling(now: i64): void {
    if (survey(this.ring, now).isPlainProse) this.recycling.charge(this.recycled, false, false);
    else this.recycling.waive(now);
  }

  private judge(now: i64): void {
    const gauge = this.wording.orHigher(this.template, now).orHigher(this.recycling, now);
    // They warn once between them.
    const hasWarned = this.wording.hasWarned || this.template.hasWarned || this.recycling.hasWarned;
    if (gauge.pressure >= 1 || !hasWarned) gauge.judge(now);
    if (this.stream.stoppedAt !== now) return;

    const ring = this.ring;
    const since = now - min<i64>(gauge.score, ring.lead);
    const cycle = cycleSince(ring, this.stream.scratch, since, now, ring.maxSize >> 1);
    if (!cycle) return;
    // Samples show a loop's start late, and with shortcuts later still.
    if (this.takesShortcuts) this.stream.moveStart(cycle.start);
    this.detail("period", cycle.period);
    this.detail("copies", <f64>((now - cycle.start) / cycle.period));
  }
}
