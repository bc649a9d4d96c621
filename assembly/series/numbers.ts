// The latest numbers of a stream, newest first, each with the text before it. They are read
// backwards, and only as far as they are asked for. A clock's colons and a decimal point do not end
// a number, so a time or a price that rises steadily has a value that does too.

import { Ring } from "../memory/ring";
import { COLON, DOT, ZERO } from "../text/ascii";
import { within } from "../text/characters";
import { SWEEP_BYTES, sweepBits } from "../text/vectors";

export const MAX_NUMBERS: i32 = 128;
/** A longer row of digits is read as several numbers. */
const MAX_NUMBER_BYTES = 16;

@unmanaged
export class Numeral {
  start: i64;
  end: i64;
  /** Modulo 2^32, which keeps the difference between two of them. */
  value: u32;
  /** The last point or colon in it; 0 if it is whole. */
  joint: i32;
}

const numerals = memory.data(MAX_NUMBERS * offsetof<Numeral>(), 16);

@unmanaged
export class Series {
  ring: Ring;
  /** How many numbers have been read, and the text that is left. */
  count: i32;
  from: i64;
  to: i64;

  @inline at(index: i32): Numeral {
    return changetype<Numeral>(numerals + index * offsetof<Numeral>());
  }

  /** Reads back to a number, if there is one. */
  @inline has(index: i32): bool {
    return index < this.count || this.readTo(index);
  }

  /** The bytes between a number and the one before it, which must have been read. */
  gap(index: i32): i32 {
    return <i32>(this.at(index).start - this.at(index + 1).end);
  }

  /** A time, or the fraction just after one. The number before it must have been read. */
  isTime(index: i32): bool {
    if (this.at(index).joint === COLON) return true;
    return this.gap(index) === 1 && this.at(index + 1).joint === COLON;
  }

  private readTo(index: i32): bool {
    if (index >= MAX_NUMBERS) return false;
    const ring = this.ring;
    while (this.count <= index) {
      const end = lastDigitEnd(ring, this.from, this.to);
      this.to = end;
      if (end <= this.from) return false;
      const numeral = this.at(this.count++);
      inline.always(readNumeral(ring, end, numeral));
      this.to = numeral.start;
    }
    return true;
  }
}

function digitsIn(address: usize): v128 {
  return within(v128.load(address), ZERO, 10);
}

function lastDigitEnd(ring: Ring, from: i64, to: i64): i64 {
  for (; to > from; to -= SWEEP_BYTES) {
    const address = ring.at(to - SWEEP_BYTES);
    const digits = sweepBits(
      digitsIn(address),
      digitsIn(address + 16),
      digitsIn(address + 32),
      digitsIn(address + 48),
    );
    if (digits) return to - <i64>clz(digits);
  }
  return from;
}

function readNumeral(ring: Ring, end: i64, numeral: Numeral): void {
  const last = ring.at(end - MAX_NUMBER_BYTES) + MAX_NUMBER_BYTES - 1;
  let value: u32 = 0;
  let place: u32 = 1;
  let lastPlace: u32 = 1;
  let length = 0;
  numeral.joint = 0;
  for (let back = 0; back < MAX_NUMBER_BYTES && back <= length + 1; back++) {
    const byte = <i32>load<u8>(last - back);
    if (<u32>(byte - ZERO) < 10) {
      if (back > length) numeral.joint = load<u8>(last - length);
      value += place * (byte - ZERO);
      lastPlace = place;
      place *= 10;
      length = back + 1;
    } else if (byte === COLON) place = 6 * lastPlace;
    else if (byte !== DOT) break;
  }
  numeral.start = end - length;
  numeral.end = end;
  numeral.value = value;
}

const series = changetype<Series>(memory.data(offsetof<Series>(), 16));

/** The numbers that have ended in the `bytes` before `now`. Valid until the next call. */
export function seriesBefore(ring: Ring, now: i64, bytes: i32): Series {
  series.ring = ring;
  series.count = 0;
  series.from = max<i64>(2 * MAX_NUMBER_BYTES, now - bytes);
  series.to = now;
  // The text may stop within a number, or just after its point.
  if (series.has(0) && series.at(0).end >= now - 1) series.count = 0;
  return series;
}
