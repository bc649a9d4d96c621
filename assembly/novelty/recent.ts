// The last few distinct hashes, as 16-bit tags in a row of vectors, newest first.

import { Arena } from "../memory/arena";

const RECENT_BYTES: usize = 48;

@unmanaged
export class Recent {
  static open(arena: Arena): Recent {
    return changetype<Recent>(arena.take(RECENT_BYTES));
  }

  /** Tells whether the hash is new, and if so lets it take the place of the oldest. */
  add(hash: u32): bool {
    const first = changetype<usize>(this);
    const end = first + RECENT_BYTES;
    // An empty place is 0, which no tag is.
    let newer = i16x8.splat(<i16>hash | 1);
    for (let at = first; at < end; at += 16) {
      if (v128.any_true(i16x8.eq(v128.load(at), newer))) return false;
    }
    for (let at = first; at < end; at += 16) {
      const tags = v128.load(at);
      v128.store(at, v128.shuffle<u16>(newer, tags, 7, 8, 9, 10, 11, 12, 13, 14));
      newer = tags;
    }
    return true;
  }
}
