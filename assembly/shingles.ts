// Hashes of a window that rolls along the stream, taken at about one offset in sixteen. The
// offsets are chosen by content, so a passage is sampled at the same places each time it comes
// back. The window is hashed afresh at each sample, in a few vector operations: that is cheaper
// than updating a hash at every byte.

import { foldDigits, LANES, laneBits } from "./lanes";
import { Ring } from "./ring";

export const WINDOW_BYTES: i32 = 48;
export const BLOCK_BYTES: i32 = LANES;
export const MAX_SAMPLES_PER_BLOCK: i32 = 8;

/** Which of 16 offsets to sample, judging by the three bytes that end at each. */
function choose(before: v128, bytes: v128): v128 {
  // biome-ignore format: a list of lanes
  const back1 = i8x16.shuffle(before, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  // biome-ignore format: a list of lanes
  const back2 = i8x16.shuffle(before, bytes, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
  // bytes + 3 × back1 + 9 × back2, by Horner's rule: there is no multiplication of bytes.
  const inner = i8x16.add(i8x16.add(back2, back2), i8x16.add(back2, back1));
  const mixed = i8x16.add(i8x16.add(inner, inner), i8x16.add(inner, bytes));
  return i8x16.eq(v128.and(mixed, i8x16.splat(15)), i8x16.splat(5));
}

/** A bit for each offset to sample in the block at `start`. Digits do not affect the choice. */
export function sampleBlock(ring: Ring, start: i64): u64 {
  const block = ring.at(start);
  const before = foldDigits(v128.load(ring.at(start - 16)));
  const first = foldDigits(v128.load(block));
  const second = foldDigits(v128.load(block, 16));
  const third = foldDigits(v128.load(block, 32));
  const fourth = foldDigits(v128.load(block, 48));
  return laneBits(
    inline.always(choose(before, first)),
    inline.always(choose(first, second)),
    inline.always(choose(second, third)),
    inline.always(choose(third, fourth)),
  );
}

const ODD_A: u64 = 0x9e3779b97f4a7c15;
const ODD_B: u64 = 0xc2b2ae3d27d4eb4f;

/** Chains one more vector into a hash, in such a way that their order counts. */
function chain(hash: v128, bytes: v128): v128 {
  return v128.xor(i32x4.mul(hash, i32x4.splat(0x2c1b3c6d)), bytes);
}

/** The upper half of the result is well mixed. */
export function finish(low: u64, high: u64): u64 {
  const mixed = low * ODD_A + rotl<u64>(high * ODD_B, 29);
  return (mixed ^ (mixed >> 32)) * ODD_A;
}

/** Hashes the last 32 bytes of the window at `window`. */
export function hashWording(window: usize): u64 {
  const hash = chain(v128.load(window, 16), v128.load(window, 32));
  return finish(i64x2.extract_lane(hash, 0), i64x2.extract_lane(hash, 1));
}

/** Hashes the whole window, blind to the values of its digits. */
export function hashTemplate(window: usize): u64 {
  let hash = foldDigits(v128.load(window));
  hash = chain(hash, foldDigits(v128.load(window, 16)));
  hash = chain(hash, foldDigits(v128.load(window, 32)));
  return finish(i64x2.extract_lane(hash, 0), i64x2.extract_lane(hash, 1));
}
