// The numbers in a text. A clock's colons and a decimal point do not end one, so that a time or a
// price that rises steadily has a value that does too.

import { Ring } from "../memory/ring";
import { COLON, DOT, ZERO } from "./ascii";
import { within } from "./characters";
import { SWEEP_BYTES, sweepBits } from "./vectors";

/** Finds each number once, in a text that is read a piece at a time. */
@unmanaged
export class NumberReader {
  /** The next byte to read. */
  offset: i64;
  // The number being read, or the one just found.
  start: i64;
  end: i64;
  /** Modulo 2^32, which keeps the difference between two of them. */
  value: u32;
  hasPoint: bool;
  isOpen: bool;

  startAt(offset: i64): void {
    this.offset = offset;
    this.isOpen = false;
  }

  /** Reads on to the next number that is known to have ended before `to`. */
  next(ring: Ring, to: i64): bool {
    let offset = this.offset;
    if (!this.isOpen) {
      offset = inline.always(nextDigit(ring, offset, to));
      this.offset = offset;
      if (offset === to) return false;
      this.start = this.end = offset;
      this.value = 0;
      this.hasPoint = false;
    }
    let value = this.value;
    let end = this.end;
    for (; offset < to; offset++) {
      const byte = ring.byte(offset);
      const digit = <u32>(byte - ZERO);
      if (digit < 10) {
        // The tens of minutes and of seconds count to six.
        const base = offset > end && ring.byte(end) === COLON ? 6 : 10;
        if (offset > end) this.hasPoint = true;
        value = value * base + digit;
        end = offset + 1;
      } else if (offset > end || (byte !== DOT && byte !== COLON)) break;
    }
    this.value = value;
    this.end = end;
    this.offset = offset;
    this.isOpen = offset === to;
    return offset < to;
  }
}

function digitsIn(address: usize): v128 {
  return within(v128.load(address), ZERO, 10);
}

function nextDigit(ring: Ring, from: i64, to: i64): i64 {
  for (let offset = from; offset < to; offset += SWEEP_BYTES) {
    const address = ring.at(offset);
    const digits = sweepBits(
      digitsIn(address),
      digitsIn(address + 16),
      digitsIn(address + 32),
      digitsIn(address + 48),
    );
    if (digits) return min(to, offset + <i64>ctz(digits));
  }
  return to;
}
