// Where a prompt holds a sample of the stream. Both are read loosely, blind to case, to which digit
// is which and to white space, escaped or not, since a model reformats what it copies. The sample's
// grams, which are runs of up to eight such bytes, go in a set, and a match is an unbroken chain of
// them. That takes one pass, and finds a cycle wherever the sample happens to cut it.

import { Input } from "../host/input";
import { Ring } from "../memory/ring";

export const GRAM_BYTES = 8;
export const SAMPLE_BYTES = 256;

/** The set has four places for each gram. An empty one holds 0, which no gram is. */
const SET_BITS: u64 = 10;
const SET_BYTES = (<i32>sizeof<u64>()) << (<i32>SET_BITS);
const set = memory.data(SET_BYTES, 16);

const SPACE = 0x20;
const BACKSLASH = 0x5c;

/** The last eight loose bytes, with one more byte of the text. */
function loosely(last: u64, byte: i32, before: i32): u64 {
  const isEscape = before === BACKSLASH && (byte === 0x6e || byte === 0x72 || byte === 0x74);
  const loose = byte <= SPACE || isEscape ? SPACE : <u32>(byte - 0x30) < 10 ? 0x30 : byte | 0x20;
  if (byte === BACKSLASH || (loose === SPACE && <u8>last === SPACE)) return last;
  return (last << 8) | loose;
}

/** Where a gram is in the set, or else the empty place where it would go. */
function placeOf(gram: u64): usize {
  let at = <usize>((gram * 0x9e3779b97f4a7c15) >> (64 - SET_BITS)) * sizeof<u64>();
  while (load<u64>(set + at) && load<u64>(set + at) !== gram) {
    at = (at + sizeof<u64>()) & (SET_BYTES - 1);
  }
  return set + at;
}

@unmanaged
export class Matches {
  gramMask: u64;
  leastBytes: i32;
  promptEnd: usize;
  /** The match that `next` found, as addresses. */
  start: usize;
  end: usize;

  /** There is one search at a time. The sample is the stream's bytes in `from`..`to`. */
  static of(prompt: Input, ring: Ring, from: i64, to: i64, leastBytes: i32): Matches {
    const matches = changetype<Matches>(memory.data(offsetof<Matches>(), 16));
    matches.gramMask = u64.MAX_VALUE >> (8 * max(0, GRAM_BYTES - leastBytes));
    matches.leastBytes = leastBytes;
    matches.promptEnd = prompt.end;
    matches.end = prompt.start;
    memory.fill(set, 0, SET_BYTES);
    let last: u64 = 0;
    for (let offset = from, before = 0; offset < to; before = ring.byte(offset++)) {
      last = loosely(last, ring.byte(offset), before);
      store<u64>(placeOf(last & matches.gramMask), last & matches.gramMask);
    }
    return matches;
  }

  /** Goes on to the next match of `leastBytes` or more, if there is one. */
  next(): bool {
    const leastBytes = this.leastBytes;
    let last: u64 = 0;
    let start: usize = 0;
    let at = this.end;
    for (let before = 0; at < this.promptEnd; before = load<u8>(at++)) {
      last = loosely(last, load<u8>(at), before);
      const isWhole = <i32>(at + 1 - this.end) >= min(leastBytes, GRAM_BYTES);
      if (isWhole && load<u64>(placeOf(last & this.gramMask))) {
        if (!start) start = at + 1 - min(leastBytes, GRAM_BYTES);
      } else if (start && <i32>(at - start) >= leastBytes) break;
      else start = 0;
    }
    this.start = start;
    this.end = at;
    return start !== 0 && <i32>(at - start) >= leastBytes;
  }
}
