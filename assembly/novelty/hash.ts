const ODD_A: u64 = 0x9e3779b97f4a7c15;
const ODD_B: u64 = 0xc2b2ae3d27d4eb4f;

/** Adds one more value to a running hash, in such a way that their order counts. */
export function extend(hash: u64, value: u64): u64 {
  return (rotl<u64>(hash, 23) ^ value) * ODD_B;
}

/** Mixes 128 bits down to the 32 that a tally takes. */
export function finish(low: u64, high: u64): u32 {
  const mixed = low * ODD_A + rotl<u64>(high * ODD_B, 29);
  return <u32>(((mixed ^ (mixed >> 32)) * ODD_A) >> 32);
}

/** As `extend`, for one character at a time: a third of the wait for the hash before. */
export function extendByCharacter(hash: u64, code: i32): u64 {
  return rotl<u64>(hash, 19) + <u64>(code + 1) * ODD_B;
}
