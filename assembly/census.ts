// What a piece of text is made of. Healthy data repeats far longer than healthy prose, so both
// `period` and `drift` pick their limit by this. It runs only on text that is known to repeat.

import { Ring } from "./ring";

@unmanaged
export class Counts {
  /** Letters of any script. Over the whole text, this counts their bytes. */
  letters: i32;
  /** Characters other than letters, digits and white space. */
  signs: i32;
  digits: i32;
  /** Runs of digits. */
  numbers: i32;
  /** Lines that start with white space. */
  indents: i32;
}

/** The last census: of the whole text, and of its alphabet, which has each character once. */
export const whole = changetype<Counts>(memory.data(offsetof<Counts>(), 16));
export const alphabet = changetype<Counts>(memory.data(offsetof<Counts>(), 16));

// Each byte that occurs is stored at its own index, so the ASCII half of the table reads as a text
// of the alphabet. Longer characters share flags after it, which can only make a count a little low.
const BYTE_ENTRIES: i32 = 256;
const WIDE_ENTRIES: i32 = 512;
const seen = memory.data(BYTE_ENTRIES + WIDE_ENTRIES, 16);
const lowered = memory.data(16, 16);

const TAB: i8 = 0x09;
const NEWLINE: i8 = 0x0a;
const SPACE: i8 = 0x20;

function within(bytes: v128, first: i8, count: i8): v128 {
  return i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(count));
}

/** Adds 16 lower-case bytes to `counts`, and returns a bit for each digit among them. */
function countAscii(counts: Counts, bytes: v128): i32 {
  const letters = i8x16.bitmask(within(bytes, 0x61, 26));
  const digits = i8x16.bitmask(within(bytes, 0x30, 10));
  const visible = i8x16.bitmask(i8x16.gt_s(bytes, i8x16.splat(SPACE)));
  counts.letters += popcnt(letters);
  counts.digits += popcnt(digits);
  counts.signs += popcnt(visible & ~(letters | digits));
  return digits;
}

/** Coarse on purpose: all but the blocks of punctuation, symbols, drawing and emoji. */
function isLetter(code: u32): bool {
  if (code < 0x2000) return code >= 0xc0;
  return code - 0x3040 < 0xfe00 - 0x3040 || code - 0x20000 < 0x20000;
}

/** Counts the character of several bytes at `offset`, unless `end` cuts it off. */
function countWide(ring: Ring, offset: i64, end: i64): void {
  const address = ring.at(offset);
  let code: u32 = load<u8>(address);
  const width = <i32>clz(~(code << 24));
  if (offset + width > end) return;
  code &= 0x7f >> width;
  for (let i = 1; i < width; i++) code = (code << 6) | (load<u8>(address + i) & 0x3f);

  const flag = seen + BYTE_ENTRIES + (code & (WIDE_ENTRIES - 1));
  const first = i32(!load<bool>(flag));
  store<bool>(flag, true);
  if (isLetter(code)) {
    whole.letters += width;
    alphabet.letters += first;
  } else {
    whole.signs++;
    alphabet.signs += first;
  }
}

/** Fills `whole` and `alphabet` for the `length` bytes before `end`, ignoring ASCII case. */
export function takeCensus(ring: Ring, end: i64, length: i32): void {
  memory.fill(seen, 0, BYTE_ENTRIES + WIDE_ENTRIES);
  memory.fill(changetype<usize>(whole), 0, offsetof<Counts>());
  memory.fill(changetype<usize>(alphabet), 0, offsetof<Counts>());
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  let afterDigit = 0;
  let afterNewline = 0;

  for (let offset = end - length; offset < end; offset += 16) {
    const inText = i8x16.lt_s(lanes, i8x16.splat(<i8>min<i64>(end - offset, 16)));
    const raw = v128.and(v128.load(ring.at(offset)), inText);
    const bytes = v128.or(raw, v128.and(within(raw, 0x41, 26), i8x16.splat(0x20)));

    const digits = inline.always(countAscii(whole, bytes));
    whole.numbers += popcnt(digits & ~((digits << 1) | afterDigit));
    afterDigit = digits >> 15;

    const newlines = i8x16.bitmask(within(bytes, NEWLINE, 1));
    const blanks = i8x16.bitmask(v128.or(within(bytes, SPACE, 1), within(bytes, TAB, 1)));
    whole.indents += popcnt(blanks & ((newlines << 1) | afterNewline));
    afterNewline = newlines >> 15;

    v128.store(lowered, bytes);
    for (let i = 0; i < 16; i += 2) {
      const even = load<u8>(lowered + i);
      const odd = load<u8>(lowered + i, 1);
      store<u8>(seen + even, even);
      store<u8>(seen + odd, odd);
    }
    let leads = i8x16.bitmask(within(bytes, <i8>0xc0, 0x38));
    for (; leads; leads &= leads - 1) inline.always(countWide(ring, offset + ctz(leads), end));
  }
  for (let i = 0; i < 0x80; i += 16) countAscii(alphabet, v128.load(seen + i));
}
