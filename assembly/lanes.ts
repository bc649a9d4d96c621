/** Four vectors are taken at a time, since their results fill one 64-bit word. */
export const LANES: i32 = 64;

/** One bit for each of the 64 lanes of four comparisons, the first lane lowest. */
export function laneBits(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const low = <u32>(i8x16.bitmask(first) | (i8x16.bitmask(second) << 16));
  const high = <u32>(i8x16.bitmask(third) | (i8x16.bitmask(fourth) << 16));
  return <u64>low | ((<u64>high) << 32);
}

/** Turns every ASCII digit into "0". */
export function foldDigits(bytes: v128): v128 {
  const value = v128.xor(bytes, i8x16.splat(0x30));
  return v128.xor(bytes, v128.and(value, i8x16.le_u(value, i8x16.splat(9))));
}
