// All the memory of one stream, given back in one go. No rule has anything to free, and a stream
// that ran out of memory half way through opening closes like any other.

import { allocate, ceilLog2, LARGE_BYTES, release } from "./heap";

const PAGE_BYTES = 2048;

/** Bytes from the heap. Their owner may trade them for more. */
@unmanaged
export class Block {
  base: usize;
  size: i32;
  previous: Block | null;

  /** Becomes `factor` times as large, and starts with `copies` copies of what it held. */
  grow(factor: i32, copies: i32): void {
    const grown = allocate(this.size * factor);
    for (let i = 0; i < copies; i++) memory.copy(grown + i * this.size, this.base, this.size);
    release(this.base, this.size);
    this.base = grown;
    this.size *= factor;
  }
}

function aligned(bytes: usize): usize {
  return (bytes + 7) & ~7;
}

/** A zeroed page that starts with its own record. */
function newPage(previous: Block | null): Block {
  const base = allocate(PAGE_BYTES);
  memory.fill(base, 0, PAGE_BYTES);
  const page = changetype<Block>(base);
  page.base = base;
  page.size = PAGE_BYTES;
  page.previous = previous;
  return page;
}

@unmanaged
export class Arena {
  /** Newest first, so that each comes before the page that holds its record. */
  blocks: Block | null;
  top: usize;
  end: usize;

  static open(): Arena {
    const page = newPage(null);
    const arena = changetype<Arena>(page.base + aligned(offsetof<Block>()));
    arena.blocks = page;
    arena.top = changetype<usize>(arena) + aligned(offsetof<Arena>());
    arena.end = page.base + PAGE_BYTES;
    return arena;
  }

  close(): void {
    for (let block = this.blocks; block; ) {
      const previous: Block | null = block.previous;
      release(block.base, block.size);
      block = previous;
    }
  }

  /** Zeroed bytes, less than a page of them. */
  take(bytes: usize): usize {
    if (this.top + bytes > this.end) {
      const page = newPage(this.blocks);
      this.blocks = page;
      this.top = page.base + aligned(offsetof<Block>());
      this.end = page.base + PAGE_BYTES;
    }
    const address = this.top;
    this.top += aligned(bytes);
    return address;
  }

  /** A record with every field zero. */
  create<T>(): T {
    return changetype<T>(this.take(offsetof<T>()));
  }

  /** A record that extends `Block`, with a power of two of bytes that are not zeroed. */
  createBlock<T>(bytes: i32 = LARGE_BYTES): T {
    const size = 1 << ceilLog2(max(bytes, LARGE_BYTES));
    const block = changetype<Block>(this.take(offsetof<T>()));
    block.base = allocate(size);
    block.size = size;
    block.previous = this.blocks;
    this.blocks = block;
    return changetype<T>(block);
  }
}
