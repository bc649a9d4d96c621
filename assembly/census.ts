// What a piece of text is made of. Healthy data repeats far longer than healthy prose, so both
// `period` and `drift` pick their limit by this. It is scalar, and runs only on text that is
// already known to repeat.

import { Ring } from "./ring";

// Code points above ASCII share the upper entries, which can only make a count a little low.
const SHARED_ENTRIES: u32 = 384;
const SEEN_ENTRIES: i32 = 512;
const seen = memory.data(SEEN_ENTRIES, 16);

@unmanaged
export class Census {
  /** Distinct characters, whatever their ASCII case. */
  characters: i32;
  /** Distinct letters, of any script. */
  letters: i32;
  /** Distinct characters other than letters, digits and white space. */
  signs: i32;
  /** The bytes that letters take up. */
  letterBytes: i32;
  /** Signs, counting every one. */
  allSigns: i32;
  /** Runs of digits. */
  numbers: i32;
}

const census = changetype<Census>(memory.data(offsetof<Census>(), 16));

/** Coarse on purpose: all but the blocks of punctuation, symbols, drawing and emoji. */
function isLetter(code: u32): bool {
  if (code < 0x80) return code - 0x61 < 26;
  if (code < 0x2000) return code >= 0xc0;
  return code - 0x3040 < 0xfe00 - 0x3040 || code - 0x20000 < 0x20000;
}

/** Counts the `length` bytes before `end`. The result holds until the next call. */
export function takeCensus(ring: Ring, end: i64, length: i32): Census {
  memory.fill(seen, 0, SEEN_ENTRIES);
  memory.fill(changetype<usize>(census), 0, offsetof<Census>());
  let letterBytes = 0;
  let allSigns = 0;
  let numbers = 0;
  let afterDigit = false;
  for (let offset = end - length; offset < end; ) {
    let code: u32 = ring.byte(offset);
    const width = code < 0x80 ? 1 : <i32>clz(~(code << 24));
    if (code >= 0x80) {
      // A stray or cut-off piece of a character is no character.
      if (width === 1 || offset + width > end) {
        offset++;
        continue;
      }
      code &= 0x7f >> width;
      for (let i = 1; i < width; i++) code = (code << 6) | (ring.byte(offset + i) & 0x3f);
    } else if (code - 0x41 < 26) code |= 0x20;
    offset += width;

    const letter = inline.always(isLetter(code));
    const digit = code - 0x30 < 10;
    const sign = i32(code > 0x20) & i32(!letter) & i32(!digit);
    letterBytes += letter ? width : 0;
    allSigns += sign;
    numbers += i32(digit) & i32(!afterDigit);
    afterDigit = digit;

    const index: u32 = code < 0x80 ? code : 0x80 + (code % SHARED_ENTRIES);
    const entry = seen + index;
    if (load<bool>(entry)) continue;
    store<bool>(entry, true);
    census.characters++;
    census.letters += i32(letter);
    census.signs += sign;
  }
  census.letterBytes = letterBytes;
  census.allSigns = allSigns;
  census.numbers = numbers;
  return census;
}
