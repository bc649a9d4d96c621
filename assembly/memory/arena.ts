// All the memory of one stream, given back in one go. No rule has anything to free, and a stream
// that ran out of memory half way through opening closes like any other.

import { allocate, ceilLog2, LARGE_BYTES, release } from "./heap";
import { Shared } from "./shared";

const PAGE_BYTES = 2048;
export const RECORDS_BYTES: i32 = PAGE_BYTES - 16;

/** Bytes from the heap. They move when they grow or are copied, so only `base` may point to them. */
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

/** Holds records after its own. It has several owners once its arena has been copied. */
@unmanaged
export class Page extends Shared {
  previous: Page | null;

  static open(previous: Page | null): Page {
    const page = changetype<Page>(Shared.allocate(PAGE_BYTES));
    page.previous = previous;
    memory.fill(page.records, 0, RECORDS_BYTES);
    return page;
  }

  get records(): usize {
    return changetype<usize>(this) + PAGE_BYTES - RECORDS_BYTES;
  }
}

/** The arena that was opened last, until its owner is whole. */
let unfinished: Arena | null = null;

@unmanaged
export class Arena {
  /** Newest first. */
  pages: Page;
  blocks: Block | null;
  top: usize;

  /** If memory runs out before `keep` is called, the arena is closed when the next is opened. */
  static open(): Arena {
    if (unfinished) unfinished!.close();
    unfinished = null;
    const page = Page.open(null);
    const arena = changetype<Arena>(page.records);
    arena.pages = page;
    arena.top = page.records + aligned(offsetof<Arena>());
    unfinished = arena;
    return arena;
  }

  keep(): void {
    unfinished = null;
  }

  close(): void {
    for (let block = this.blocks; block; block = block!.previous) release(block.base, block.size);
    for (let page: Page | null = this.pages; page; ) {
      const previous: Page | null = page.previous;
      Shared.drop(page);
      page = previous;
    }
  }

  /** Zeroed bytes, less than a page of them. */
  take(bytes: usize): usize {
    if (this.top + bytes > this.pages.records + RECORDS_BYTES) {
      this.pages = Page.open(this.pages);
      this.top = this.pages.records;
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
