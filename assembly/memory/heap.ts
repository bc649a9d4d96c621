// Power-of-two blocks, with a free list for each size. Streams ask for few sizes, and for the
// same ones, so blocks are reused as they are and never merged. AssemblyScript's own allocator
// was turned down because it traps when memory runs out, which cannot be told from a bug.

import { outOfMemory } from "../host/errors";

/** The bytes after a large block that are its owner's too. A ring keeps its mirror there. */
export const SPARE_BYTES: i32 = 64;
export const LARGE_BYTES: i32 = 4096;

const PAGE_BITS: u64 = 16;
const GROWTH_PAGES: i32 = 16;
const freeLists = memory.data(32 * sizeof<usize>(), 16);
let top: u64 = (__heap_base + 63) & ~63;

export function ceilLog2(value: i32): i32 {
  return 32 - clz(value - 1);
}

/** Blocks are whole cache lines. */
function sizeClass(bytes: i32): i32 {
  return ceilLog2(max(bytes, 64));
}

function freeList(bytes: i32): usize {
  return freeLists + <usize>sizeClass(bytes) * sizeof<usize>();
}

/** The block's contents are whatever its last owner left. */
export function allocate(bytes: i32): usize {
  const list = freeList(bytes);
  const reused = load<usize>(list);
  if (reused) {
    store<usize>(list, load<usize>(reused));
    return reused;
  }
  const size = 1 << sizeClass(bytes);
  const bytesTaken = size + (size >= LARGE_BYTES ? SPARE_BYTES : 0);
  reserve(bytesTaken);
  const block = <usize>top;
  top += bytesTaken;
  return block;
}

/** Fails now unless so many more bytes can be had, for work that must not fail half way. */
export function reserve(bytes: u64): void {
  const missing = <i32>((top + bytes) >> PAGE_BITS) + 1 - memory.size();
  if (missing <= 0) return;
  // Growing is slow, so ask for more than is missing, but do not fail for want of the extra.
  const ample = max(missing, max(GROWTH_PAGES, memory.size() >> 3));
  if (memory.grow(ample) < 0 && memory.grow(missing) < 0) outOfMemory();
}

export function release(block: usize, bytes: i32): void {
  if (!block) return;
  const list = freeList(bytes);
  store<usize>(block, load<usize>(list));
  store<usize>(list, block);
}
