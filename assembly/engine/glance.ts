// Some rules read character by character, which costs more than all the others together. So while
// the text looks well they only glance at one tile now and then. A loop is still there at the next
// glance, and its finding comes that much later.

import { nextMultiple, TILE_BYTES } from "./offsets";

declare const firstBytes: i32;
declare const mostBytes: i32;
declare const sharePercent: i32;

/** The bytes between glances, which grow with the stream as limits do. A power of two. */
function glanceBytes(now: i64): i32 {
  const share = <i32>min<i64>(mostBytes, max<i64>(firstBytes, (now * sharePercent) / 100));
  return 1 << (31 - clz(share));
}

/** The end of the next tile to read. */
export function nextLook(now: i64, isSuspect: bool): i64 {
  return nextMultiple(now, isSuspect ? TILE_BYTES : glanceBytes(now));
}
