// The `duplicate-lines` rule: a large share of the long lines have been seen before. Lines are
// compared by a hash that ignores ASCII case and the amount of white space.

import { Setting } from "../config/settings";
import { NEVER, nextMultiple, TILE_BYTES, toOffset } from "../engine/offsets";
import { Rule } from "../engine/rule";
import { Tally } from "../engine/tally";
import { Warning } from "../engine/warning";
import { NEWLINE, SPACE, UPPER_A } from "../text/ascii";
import { matching, within } from "../text/characters";
import { extend, finish } from "../text/hash";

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

  // The line being read, in lower case and with single spaces: `hashed` bytes, then `held` more.
  hash: u64;
  hashed: i64;
  line: usize;
  held: i32;
  lineStart: i64;
  /** Whether a space may be added: the line has text, and does not end in one. */
  takesSpace: bool;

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
    this.line = this.stream.arena.take(TILE_BYTES + 32);
    this.start = -1;
    this.due = 1;
  }

  read(to: i64): void {
    const ring = this.ring;
    let offset = this.readTo;
    while (offset < to) {
      const bytes = v128.load(ring.at(offset));
      const blanks = i8x16.bitmask(within(bytes, 0, SPACE + 1));
      const others = blanks ^ i8x16.bitmask(matching(bytes, SPACE));
      const unusual = others | (blanks & ((blanks << 1) | i32(!this.takesSpace)));
      const capitals = v128.and(within(bytes, UPPER_A, 26), i8x16.splat(0x20));
      v128.store(this.line + this.held, v128.or(bytes, capitals));
      // A branch, so that the next load need not wait for this one's result.
      if (!unusual && to - offset >= 16) {
        this.held += 16;
        this.takesSpace = !(blanks >> 15);
        offset += 16;
        continue;
      }
      // All up to the first white space that is not one space between words is taken as it is.
      const plain = min(ctz(unusual | (1 << 16)), <i32>(to - offset));
      this.held += plain;
      offset += plain;
      if (plain) this.takesSpace = !((blanks >> (plain - 1)) & 1);
      if (offset === to) continue;

      if (this.takesSpace) store<u8>(this.line + this.held++, SPACE);
      this.takesSpace = false;
      if (ring.byte(offset++) === NEWLINE) this.endLine(offset);
    }
    this.hashHeld();
    this.readTo = to;
    this.due = min(to + this.quietBytes, nextMultiple(to, TILE_BYTES));
  }

  /** The fewest further bytes that could bring a warning, or end one. */
  private get quietBytes(): i64 {
    if (this.warning.stands) return 1;
    const percent = this.warnPercent.value;
    const forShare = (percent * this.lines - 100 * this.duplicates) / max(100 - percent, 1);
    const lines = ceil(max(1, max(this.minRecurring - this.recurring, forShare)));
    const missing = max(0, this.minLineBytes - <f64>(this.hashed + this.held));
    return 1 + toOffset(missing + (lines - 1) * min(this.minLineBytes, TILE_BYTES));
  }

  /** Hashes whole words of what is held, leaving 1 to 8 bytes. */
  private hashHeld(): void {
    const bytes = max(0, this.held - 1) & ~7;
    let hash = this.hash;
    for (let i = 0; i < bytes; i += 8) hash = extend(hash, load<u64>(this.line + i));
    store<u64>(this.line, load<u64>(this.line + bytes));
    this.hash = hash;
    this.hashed += bytes;
    this.held -= bytes;
  }

  /** Call it with a space at the end of any line that has text. */
  private endLine(end: i64): void {
    const length = this.hashed + this.held - 1;
    if (<f64>length >= this.minLineBytes) {
      this.hashHeld();
      const rest = load<u64>(this.line) << (64 - 8 * this.held);
      this.countLine(finish(extend(this.hash, rest), length), end);
    }
    this.hash = this.hashed = this.held = 0;
    this.lineStart = end;
  }

  private countLine(hash: u32, end: i64): void {
    this.lines++;
    this.tally.fit(<i32>min<f64>(this.lines * TALLY_BYTES_PER_LINE, MAX_TALLY_BYTES));
    const seen = this.tally.count(hash, 2);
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
