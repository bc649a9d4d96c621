// Hashes of a window that rolls along the stream, taken at about one offset in sixteen. The
// offsets are chosen by content, so a passage is sampled at the same places each time it comes
// back. The window is hashed afresh at each sample, in a few vector operations: that is cheaper
// than updating a hash at every byte.

import { finish } from "../hash";
import { LANES, laneBits } from "../lanes";
import { TILE_BYTES } from "../offsets";
import { Ring } from "../ring";

const WORDING_BYTES = 32;
const TEMPLATE_BYTES = 48;
const MAX_SAMPLES_PER_BLOCK = 8;
const MAX_SAMPLES = (TILE_BYTES / LANES) * MAX_SAMPLES_PER_BLOCK;

@unmanaged
export class Shingle {
  /** The offset just after its window. */
  end: i64;
  /** The hash of the text as it is. */
  wording: u32;
  /** The hash of a wider window, blind to the values of its digits. */
  template: u32;
}

/** The last tile with every digit made "0", after as much of the one before as a window needs. */
const folded = memory.data(LANES + TILE_BYTES, 64) + LANES;
/** Where in that tile each sampled window has its last byte. */
const places = memory.data(MAX_SAMPLES, 16);
const shingles = memory.data(MAX_SAMPLES * offsetof<Shingle>(), 16);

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
  // biome-ignore format: a list of lanes
  const back1 = i8x16.shuffle(before, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  // biome-ignore format: a list of lanes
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
  return laneBits(
    inline.always(choose(before, first)),
    inline.always(choose(first, second)),
    inline.always(choose(second, third)),
    inline.always(choose(third, fourth)),
  );
}

/** Chooses the samples of the tile at `start`, and returns how many there are. */
function sampleTile(ring: Ring, start: i64): i32 {
  for (let i = -TEMPLATE_BYTES; i < 0; i += 16) inline.always(fold(ring.at(start + i), folded + i));
  let count = 0;
  for (let block = 0; block < TILE_BYTES; block += LANES) {
    let chosen = inline.always(sampleBlock(ring.at(start + block), folded + block));
    // The stream's first block has no window behind it.
    if (start + block === 0) continue;
    const found = min(<i32>popcnt(chosen), MAX_SAMPLES_PER_BLOCK);
    // Always writing the most there can be spares a branch that no processor could predict.
    for (let i = 0; i < MAX_SAMPLES_PER_BLOCK; i++) {
      store<u8>(places + count + i, block + <i32>ctz(chosen));
      chosen &= chosen - 1;
    }
    count += found;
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

/** One of the shingles of the tile that was hashed last. */
export function shingleAt(index: i32): Shingle {
  return changetype<Shingle>(shingles + index * offsetof<Shingle>());
}

/**
 * Hashes the tile at `start`, and returns how many shingles it has. Counting each as soon as it
 * is hashed, in one loop, measured an eighth slower.
 */
export function hashTile(ring: Ring, start: i64): i32 {
  const count = sampleTile(ring, start);
  for (let i = 0; i < count; i++) {
    const inTile = <i32>load<u8>(places + i) + 1;
    const text = ring.at(start + inTile - WORDING_BYTES);
    const window = folded + inTile - TEMPLATE_BYTES;
    const wording = chain(v128.load(text), v128.load(text, 16));
    const template = chain(chain(v128.load(window), v128.load(window, 16)), v128.load(window, 32));
    const shingle = shingleAt(i);
    shingle.end = start + inTile;
    shingle.wording = inline.always(digest(wording));
    shingle.template = inline.always(digest(template));
  }
  return count;
}
