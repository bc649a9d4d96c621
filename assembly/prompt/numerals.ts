// Numbers as a request writes them, in the digits of the common scripts: 3000, 3,000, 3k, ٣٠٠٠ or
// 三千. Numbers in words are not read, since those would need a list for every language.

const HAN_DIGITS = "〇一二三四五六七八九";
const HAN_SCALES = "十百千万";

/** The character at an address, or a stray byte as it is. None of four bytes is a numeral. */
function codeAt(at: usize): u32 {
  const first = <u32>load<u8>(at);
  const two = (first << 6) | (<u32>load<u8>(at, 1) & 0x3f);
  if (first >> 5 === 0b110) return two & 0x7ff;
  return first >> 4 === 0b1110 ? ((two << 6) | (<u32>load<u8>(at, 2) & 0x3f)) & 0xffff : first;
}

export function placeIn(characters: string, code: u32): i32 {
  for (let at = 0; at < characters.length; at++) {
    if (<u32>load<u16>(changetype<usize>(characters) + 2 * at) === code) return at;
  }
  return -1;
}

/** The zeros of ASCII, Arabic, Persian, Devanagari, Bengali, Thai and the full-width forms. */
const ZEROS: StaticArray<u16> = [0x30, 0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];

function digitOf(code: u32): i32 {
  if (code < 0x80) return code - 0x30 < 10 ? code - 0x30 : -1;
  for (let i = 0; i < ZEROS.length; i++) if (code - ZEROS[i] < 10) return code - ZEROS[i];
  return placeIn(HAN_DIGITS, code);
}

function isLetter(code: u32): bool {
  return (code | 0x20) - 0x61 < 26;
}

/** How many ASCII digits there are from `at` on. */
function digitsAt(at: usize, to: usize): i32 {
  let end = at;
  while (end < to && <u32>load<u8>(end) - 0x30 < 10) end++;
  return <i32>(end - at);
}

/** The largest whole number in `from`..`to` that is no more than `most`; 0 if there is none. */
export function largestNumber(from: usize, to: usize, most: f64): f64 {
  let largest: f64 = 0;
  // The number being read is `scaled + digits`: for 三百五, 300 and 5.
  let scaled: f64 = 0;
  let digits: f64 = 0;
  for (let at = from; at <= to; at++) {
    const code = at < to ? codeAt(at) : 0;
    if (at < to && (load<u8>(at) & 0xc0) === 0x80) continue;
    const digit = digitOf(code);
    const scale = code < 0x80 ? -1 : placeIn(HAN_SCALES, code);
    if (digit >= 0) digits = 10 * digits + digit;
    else if (scale >= 0) {
      let power: f64 = 10;
      for (let i = 0; i < scale; i++) power *= 10;
      scaled = scaled < power ? (scaled + digits || 1) * power : scaled + (digits || 1) * power;
      digits = 0;
    } else if (!(digits && placeIn(",. _", code) >= 0 && digitsAt(at + 1, to) === 3)) {
      const isThousands = code === 0x6b && (at + 1 === to || !isLetter(load<u8>(at, 1)));
      const number = (scaled + digits) * (isThousands ? 1000 : 1);
      if (number <= most) largest = max(largest, number);
      // A fraction is no count, and nor is the end of a name, as in sha256. But x200 is one.
      const isName = isLetter(code) && code !== 0x78;
      if (isName || (digits && code === 0x2e)) at += digitsAt(at + 1, to);
      scaled = digits = 0;
    }
  }
  return largest;
}
