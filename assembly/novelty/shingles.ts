// Hashes of a window that rolls along the stream, taken at about one offset in sixteen. The
// offsets are chosen by content, so a passage is sampled at the same places each time it comes
// back. The window is hashed afresh at each sample, in a few vector operations: that is cheaper
// than updating a hash at every byte.

import { TILE_BYTES } from "../engine/offsets";
import { Ring } from "../memory/ring";
import { ZERO } from "../text/ascii";
import { matching } from "../text/characters";
import { SWEEP_BYTES, sweepBits } from "../text/vectors";
import { finish } from "./hash";

const WORDING_BYTES = 32;
const TEMPLATE_BYTES = 48;
const MAX_SAMPLES_PER_BLOCK = 8;
const MAX_SAMPLES = (TILE_BYTES / SWEEP_BYTES) * MAX_SAMPLES_PER_BLOCK;

/** The last tile with every digit made "0", after as much of the one before as a window needs. */
const folded = memory.data(SWEEP_BYTES + TILE_BYTES, 64) + SWEEP_BYTES;
/** Where in that tile each sampled window has its last byte. */
const places = memory.data(MAX_SAMPLES, 16);
/** Two for each sample, side by side: its wording's, and its template's. */
export const PAIR_BYTES: i32 = 8;
export const wordings = memory.data(MAX_SAMPLES * PAIR_BYTES, 16);
export const templates = wordings + sizeof<u32>();

/** Copies 16 bytes to `folded`, and returns them as they are there. */
function fold(from: usize, to: usize): v128 {
  const bytes = v128.load(from);
  const value = v128.xor(bytes, i8x16.splat(0x30));
  const result = v128.xor(bytes, v128.and(value, i8x16.le_u(value, i8x16.splat(9))));
  v128.store(to, result);
  return result;
}

/** Which of 16 offsets to sample, judging by the three bytes that end at each. */
function choose(before: v128, bytes: v128): v128 {
  // biome-ignore format: a list of indexes
  const back1 = i8x16.shuffle(before, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  // biome-ignore format: a list of indexes
  const back2 = i8x16.shuffle(before, bytes, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
  // bytes + 3 × back1 + 9 × back2, by Horner's rule: there is no multiplication of bytes.
  const inner = i8x16.add(i8x16.add(back2, back2), i8x16.add(back2, back1));
  const mixed = i8x16.add(i8x16.add(inner, inner), i8x16.add(inner, bytes));
  return i8x16.eq(v128.and(mixed, i8x16.splat(15)), i8x16.splat(5));
}

/** Folds the 64 bytes at `from`, and returns a bit for each that ends a sample. */
function sampleBlock(from: usize, to: usize): u64 {
  const before = v128.load(to - 16);
  const first = inline.always(fold(from, to));
  const second = inline.always(fold(from + 16, to + 16));
  const third = inline.always(fold(from + 32, to + 32));
  const fourth = inline.always(fold(from + 48, to + 48));
  return sweepBits(
    inline.always(choose(before, first)),
    inline.always(choose(first, second)),
    inline.always(choose(second, third)),
    inline.always(choose(third, fourth)),
  );
}

/** Writes the places of the lowest four bits, and returns the bits that are left. */
function placeFour(to: usize, block: i32, chosen: u64): u64 {
  const second = chosen & (chosen - 1);
  const third = second & (second - 1);
  const fourth = third & (third - 1);
  const four = ctz(chosen) | (ctz(second) << 8) | (ctz(third) << 16) | (ctz(fourth) << 24);
  store<u32>(to, <u32>four | (block * 0x01010101));
  return fourth & (fourth - 1);
}

/** Chooses the samples of the tile at `start`, and returns how many there are. */
export function sampleTile(ring: Ring, start: i64): i32 {
  // Before the first tile the ring holds what another stream left, so the tile itself stands in.
  const before = ring.at(max<i64>(0, start - TEMPLATE_BYTES));
  const tile = ring.at(start);
  inline.always(fold(before, folded - 48));
  inline.always(fold(before + 16, folded - 32));
  inline.always(fold(before + 32, folded - 16));
  let count = 0;
  for (let block = 0; block < TILE_BYTES; block += SWEEP_BYTES) {
    const chosen = inline.always(sampleBlock(tile + block, folded + block));
    // The stream's first block has no window behind it.
    if (start + block === 0) continue;
    // Always writing the most there can be spares a branch that no processor could predict.
    const rest = inline.always(placeFour(places + count, block, chosen));
    inline.always(placeFour(places + count + 4, block, rest));
    count += min(<i32>popcnt(chosen), MAX_SAMPLES_PER_BLOCK);
  }
  if (count) return count;
  // Text of very few characters may offer no sample of its own.
  store<u8>(places, TILE_BYTES - 1);
  return 1;
}

/** Chains one more vector into a hash, in such a way that their order counts. */
function chain(hash: v128, bytes: v128): v128 {
  return v128.xor(i32x4.mul(hash, i32x4.splat(0x2c1b3c6d)), bytes);
}

function digest(hash: v128): u32 {
  return inline.always(finish(i64x2.extract_lane(hash, 0), i64x2.extract_lane(hash, 1)));
}

/** How far into the last tile a sample's windows end. */
export function sampleEnd(index: i32): i32 {
  return <i32>load<u8>(places + index) + 1;
}

/** Whether the last tile's windows have a digit. */
export function hasDigits(): bool {
  let zeros = i8x16.splat(0);
  for (let at = folded - TEMPLATE_BYTES + 16; at < folded + TILE_BYTES; at += 32) {
    zeros = v128.or(
      zeros,
      v128.or(matching(v128.load(at), ZERO), matching(v128.load(at, 16), ZERO)),
    );
  }
  return v128.any_true(zeros);
}

/** Hashes the tile's samples as they are. Counting each in the same loop measured an eighth slower. */
export function hashWording(ring: Ring, start: i64, count: i32): void {
  const base = ring.base;
  const mask = <usize>ring.size - 1;
  const first = <usize>start - WORDING_BYTES;
  for (let i = 0; i < count; i++) {
    const text = base + ((first + sampleEnd(i)) & mask);
    store<u32>(
      i * PAIR_BYTES,
      inline.always(digest(chain(v128.load(text), v128.load(text, 16)))),
      wordings,
    );
  }
}

/** Hashes a wider window at each sample, blind to its digits. */
export function hashTemplates(count: i32): void {
  for (let i = 0; i < count; i++) {
    const end = <usize>sampleEnd(i);
    const template = chain(
      chain(v128.load(end, folded - 48), v128.load(end, folded - 32)),
      v128.load(end, folded - 16),
    );
    store<u32>(i * PAIR_BYTES, inline.always(digest(template)), templates);
  }
}
