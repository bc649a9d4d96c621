// The `grid` rule: a grid has lost count of its rows. They are of few characters, and most have come
// before. A healthy grid recycles its rows just as much, so only the height tells them apart. To
// count it from the first row, a look that finds a grid reads back to the look before.

import { Setting } from "../config/settings";
import { warnPercent } from "../engine/gauge";
import { nextLook } from "../engine/glance";
import { NEVER } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { Warning } from "../engine/warning";
import { Lines } from "../novelty/lines";
import { takeCensus } from "../text/census";
import { isGrid } from "../text/kinds";

declare const rowBytes: i32;

/** See `nextLook`. */
const TURN = 7;

@unmanaged
export class Grid extends Rule {
  stopRows: Setting;
  warning: Warning;
  /** Null until there has been a grid. */
  lines: Lines | null;
  lookedAt: i64;

  // The present grid.
  start: i64;
  rows: f64;
  repeats: f64;

  open(): void {
    this.says = "is a grid of {rows} rows, most of them repeats, from byte {start}";
    this.tells = "gone on adding the same rows to a grid";
    this.stopRows = this.setting("stopRows");
    this.warning = this.create<Warning>();
    this.due = nextLook(0, false, TURN);
  }

  read(now: i64): void {
    const inGrid = this.endsInRow(now);
    if (inGrid) this.readRows(now);
    else this.restart(now);
    this.lookedAt = now;
    this.due = nextLook(now, inGrid, TURN);
    if (2 * this.repeats > this.rows) this.judge(now);
  }

  suspect(now: i64, tells: bool): i64 {
    if (!this.warning.stands) return NEVER;
    if (tells) this.tell(false, now, this.stopRows.value);
    return this.start;
  }

  private endsInRow(end: i64): bool {
    return isGrid(takeCensus(this.ring, end, rowBytes));
  }

  private restart(start: i64): void {
    this.start = start;
    this.rows = this.repeats = 0;
    this.warning.end();
  }

  private readRows(now: i64): void {
    if (!this.lines) this.lines = Lines.open(this.stream.arena, this.ring);
    const lines = this.lines!;
    if (lines.end !== this.lookedAt) lines.beginAt(this.lookedAt);
    for (; lines.readLine(now); lines.beginAt(lines.end)) {
      if (lines.length >= rowBytes && this.endsInRow(lines.end)) {
        this.rows++;
        if (lines.count()) this.repeats++;
      } else this.restart(lines.end);
    }
  }

  private judge(now: i64): void {
    const rows = this.rows;
    if (100 * rows < warnPercent * this.stopRows.value) return;
    const width = ceil(<f64>(this.lines!.start - this.start) / rows);
    const asked = ceil(this.askedBytes(this.start, now, width, false) / width);
    const limit = max(this.stopRows.value, asked);
    if (100 * rows < warnPercent * limit) return;

    const stop = rows >= limit;
    if (stop || (!this.warning.stands && this.raise(this.warning, this.start, 0)))
      this.tell(stop, now, limit);
  }

  private tell(stop: bool, now: i64, limit: f64): void {
    this.report(stop, this.start, now, this.stopRows, limit);
    this.detail("rows", this.rows);
  }
}
