// The latest numbers of a stream, each with the text before it, and the patterns that they form.
// A pattern is a guess at the `lag`, how many numbers a record has. Like a latch, it is checked
// against every further byte: the text before a number must equal that of `lag` numbers ago.

import { Gauge } from "../engine/gauge";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { NumberReader } from "./numbers";
import { sweepBits } from "./vectors";

declare const missRecords: i32;
declare const leastNumbers: i32;

const HISTORY = 128;
/** A lag is taken up on three records, which must fit the history. */
const MAX_LAG = 40;
export const MAX_RECORD_BYTES: i32 = 4096;

/** Offsets are modulo 2^32. */
@unmanaged
class Entry {
  start: u32;
  /** The bytes since the number before. */
  gap: u32;
  value: u32;
}

/** A bit for each of the 48 bytes after `address` that equals the one there. */
function equalsAfter(address: usize): u64 {
  const wanted = v128.load8_splat(address);
  return sweepBits(
    i8x16.eq(v128.load(address, 1), wanted),
    i8x16.eq(v128.load(address, 17), wanted),
    i8x16.eq(v128.load(address, 33), wanted),
    i8x16.splat(0),
  );
}

@unmanaged
export class Series {
  ring: Ring;
  reader: NumberReader;
  entries: usize;
  /** The index of the latest number, where it ended, and its bytes with those before it. */
  last: i64;
  end: i64;
  bytes: i64;
  /** A bit for each of the latest numbers that has a decimal point or is a time. */
  decimals: u32;
  /** The low byte of each gap, newest first and twice over, so that any 48 lie in one piece. */
  gaps: usize;

  static open(arena: Arena, ring: Ring): Series {
    const series = arena.create<Series>();
    series.ring = ring;
    series.reader = arena.create<NumberReader>();
    series.entries = arena.take(HISTORY * offsetof<Entry>());
    series.gaps = arena.take(2 * HISTORY);
    series.last = -1;
    return series;
  }

  /** Takes the next number before `to`, if there is one. */
  @inline next(to: i64): bool {
    const reader = this.reader;
    if (!reader.next(this.ring, to)) return false;
    const entry = this.entry(++this.last);
    entry.start = <u32>reader.start;
    entry.gap = <u32>(reader.start - this.end);
    entry.value = reader.value;
    store<u8>(this.gapAt(this.last), entry.gap);
    store<u8>(this.gapAt(this.last), entry.gap, HISTORY);
    this.decimals = (this.decimals << 1) | u32(reader.hasPoint);
    this.bytes = reader.end - this.end;
    this.end = reader.end;
    return true;
  }

  @inline entry(index: i64): Entry {
    return changetype<Entry>(this.entries + (<i32>index & (HISTORY - 1)) * offsetof<Entry>());
  }

  /** A bit for each lag at which the last two numbers may have texts of the same length before them. */
  @inline get likelyLags(): u64 {
    const latest = this.gapAt(this.last);
    const lags = equalsAfter(latest) & equalsAfter(latest + 1);
    return (lags << 1) & (((<u64>2) << MAX_LAG) - 1);
  }

  @inline private gapAt(index: i64): usize {
    return this.gaps + (~(<usize>index) & (HISTORY - 1));
  }

  /** How far a number has moved since the record before. */
  @inline stride(index: i64, lag: i32): u32 {
    return this.entry(index).value - this.entry(index - lag).value;
  }

  @inline distance(index: i64, lag: i32): u32 {
    return this.entry(index).start - this.entry(index - lag).start;
  }

  @inline hasSameText(index: i64, lag: i32): bool {
    const entry = this.entry(index);
    if (entry.gap !== this.entry(index - lag).gap) return false;
    const distance = this.distance(index, lag);
    if (distance > <u32>MAX_RECORD_BYTES) return false;
    const start = this.end - (<u32>this.end - entry.start);
    const ring = this.ring;
    if (entry.gap > 8 || !entry.gap)
      return ring.matchBefore(start, distance, entry.gap) === entry.gap;
    const differences = load<u64>(ring.at(start - 8)) ^ load<u64>(ring.at(start - 8 - distance));
    return !(differences >> (64 - 8 * entry.gap));
  }
}

/** Moves a gauge up by the text that fits, and down by each record that does not. */
@unmanaged
export class Pattern {
  series: Series;
  gauge: Gauge;
  /** Whether each number must also move as far as it did the time before. */
  needsStride: bool;
  /** 0 while there is no guess. */
  lag: i32;
  /** A bit for each of the latest numbers that moved: set if it went the other way before. */
  turns: u32;
  /** Whether a number has not fitted since the last guess. */
  isInDoubt: bool;
  // The latest number that fitted and moved, and the latest that cost a record.
  moved: i64;
  missed: i64;

  /** Checks the series' latest number. */
  @inline take(): void {
    if (this.lag) this.check(this.series.last, this.lag);
    else this.isInDoubt = true;
  }

  /** If in doubt, takes up the shortest lag that the last record fits with a number moving. */
  guess(): void {
    if (!this.isInDoubt) return;
    this.isInDoubt = false;
    const series = this.series;
    const last = series.last;
    for (let lags = series.likelyLags; lags; lags &= lags - 1) {
      const lag = <i32>ctz(lags);
      const first = last + 1 - max(lag, leastNumbers);
      if (first < 2 * lag) return;
      // The cheaper test first: in a grid every lag fits, and nothing moves.
      let moved = last;
      while (moved >= first && !series.stride(moved, lag)) moved--;
      if (moved < first || !this.fits(moved, lag)) continue;
      let index = last;
      while (index >= first && this.fits(index, lag)) index--;
      if (index >= first) continue;
      if (!this.gauge.score) this.gauge.restart(series.end);
      this.lag = lag;
      this.gauge.unitBytes = series.distance(last, lag);
      this.moved = moved;
      return;
    }
  }

  @inline drop(now: i64): void {
    this.lag = 0;
    this.gauge.restart(now);
  }

  @inline private fits(index: i64, lag: i32): bool {
    const series = this.series;
    if (this.needsStride && series.stride(index, lag) !== series.stride(index - lag, lag)) {
      return false;
    }
    return series.hasSameText(index, lag);
  }

  private check(index: i64, lag: i32): void {
    const series = this.series;
    const fits = this.fits(index, lag);
    if (fits) {
      this.gauge.unitBytes = series.distance(index, lag);
      const stride = series.stride(index, lag);
      if (stride) {
        this.moved = index;
        this.turns = (this.turns << 1) | ((stride ^ series.stride(index - lag, lag)) >> 31);
      }
    } else this.isInDoubt = true;

    // Records in which nothing moves are an exact cycle, which is for `period` to judge.
    if (fits && index - this.moved < lag) this.gauge.move(series.bytes, series.end);
    else if (index - this.missed >= lag) {
      this.missed = index;
      this.gauge.move(-(<i64>this.gauge.unitBytes) * missRecords, series.end);
      if (!this.gauge.score) this.lag = 0;
    }
  }
}
