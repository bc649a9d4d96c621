// What a piece of text is made of. Healthy data repeats far longer than healthy prose, so the rules
// pick their limits by this. It runs only on text that is known to repeat.

import { Ring } from "../memory/ring";
import { EQUALS, NEWLINE, SPACE, TAB, ZERO } from "./ascii";
import { asciiLetters, isWideLetter, matching, wideCodeAt, widthOf, within } from "./characters";

@unmanaged
export class Census {
  // Distinct characters. A letter may be of any script, and a sign is whatever else is visible.
  letters: i32;
  digits: i32;
  signs: i32;
  // Totals.
  letterBytes: i32;
  allSigns: i32;
  /** Runs of digits. */
  numbers: i32;
  /** Ends of lines that are not empty. */
  lines: i32;
  /** Lines that start with white space. */
  indents: i32;

  get hasEquals(): bool {
    return (load<u8>(seenAscii + (EQUALS & 15)) & (1 << (EQUALS >> 4))) !== 0;
  }
}

const census = changetype<Census>(memory.data(offsetof<Census>(), 16));

/** A bit for each ASCII character seen: its low half picks the byte, and its high half the bit. */
const seenAscii = memory.data(16, 16);
/** Other characters share these flags, which can only make a count a little low. */
const WIDE_FLAGS: i32 = 512;
const seenWide = memory.data(WIDE_FLAGS, 16);

/** A bit for each of `bytes` that `seenAscii` lacks. */
function unseen(bytes: v128): i32 {
  const bits = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
  const column = i8x16.swizzle(v128.load(seenAscii), v128.and(bytes, i8x16.splat(15)));
  const found = v128.and(column, i8x16.swizzle(bits, i8x16.shr_u(bytes, 4)));
  return i8x16.bitmask(i8x16.eq(found, i8x16.splat(0)));
}

/** Counts the character of several bytes at `offset`, unless `end` cuts it off. */
function countWide(ring: Ring, offset: i64, end: i64): void {
  const address = ring.at(offset);
  const width = widthOf(load<u8>(address));
  if (offset + width > end) return;
  const code = inline.always(wideCodeAt(address, width));

  const flag = seenWide + (code & (WIDE_FLAGS - 1));
  const first = i32(!load<bool>(flag));
  store<bool>(flag, true);
  if (isWideLetter(code)) {
    census.letterBytes += width;
    census.letters += first;
  } else {
    census.allSigns++;
    census.signs += first;
  }
}

/** Counts the `length` bytes before `end`, ignoring ASCII case. Valid until the next call. */
export function takeCensus(ring: Ring, end: i64, length: i32): Census {
  v128.store(seenAscii, i8x16.splat(0));
  memory.fill(seenWide, 0, WIDE_FLAGS);
  memory.fill(changetype<usize>(census), 0, offsetof<Census>());
  let afterDigit = 0;
  let afterNewline = 0;

  for (let offset = end - length; offset < end; offset += 16) {
    const inText = (1 << (<i32>min<i64>(end - offset, 16))) - 1;
    const address = ring.at(offset);
    const raw = v128.load(address);
    const isAsciiLetter = asciiLetters(raw);
    const lowered = v128.or(raw, v128.and(isAsciiLetter, i8x16.splat(0x20)));

    const letters = inText & i8x16.bitmask(isAsciiLetter);
    const digits = inText & i8x16.bitmask(within(raw, ZERO, 10));
    const visible = inText & i8x16.bitmask(i8x16.gt_s(raw, i8x16.splat(<i8>SPACE)));
    const newlines = inText & i8x16.bitmask(matching(raw, NEWLINE));
    census.letterBytes += popcnt(letters);
    census.allSigns += popcnt(visible & ~(letters | digits));
    census.numbers += popcnt(digits & ~((digits << 1) | afterDigit));
    afterDigit = digits >> 15;
    if (newlines | afterNewline) {
      const isBlank = v128.or(matching(raw, SPACE), matching(raw, TAB));
      census.indents += popcnt(inText & i8x16.bitmask(isBlank) & ((newlines << 1) | afterNewline));
      census.lines += popcnt(newlines & ~((newlines << 1) | afterNewline));
      afterNewline = newlines >> 15;
    }

    for (let fresh = visible & unseen(lowered); fresh; fresh &= unseen(lowered)) {
      const place = ctz(fresh);
      const letter = (letters >> place) & 1;
      const digit = (digits >> place) & 1;
      const code = <i32>load<u8>(address + place) | (letter << 5);
      const column = seenAscii + (code & 15);
      store<u8>(column, <i32>load<u8>(column) | (1 << (code >> 4)));
      census.letters += letter;
      census.digits += digit;
      census.signs += 1 - letter - digit;
    }

    if (!i8x16.bitmask(raw)) continue;
    let leads = inText & i8x16.bitmask(within(raw, 0xc0, 0x38));
    for (; leads; leads &= leads - 1) inline.always(countWide(ring, offset + ctz(leads), end));
  }
  return census;
}
