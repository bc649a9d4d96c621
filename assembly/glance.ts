// Some rules read character by character, which costs more than all the others together. So while
// the text looks well they only glance at one tile now and then. A loop is still there at the next
// glance, and its finding comes that much later.

import { nextMultiple, TILE_BYTES } from "./offsets";

export declare const glanceBytes: i32;

/** The end of the next tile to read. */
export function nextLook(now: i64, isSuspect: bool): i64 {
  return nextMultiple(now, isSuspect ? TILE_BYTES : glanceBytes);
}
