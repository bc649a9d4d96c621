/** A sweep is four vectors, since their results fill one 64-bit word. */
export const SWEEP_BYTES: i32 = 64;

/** One bit for each of the 64 places of four comparisons, the first place lowest. */
export function sweepBits(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const low = <u32>(i8x16.bitmask(first) | (i8x16.bitmask(second) << 16));
  const high = <u32>(i8x16.bitmask(third) | (i8x16.bitmask(fourth) << 16));
  return <u64>low | ((<u64>high) << 32);
}
