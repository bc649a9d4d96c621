// Characters by what they do in a text, in any script. The classes are coarse on purpose: a table
// of Unicode properties would be larger than the kernel.

import { Ring } from "../memory/ring";
import { BANG, COMMA, DOT, LOWER_A, NEWLINE, QUERY, SPACE } from "./ascii";

/** One bit each, so that a set of them is a number. */
export enum Role {
  Letter = 1,
  /** A letter of a script that puts no spaces between words: kana and Han. */
  Ideograph = 2,
  Space = 4,
  Newline = 8,
  Comma = 16,
  /** What ends a sentence. */
  Stop = 32,
  /** Whatever else is visible, digits included. */
  Sign = 64,
}

/** All but the blocks of punctuation, symbols, drawing and emoji. */
export function isWideLetter(code: u32): bool {
  if (code < 0x2000) return code >= 0xc0;
  return code - 0x3040 < 0xfe00 - 0x3040 || code - 0x20000 < 0x20000;
}

/** Of Armenian, Arabic, Urdu, the Indic scripts, Burmese, Ethiopic, Khmer, Chinese and Japanese. */
export function isWideStop(code: u32): bool {
  if (code < 0x589) return false;
  if (code < 0x1000) return code === 0x589 || code === 0x61f || code === 0x6d4 || code === 0x964;
  if (code < 0x2000) return code === 0x104b || code === 0x1362 || code === 0x17d4;
  return code === 0x2026 || code === 0x3002 || code === 0xff01 || code === 0xff1f;
}

function wideRole(code: u32): Role {
  if (code - 0x3040 < 0xa000 - 0x3040) return Role.Ideograph;
  if (isWideStop(code)) return Role.Stop;
  if (code === 0x60c || code === 0x3001 || code === 0xff0c) return Role.Comma;
  if (code === 0xa0 || code === 0x3000) return Role.Space;
  return isWideLetter(code) ? Role.Letter : Role.Sign;
}

function asciiRole(code: i32): Role {
  if (<u32>((code | 0x20) - LOWER_A) < 26) return Role.Letter;
  if (code <= SPACE) return code === NEWLINE ? Role.Newline : Role.Space;
  if (code === DOT || code === BANG || code === QUERY) return Role.Stop;
  return code === COMMA ? Role.Comma : Role.Sign;
}

const asciiRoles = memory.data(128);
for (let code = 0; code < 128; code++) store<u8>(asciiRoles + code, asciiRole(code));

export function roleOf(code: i32): Role {
  return code < 0x80 ? load<u8>(asciiRoles + code) : inline.always(wideRole(code));
}

function wideCodeEndingAt(ring: Ring, offset: i64): i32 {
  const bytes = bswap(load<u32>(ring.at(offset - 3)));
  const low = (bytes & 0x3f) | ((bytes >> 2) & 0xfc0);
  if ((bytes & 0xe0c0) === 0xc080) return low & 0x7ff;
  const middle = low | ((bytes >> 4) & 0x3f000);
  if ((bytes & 0xf0c0c0) === 0xe08080) return middle & 0xffff;
  if ((bytes & 0xf8c0c0c0) === 0xf0808080) return middle | ((bytes >> 6) & 0x1c0000);
  return -1;
}

/** The character whose last byte is at `offset`, which is 3 or more; -1 if none ends there. */
export function codeEndingAt(ring: Ring, offset: i64): i32 {
  const byte = ring.byte(offset);
  return byte < 0x80 ? byte : wideCodeEndingAt(ring, offset);
}

/** The character of several bytes that starts at an address, given its `widthOf`. */
export function wideCodeAt(address: usize, width: i32): i32 {
  const bytes = bswap(load<u32>(address));
  const first = (bytes >> 24) & (0x7f >> width);
  const rest = ((bytes >> 4) & 0x3f000) | ((bytes >> 2) & 0xfc0) | (bytes & 0x3f);
  return ((first << 18) | rest) >> (6 * (4 - width));
}

/** The bytes of the character that a byte of 0x80 or more starts; 1 if it continues one. */
export function widthOf(byte: i32): i32 {
  return min(4, clz(~(byte << 24)));
}

/** Which of 16 bytes lie in a range. */
export function within(bytes: v128, first: i32, count: i32): v128 {
  return i8x16.le_u(i8x16.sub(bytes, i8x16.splat(<i8>first)), i8x16.splat(<i8>(count - 1)));
}

/** Which of 16 bytes are one byte. */
export function matching(bytes: v128, wanted: i32): v128 {
  return i8x16.eq(bytes, i8x16.splat(<i8>wanted));
}

export function asciiLetters(bytes: v128): v128 {
  return within(v128.or(bytes, i8x16.splat(0x20)), LOWER_A, 26);
}
