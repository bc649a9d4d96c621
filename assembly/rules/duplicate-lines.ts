// The `duplicate-lines` rule: a large share of the long lines have been seen before.

import { Setting } from "../config/settings";
import { NEVER, nextMultiple, TILE_BYTES, toOffset } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { Warning } from "../engine/warning";
import { Lines } from "../novelty/lines";

declare const freshLines: i32;

@unmanaged
export class DuplicateLines extends Rule {
  lines: Lines;
  warning: Warning;
  warnPercent: Setting;
  minLineBytes: f64;
  minRecurring: f64;

  duplicates: f64;
  /** The distinct lines that have come back. */
  recurring: f64;
  freshInARow: i32;
  /** The first duplicate line of the present repetition. */
  start: i64;

  open(): void {
    this.says = "has {duplicates} duplicates among its {lines} long lines";
    this.tells = "{duplicates} duplicates among its {lines} long lines";
    this.lines = Lines.open(this.stream.arena, this.ring);
    this.warning = this.create<Warning>();
    this.warnPercent = this.setting("warnPercent");
    this.minLineBytes = this.setting("minLineBytes").value;
    this.minRecurring = this.setting("minRecurringLines").value;
    this.start = NEVER;
    this.due = 1;
  }

  read(to: i64): void {
    const lines = this.lines;
    for (; inline.always(lines.readLine(to)); lines.beginAt(lines.end)) {
      if (<f64>lines.length > this.minLineBytes) this.judge(lines.count());
    }
    this.due = min(to + this.quietBytes, nextMultiple(to, TILE_BYTES));
  }

  /** The fewest further bytes that could bring a warning, or end one. */
  private get quietBytes(): i64 {
    if (this.warning.stands) return 1;
    const percent = this.warnPercent.value;
    const forShare = (percent * this.lines.counted - 100 * this.duplicates) / max(100 - percent, 1);
    const lines = ceil(max(1, max(this.minRecurring - this.recurring, forShare)));
    const missing = max(0, this.minLineBytes - <f64>this.lines.length);
    return 1 + toOffset(missing + (lines - 1) * min(this.minLineBytes, TILE_BYTES));
  }

  private judge(sightings: i32): void {
    const lines = this.lines;
    if (!sightings) {
      if (++this.freshInARow < freshLines) return;
      this.start = NEVER;
      this.warning.end();
      return;
    }
    this.freshInARow = 0;
    this.duplicates++;
    if (sightings === 1) this.recurring++;
    this.start = min(this.start, lines.start);

    const percent = this.warnPercent;
    if (this.warning.stands || this.recurring < this.minRecurring) return;
    if (100 * this.duplicates < percent.value * lines.counted) return;
    this.raise(this.warning, this.start, NEVER);
    this.report(false, this.start, lines.end, percent, percent.value);
    this.detail("lines", lines.counted);
    this.detail("duplicates", this.duplicates);
  }
}
