// The `duplicate-lines` rule: a large share of the long lines have been seen before. Lines are
// compared by a rolling hash that ignores ASCII case and the amount of white space.

import { create, destroy } from "./heap";
import { Ring } from "./ring";
import { finish } from "./shingles";
import { Tally } from "./tally";

const NEWLINE: u8 = 0x0a;
const SPACE: u8 = 0x20;
const FNV_PRIME: u64 = 0x100000001b3;
const MAX_TALLY_BYTES = 16 * 1024;
const TALLY_BYTES_PER_LINE = 8;
/** This many new lines in a row end a repetition. */
const FRESH_LINES = 8;

@unmanaged
export class LinesRule {
  tally: Tally;
  warnPercent: f64;
  minLineBytes: f64;
  minRecurring: f64;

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
  freshInARow: f64;
  /** The first duplicate line of the present repetition; -1 if there is none. */
  start: i64;
  warned: bool;

  open(): void {
    this.start = -1;
    this.tally = create<Tally>();
    this.tally.open();
  }

  close(): void {
    if (changetype<usize>(this.tally)) this.tally.close();
    destroy(this.tally);
  }

  /** The offset just after the first newline in `from`..`to`; else `to`. */
  lineEnd(ring: Ring, from: i64, to: i64): i64 {
    for (let offset = from; offset < to; offset += 16) {
      const newlines = i8x16.bitmask(i8x16.eq(v128.load(ring.at(offset)), i8x16.splat(NEWLINE)));
      if (newlines) return min(to, offset + ctz(newlines) + 1);
    }
    return to;
  }

  /** Reads `from`..`to`, which has a newline at its end at most. Tells whether to warn. */
  read(ring: Ring, from: i64, to: i64): bool {
    for (let offset = from; offset < to; offset++) {
      const byte = ring.byte(offset);
      if (byte > SPACE) {
        if (this.afterSpace && this.length) this.add(SPACE);
        this.add(<u32>byte - 0x41 < 26 ? byte | 0x20 : byte);
      }
      this.afterSpace = byte <= SPACE;
    }
    if (ring.byte(to - 1) !== NEWLINE) return false;
    const warns = <f64>this.length >= this.minLineBytes && this.countLine();
    this.hash = 0;
    this.length = 0;
    this.lineStart = to;
    return warns;
  }

  @inline private add(byte: u8): void {
    this.hash = (this.hash ^ byte) * FNV_PRIME;
    this.length++;
  }

  private countLine(): bool {
    this.lines++;
    this.tally.fit(<i32>min<f64>(this.lines * TALLY_BYTES_PER_LINE, MAX_TALLY_BYTES));
    const seen = this.tally.count(finish(this.hash, this.length), 2);
    if (!seen) {
      if (++this.freshInARow >= FRESH_LINES) {
        this.start = -1;
        this.warned = false;
      }
      return false;
    }
    this.freshInARow = 0;
    this.duplicates++;
    if (seen === 1) this.recurring++;
    if (this.start < 0) this.start = this.lineStart;
    if (this.warned) return false;
    this.warned =
      this.recurring >= this.minRecurring && 100 * this.duplicates >= this.warnPercent * this.lines;
    return this.warned;
  }
}
