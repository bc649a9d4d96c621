// Whether a text is punctuated as sentences or as records. Each mark is told by its last byte and
// the two before, sixteen places at a time.

import { Ring } from "../memory/ring";
import {
  AMPERSAND,
  APOSTROPHE,
  BACKSLASH,
  BANG,
  BAR,
  COLON,
  COMMA,
  DOT,
  EQUALS,
  GREATER,
  LESS,
  NEWLINE,
  PLUS,
  QUERY,
  QUOTE,
  SLASH,
  SPACE,
  STAR,
  TAB,
  UNDERSCORE,
  ZERO,
} from "./ascii";
import { asciiLetters, codeEndingAt, isWideStop, matching, within } from "./characters";

@unmanaged
export class Punctuation {
  /** Ends of sentences. The dots of numbers, names and "1. " are not. */
  stops: i32;
  /** What only records have: tags, quoted fields, cell walls, and blanks to fill in. */
  marks: i32;
  /** Equals signs, and plus signs with a space after them. */
  operators: i32;
}

const counts = changetype<Punctuation>(memory.data(offsetof<Punctuation>(), 16));

/** The places of an ASCII character among 16 bytes, one bit each. */
function places(bytes: v128, character: i32): i32 {
  return i8x16.bitmask(matching(bytes, character));
}

const BOX_WALL = 0x2502;

/** Counts what ends in the `length` bytes before `end`, a multiple of 16. Valid until next time. */
export function countPunctuation(ring: Ring, end: i64, length: i32): Punctuation {
  memory.fill(changetype<usize>(counts), 0, offsetof<Punctuation>());
  // The stream's first bytes have none before them.
  for (let offset = end - 16; offset >= max<i64>(3, end - length); offset -= 16) {
    const address = ring.at(offset - 2);
    const third = v128.load(address);
    const second = v128.load(address, 1);
    const last = v128.load(address, 2);
    const digitThird = i8x16.bitmask(within(third, ZERO, 10));
    const spaceLast = places(last, SPACE);
    const newlineLast = places(last, NEWLINE) | places(last, BACKSLASH);

    const stop = places(second, DOT) | places(second, BANG) | places(second, QUERY);
    const gap =
      i8x16.bitmask(within(last, 0, SPACE + 1)) | places(last, STAR) | places(last, QUOTE);
    counts.stops += popcnt(stop & (newlineLast | (gap & ~digitThird)));

    const commaSecond = places(second, COMMA);
    const tag =
      (places(second, LESS) & places(last, SLASH)) |
      (places(second, SLASH) & places(last, GREATER));
    const quote = places(second, QUOTE) | places(second, APOSTROPHE);
    const field = quote & (places(last, COLON) | places(last, COMMA));
    const attribute = places(second, EQUALS) & places(last, QUOTE);
    const letterLast = i8x16.bitmask(asciiLetters(last));
    const tabbed = places(last, TAB) & ~i8x16.bitmask(within(second, 0, SPACE + 1));
    const latex = places(third, SPACE) & places(second, AMPERSAND) & spaceLast;
    const wall = places(last, BAR) | (commaSecond & letterLast) | tabbed | latex;
    const blank = places(third, UNDERSCORE) & places(second, UNDERSCORE) & places(last, UNDERSCORE);
    counts.marks += popcnt(tag | field | attribute | wall | blank);
    counts.operators += popcnt(
      (places(last, EQUALS) & ~places(second, EQUALS)) | (places(second, PLUS) & spaceLast),
    );

    for (let wide = i8x16.bitmask(within(last, 0x80, 0x40)); wide; wide &= wide - 1) {
      const code = codeEndingAt(ring, offset + ctz(wide));
      counts.stops += i32(isWideStop(code));
      counts.marks += i32(code === BOX_WALL);
    }
  }
  return counts;
}
