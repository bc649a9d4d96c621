// Where a prompt holds a sample of the stream. Both are read loosely, blind to case, to which digit
// is which and to white space, escaped or not, since a model reformats what it copies. Each run of
// eight such bytes in the sample sets a bit, and a match is an unbroken chain of runs whose bits are
// set. That takes one pass and no memory, and finds a cycle wherever the sample happens to cut it.

import { Input } from "../host/input";
import { Ring } from "../memory/ring";

const GRAM_BYTES = 8;
const FILTER_BITS: u64 = 14;
const FILTER_BYTES = 1 << (<i32>FILTER_BITS - 3);
const filter = memory.data(FILTER_BYTES, 16);

const SPACE = 0x20;
const BACKSLASH = 0x5c;

/** The last eight loose bytes, with one more byte of the text. */
function loosely(gram: u64, byte: i32, before: i32): u64 {
  const isEscape = before === BACKSLASH && (byte === 0x6e || byte === 0x72 || byte === 0x74);
  const loose = byte <= SPACE || isEscape ? SPACE : <u32>(byte - 0x30) < 10 ? 0x30 : byte | 0x20;
  if (byte === BACKSLASH || (loose === SPACE && <u8>gram === SPACE)) return gram;
  return (gram << 8) | loose;
}

function bitOf(gram: u64): u32 {
  return <u32>((gram * 0x9e3779b97f4a7c15) >> (64 - FILTER_BITS));
}

@unmanaged
export class Matches {
  /** The match that `next` found, as addresses. */
  start: usize;
  end: usize;
  promptEnd: usize;

  /** There is one search at a time. The sample is the stream's bytes in `from`..`to`. */
  static of(prompt: Input, ring: Ring, from: i64, to: i64): Matches {
    memory.fill(filter, 0, FILTER_BYTES);
    let gram: u64 = 0;
    for (let offset = from, before = 0; offset < to; before = ring.byte(offset++)) {
      gram = loosely(gram, ring.byte(offset), before);
      if (!(gram >> 56)) continue;
      const bit = bitOf(gram);
      store<u8>(filter + (bit >> 3), <u32>load<u8>(filter + (bit >> 3)) | (1 << (bit & 7)));
    }
    const matches = changetype<Matches>(memory.data(offsetof<Matches>()));
    matches.end = prompt.start;
    matches.promptEnd = prompt.end;
    return matches;
  }

  /** Goes on to the next match of `leastBytes` or more, if there is one. */
  next(leastBytes: i32): bool {
    const end = this.promptEnd;
    let gram: u64 = 0;
    let start: usize = 0;
    let at = this.end;
    for (let before = 0; at < end; before = load<u8>(at++)) {
      gram = loosely(gram, load<u8>(at), before);
      const bit = bitOf(gram);
      if (gram >> 56 && (<u32>load<u8>(filter + (bit >> 3)) >> (bit & 7)) & 1) {
        if (!start) start = at + 1 - GRAM_BYTES;
      } else if (start) {
        if (<i32>(at - start) >= leastBytes) break;
        start = 0;
      }
    }
    this.start = start;
    this.end = at;
    return start !== 0 && <i32>(at - start) >= leastBytes;
  }
}
