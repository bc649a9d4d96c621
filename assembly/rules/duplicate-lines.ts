// The `duplicate-lines` rule: a large share of the long lines have been seen before. Lines are
// compared by a hash that ignores ASCII case and the amount of white space.

import { extend, finish } from "../hash";
import { NEVER, nextMultiple, TILE_BYTES, toOffset } from "../offsets";
import { Rule, Setting } from "../rule";
import { Tally } from "../tally";
import { NEWLINE, SPACE } from "../text/characters";
import { Warning } from "../warning";

declare const freshLines: i32;

const MAX_TALLY_BYTES = 16 * 1024;
const TALLY_BYTES_PER_LINE = 8;

@unmanaged
export class DuplicateLines extends Rule {
  tally: Tally;
  warning: Warning;
  warnPercent: Setting;
  minLineBytes: f64;
  minRecurring: f64;
  readTo: i64;

  // The line being read.
  hash: u64;
  length: i64;
  lineStart: i64;
  afterSpace: bool;

  // The long lines so far.
  lines: f64;
  duplicates: f64;
  /** The distinct lines that have come back. */
  recurring: f64;
  freshInARow: i32;
  /** The first duplicate line of the present repetition; -1 if there is none. */
  start: i64;

  open(): void {
    this.says = "has {duplicates} duplicates among its {lines} long lines";
    this.tells = "{duplicates} duplicates among its {lines} long lines";
    this.tally = Tally.open(this.stream.arena);
    this.warning = this.create<Warning>();
    this.warnPercent = this.setting("warnPercent");
    this.minLineBytes = this.setting("minLineBytes").value;
    this.minRecurring = this.setting("minRecurringLines").value;
    this.start = -1;
    this.due = 1;
  }

  read(to: i64): void {
    for (let offset = this.readTo; offset < to; offset++) {
      const byte = this.ring.byte(offset);
      if (byte > SPACE) {
        if (this.afterSpace && this.length) this.add(SPACE);
        this.add(<u32>byte - 0x41 < 26 ? byte | 0x20 : byte);
      }
      this.afterSpace = byte <= SPACE;
      if (byte === NEWLINE) this.endLine(offset + 1);
    }
    this.readTo = to;
    this.due = min(to + this.quietBytes, nextMultiple(to, TILE_BYTES));
  }

  /** The fewest further bytes that could bring a warning, or end one. */
  private get quietBytes(): i64 {
    if (this.warning.stands) return 1;
    const percent = this.warnPercent.value;
    const forShare = (percent * this.lines - 100 * this.duplicates) / max(100 - percent, 1);
    const lines = ceil(max(1, max(this.minRecurring - this.recurring, forShare)));
    // A space that is held back may yet count.
    const missing = max(0, this.minLineBytes - <f64>this.length - 1);
    return 1 + toOffset(missing + (lines - 1) * min(this.minLineBytes, TILE_BYTES));
  }

  @inline private add(byte: u8): void {
    this.hash = extend(this.hash, byte);
    this.length++;
  }

  private endLine(end: i64): void {
    if (<f64>this.length >= this.minLineBytes) this.countLine(end);
    this.hash = 0;
    this.length = 0;
    this.lineStart = end;
  }

  private countLine(end: i64): void {
    this.lines++;
    this.tally.fit(<i32>min<f64>(this.lines * TALLY_BYTES_PER_LINE, MAX_TALLY_BYTES));
    const seen = this.tally.count(finish(this.hash, this.length), 2);
    if (!seen) {
      if (++this.freshInARow < freshLines) return;
      this.start = -1;
      this.warning.end();
      return;
    }
    this.freshInARow = 0;
    this.duplicates++;
    if (seen === 1) this.recurring++;
    if (this.start < 0) this.start = this.lineStart;

    const percent = this.warnPercent;
    if (this.warning.stands || this.recurring < this.minRecurring) return;
    if (100 * this.duplicates < percent.value * this.lines) return;
    this.raise(this.warning, this.start, NEVER);
    this.report(false, this.start, end, percent, percent.value);
    this.detail("lines", this.lines);
    this.detail("duplicates", this.duplicates);
  }
}
