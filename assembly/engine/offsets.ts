/** An offset that no stream reaches, and that f64 holds exactly. */
export const NEVER: i64 = 1 << 53;

/** Limits are f64, since any of them may be Infinity. */
export function toOffset(bytes: f64): i64 {
  return <i64>ceil(min(bytes, <f64>NEVER));
}

/** The first multiple of a power of two that lies after `offset`. */
export function nextMultiple(offset: i64, tile: i32): i64 {
  return (offset | (tile - 1)) + 1;
}

/** A stream is judged in tiles of this many bytes, except by a rule that needs the exact byte. */
export const TILE_BYTES: i32 = 256;
