// The `drift` rule: the stream goes on, but little in it is new. One gauge follows its wording, and
// sees recycled sentences in any order. Another ignores the digits, and sees a template.
//
// To that second gauge any table is a template. So before a rise is charged, the numbers are read,
// and text in which they inform gets a table's limit.

import { Setting } from "../config/settings";
import { Gauge } from "../engine/gauge";
import { NEVER, TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { ENOUGH_SIGHTINGS, staleness } from "../engine/staleness";
import { Tally } from "../engine/tally";
import { longestCycle } from "../period/cycle";
import { readColumns } from "../text/columns";
import { Kind, survey } from "../text/kinds";
import { hashes, hashTile, sampleEnd } from "../text/shingles";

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

@unmanaged
export class Drift extends Rule {
  tally: Tally;
  wording: Gauge;
  template: Gauge;
  wordingLimits: ByKind;
  templateLimits: ByKind;
  records: Setting;
  table: Setting;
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
    this.due = TILE_BYTES;
  }

  read(now: i64): void {
    this.due = now + TILE_BYTES;
    this.tally.fit(<i32>min<i64>(now, MAX_TALLY_BYTES));
    this.score(now);
    if (this.wording.needsCharge || this.template.needsCharge) this.charge(now);
    if (this.wording.isHigh || this.template.isHigh) this.judge(now);
  }

  suspect(now: i64, tells: bool): i64 {
    const gauge = this.template.outlook > this.wording.outlook ? this.template : this.wording;
    const isExempt = gauge.setting === this.table || gauge.setting === this.records;
    return isExempt && !gauge.isHigh ? NEVER : gauge.suspect(now, tells);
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
    const count = hashTile(this.ring, start);
    const anySeen = this.tally.countAll(hashes, 2 * count, ENOUGH_SIGHTINGS);
    const sampled = start + sampleEnd(count - 1);
    // Most healthy text is all new, and takes this way out.
    if (!anySeen && !(this.wording.score | this.template.score)) {
      this.wording.restart(sampled);
      this.template.restart(sampled);
    } else {
      this.rescore(this.wording, hashes, start, count);
      this.rescore(this.template, hashes + sizeof<u32>(), start, count);
    }
    this.sampled = sampled;
  }

  /** `sightings` has a number for each sample, with one for the other gauge in between. */
  private rescore(gauge: Gauge, sightings: usize, tile: i64, count: i32): void {
    let score = gauge.score;
    let start = gauge.start;
    let sampled = this.sampled;
    for (let i = 0; i < count; i++) {
      const end = tile + sampleEnd(i);
      const seen = load<i32>(sightings + 2 * i * sizeof<u32>());
      score = max<i64>(0, score + inline.always(staleness(seen, end - sampled)));
      // A stretch starts afresh when the score is zero and the shingle is new.
      start = select(start, end, score | seen);
      sampled = end;
    }
    if (start !== gauge.start) gauge.restart(start);
    gauge.score = score;
  }

  private charge(now: i64): void {
    const text = survey(this.ring, now);
    const columns = readColumns(this.ring, now);
    // Words with single digits are moves, and an index in sentences is a counter's.
    const informs =
      text.isDigits ||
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
    const setting = exemption && exemption.value >= usual.value ? exemption : usual;
    const isVerbatim = setting === this.wordingLimits.prose;
    gauge.charge(setting, isVerbatim, setting === this.table ? TABLE_WINDOWS : 1);
  }

  private judge(now: i64): void {
    Gauge.judgeHigher(this.wording, this.template, now);
    if (this.stream.stoppedAt !== now) return;
    const cycle = longestCycle(this.ring, this.stream.scratch, now);
    if (!cycle) return;
    this.detail("period", cycle.period);
    this.detail("copies", <f64>((now - cycle.start) / cycle.period));
  }
}
