// The `drift` rule: the stream goes on, but little in it is new. One gauge follows its wording, and
// sees recycled sentences in any order. Another ignores the digits, and sees a template.
//
// To that second gauge any table is a template. So before a rise is charged, the numbers are read,
// and text in which they inform gets a table's limit.

import { Gauge } from "../gauge";
import { TILE_BYTES } from "../offsets";
import { longestCycle } from "../period/cycle";
import { Latches } from "../period/latch";
import { Rule, Setting } from "../rule";
import { ENOUGH_SIGHTINGS, staleness } from "../staleness";
import { Tally } from "../tally";
import { readColumns } from "../text/columns";
import { Kind, survey } from "../text/kinds";
import { hashTile, shingleAt } from "../text/shingles";

declare const tableNumbers: i32;
declare const freshPercent: i32;

const MAX_TALLY_BYTES = 64 * 1024;
/** A table's limit is far off, so it is surveyed this many times less often. */
const TABLE_WINDOWS = 8;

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

function rescore(score: i64, sightings: i32, bytes: i64): i64 {
  // Nearly all healthy text takes this way out, which saves a tenth of the kernel's time.
  if (!score && !sightings) return 0;
  return max<i64>(0, score + inline.always(staleness(sightings, bytes)));
}

function update(gauge: Gauge, score: i64, start: i64): void {
  if (start !== gauge.start) gauge.restart(start);
  gauge.score = score;
}

@unmanaged
export class Drift extends Rule {
  tally: Tally;
  wording: Gauge;
  template: Gauge;
  wordingLimits: ByKind;
  templateLimits: ByKind;
  records: Setting;
  table: Setting;
  cycles: Latches;
  /** The offset just after the last sample. */
  sampled: i64;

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
    this.tally = Tally.open(this.stream.arena);
    this.cycles = Latches.open(this.stream.arena);
    this.due = TILE_BYTES;
  }

  read(now: i64): void {
    this.due = now + TILE_BYTES;
    this.tally.fit(<i32>min<i64>(now, MAX_TALLY_BYTES));
    this.score(now);
    if (this.wording.needsCharge || this.template.needsCharge) this.charge(now);
    if (this.wording.isHigh || this.template.isHigh) this.judge(now);
  }

  private byKind(prose: string, notation: string, data: string): ByKind {
    const limits = this.create<ByKind>();
    limits.prose = this.setting(prose);
    limits.notation = this.setting(notation);
    limits.data = this.setting(data);
    return limits;
  }

  private score(now: i64): void {
    const tally = this.tally;
    const count = hashTile(this.ring, now - TILE_BYTES);
    let sampled = this.sampled;
    let wording = this.wording.score;
    let wordingStart = this.wording.start;
    let template = this.template.score;
    let templateStart = this.template.start;

    for (let i = 0; i < count; i++) {
      const shingle = shingleAt(i);
      const end = shingle.end;
      const covered = end - sampled;
      sampled = end;

      const wordingSeen = tally.count(shingle.wording, ENOUGH_SIGHTINGS);
      wording = inline.always(rescore(wording, wordingSeen, covered));
      // A stretch starts afresh when the score is zero and the shingle is new.
      wordingStart = select(wordingStart, end, wording | wordingSeen);

      const templateSeen = tally.count(shingle.template, ENOUGH_SIGHTINGS);
      template = inline.always(rescore(template, templateSeen, covered));
      templateStart = select(templateStart, end, template | templateSeen);
    }
    this.sampled = sampled;
    update(this.wording, wording, wordingStart);
    update(this.template, template, templateStart);
  }

  private charge(now: i64): void {
    const text = survey(this.ring, now);
    const columns = readColumns(this.ring, now);
    // Words with single digits are moves, and an index in sentences is a counter's.
    const informs =
      (columns.changes >= tableNumbers && (columns.hasLongNumber || !text.isWords)) ||
      (columns.indexes >= tableNumbers && !text.isSentences);
    // Wording that recurs number for number is a loop, unless records have few values to take.
    const isFresh = 100 * columns.fresh >= freshPercent * (columns.changes + columns.indexes);
    const records = text.isRecords ? this.records : null;
    const kind = text.kind;

    const wordingExemption = informs && (records || isFresh) ? this.table : records;
    this.chargeGauge(this.wording, this.wordingLimits.of(kind), wordingExemption);
    this.chargeGauge(this.template, this.templateLimits.of(kind), informs ? this.table : records);
  }

  /** An exemption only ever raises a limit. */
  private chargeGauge(gauge: Gauge, usual: Setting, exemption: Setting | null): void {
    const setting = exemption && exemption.value > usual.value ? exemption : usual;
    const isVerbatim = setting === this.wordingLimits.prose;
    gauge.charge(setting, isVerbatim, setting === this.table ? TABLE_WINDOWS : 1);
  }

  private judge(now: i64): void {
    const wording = this.wording;
    const template = this.template;
    this.readPrompt(wording, now);
    this.readPrompt(template, now);
    const worst = template.outlook > wording.outlook ? template : wording;
    const stop = worst.pressure >= 1;
    if (!stop && (wording.warning.stands || template.warning.stands)) return;
    worst.judge(now);
    const cycle = stop ? longestCycle(this.ring, this.cycles, now) : null;
    if (!cycle) return;
    this.detail("period", cycle.period);
    this.detail("copies", <f64>((now - cycle.start) / cycle.period));
  }

  private readPrompt(gauge: Gauge, now: i64): void {
    if (!gauge.isHigh || gauge.asked >= 0 || !this.stream.hasPrompt) return;
    const cycle = longestCycle(this.ring, this.cycles, now);
    gauge.readPrompt(now, cycle ? cycle.period : 0);
  }
}
