// Whether a text is punctuated as sentences or as records. Each mark is told by its last byte and
// the two before, sixteen places at a time.

import { Ring } from "../memory/ring";
import {
  AMPERSAND,
  APOSTROPHE,
  BACKSLASH,
  BANG,
  BAR,
  CLOSE_BRACKET,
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
  SEMICOLON,
  SLASH,
  SPACE,
  STAR,
  TAB,
  UNDERSCORE,
  ZERO,
} from "./ascii";
import { asciiLetters, isWideStop, matching, wideCodeAt, widthOf, within } from "./characters";

@unmanaged
export class Punctuation {
  /** Ends of sentences. The dots of numbers, names and "1. " are not. */
  stops: i32;
  /** What only records have: tags, quoted fields, cell walls, and blanks to fill in. */
  marks: i32;
  /** Ends of elements and of calls, which prose never has. */
  closers: i32;
  /** Equals signs, and plus signs with a space after them. */
  operators: i32;
}

const counts = changetype<Punctuation>(memory.data(offsetof<Punctuation>(), 16));

const BOX_WALL = 0x2502;

function either(bytes: v128, first: i32, second: i32): v128 {
  return v128.or(matching(bytes, first), matching(bytes, second));
}

function pair(second: v128, first: i32, last: v128, then: i32): v128 {
  return v128.and(matching(second, first), matching(last, then));
}

function count(places: v128): i32 {
  return popcnt(i8x16.bitmask(places));
}

/** Counts what ends in the `length` bytes before `end`, a multiple of 16. Valid until next time. */
export function countPunctuation(ring: Ring, end: i64, length: i32): Punctuation {
  let stops = 0;
  let marks = 0;
  let closers = 0;
  let operators = 0;
  // The stream's first bytes have none before them.
  const first = max<i64>(3, end - length);
  for (let offset = end - 16; offset >= first; offset -= 16) {
    const address = ring.at(offset - 2);
    const third = v128.load(address);
    const second = v128.load(address, 1);
    const last = v128.load(address, 2);

    const stop = v128.or(either(second, DOT, BANG), matching(second, QUERY));
    const gap = v128.or(within(last, 0, SPACE + 1), either(last, STAR, QUOTE));
    const isEnd = v128.or(
      either(last, NEWLINE, BACKSLASH),
      v128.andnot(gap, within(third, ZERO, 10)),
    );
    stops += count(v128.and(stop, isEnd));

    const tag = v128.or(pair(second, LESS, last, SLASH), pair(second, SLASH, last, GREATER));
    const field = v128.and(either(second, QUOTE, APOSTROPHE), either(last, COLON, COMMA));
    const named = v128.or(field, pair(second, EQUALS, last, QUOTE));
    const listed = v128.and(matching(second, COMMA), asciiLetters(last));
    const tabbed = v128.andnot(matching(last, TAB), within(second, 0, SPACE + 1));
    const latex = v128.and(matching(third, SPACE), pair(second, AMPERSAND, last, SPACE));
    const wall = v128.or(v128.or(matching(last, BAR), listed), v128.or(tabbed, latex));
    const blank = v128.and(matching(third, UNDERSCORE), pair(second, UNDERSCORE, last, UNDERSCORE));
    marks += count(v128.or(v128.or(tag, named), v128.or(wall, blank)));

    const ended = v128.or(matching(last, SEMICOLON), pair(third, QUOTE, last, NEWLINE));
    closers += count(v128.or(tag, v128.and(matching(second, CLOSE_BRACKET), ended)));
    const equals = v128.andnot(matching(last, EQUALS), matching(second, EQUALS));
    operators += count(v128.or(equals, pair(second, PLUS, last, SPACE)));

    // The first byte of any wide stop or wall. Ideographs have others.
    if (!i8x16.bitmask(last)) continue;
    const leads = v128.or(within(last, 0xd6, 0xe4 - 0xd6), matching(last, 0xef));
    for (let wide = i8x16.bitmask(leads); wide; wide &= wide - 1) {
      const at = address + 2 + ctz(wide);
      const width = widthOf(load<u8>(at));
      if (offset + ctz(wide) + width > end) continue;
      const code = wideCodeAt(at, width);
      stops += i32(isWideStop(code));
      marks += i32(code === BOX_WALL);
    }
  }
  counts.stops = stops;
  counts.marks = marks;
  counts.closers = closers;
  counts.operators = operators;
  return counts;
}
