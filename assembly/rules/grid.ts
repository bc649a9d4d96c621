// The `grid` rule: a grid has lost count of its rows. They are of few characters, most have come
// before, and it is much taller than it is wide. A healthy grid recycles its rows just as much, so
// only the height tells them apart. To count it from the first row, a glance that finds a grid reads
// back to the glance before.

import { Setting } from "../config/settings";
import { nextLook } from "../engine/glance";
import { TILE_BYTES } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { Tally } from "../engine/tally";
import { Warning } from "../engine/warning";
import { NEWLINE } from "../text/ascii";
import { takeCensus } from "../text/census";
import { extendByCharacter, finish } from "../text/hash";
import { isGrid } from "../text/kinds";

declare const warnPercent: f64;
declare const minRowBytes: i32;
declare const maxRowBytes: i32;
declare const recycledPercent: f64;
declare const heightPercent: f64;

/** Whether a grid goes on is judged on this many of the last bytes. */
const GLIMPSE_BYTES = 32;

@unmanaged
export class Grid extends Rule {
  stopRows: Setting;
  warning: Warning;
  /** Null until there has been a grid. */
  tally: Tally | null;
  readTo: i64;
  lineStart: i64;
  hash: u64;

  // The present grid.
  start: i64;
  rows: f64;
  recycled: f64;
  /** The rows that the request allows it; -1 until that has been read. */
  askedRows: f64;

  open(): void {
    this.says = "is a grid of {rows} rows, most of them repeats, from byte {start}";
    this.tells = "gone on adding the same rows to a grid";
    this.stopRows = this.setting("stopRows");
    this.warning = this.create<Warning>();
    this.due = nextLook(0, false);
  }

  read(now: i64): void {
    const ring = this.ring;
    const inGrid = isGrid(takeCensus(ring, now, GLIMPSE_BYTES));
    this.due = nextLook(now, inGrid);
    if (!inGrid) {
      this.restart(now);
      return;
    }
    if (this.readTo !== now - TILE_BYTES) {
      this.readTo = this.lineStart = this.start;
      this.hash = 0;
    }
    let hash = this.hash;
    for (let offset = this.readTo; offset < now; offset++) {
      const byte = ring.byte(offset);
      hash = extendByCharacter(hash, byte);
      if (byte !== NEWLINE) continue;
      this.endLine(hash, offset + 1);
      hash = 0;
    }
    this.hash = hash;
    this.readTo = now;
    if (this.rows && 100 * this.recycled >= recycledPercent * this.rows) this.judge(now);
  }

  private restart(start: i64): void {
    this.start = start;
    this.rows = this.recycled = 0;
    this.askedRows = -1;
    this.warning.end();
  }

  private endLine(hash: u64, end: i64): void {
    const bytes = end - this.lineStart;
    this.lineStart = end;
    const fits = bytes >= minRowBytes && bytes <= maxRowBytes;
    if (!fits || !isGrid(takeCensus(this.ring, end, <i32>bytes))) {
      this.restart(end);
      return;
    }
    if (!this.tally) this.tally = Tally.open(this.stream.arena);
    this.rows++;
    this.recycled += min(1, this.tally!.count(finish(hash, 0), 1));
  }

  private judge(now: i64): void {
    const width = ceil(<f64>(this.lineStart - this.start) / this.rows);
    let limit = max(this.stopRows.value, ceil((width * heightPercent) / 100));
    if (100 * this.rows < warnPercent * limit) return;
    if (this.askedRows < 0) {
      this.askedRows = ceil(this.askedBytes(this.start, now, width, false) / width);
    }
    limit = max(limit, this.askedRows);
    if (100 * this.rows < warnPercent * limit) return;

    const stop = this.rows >= limit;
    if (!stop && (this.warning.stands || !this.raise(this.warning, this.start, 0))) return;
    this.report(stop, this.start, now, this.stopRows, limit);
    this.detail("rows", this.rows);
  }
}
