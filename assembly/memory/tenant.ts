// Copies of an arena, made without knowing what it holds.
//
// Records point to each other, so they cannot be moved. Instead a copy shares the original's pages
// as a tenant: it keeps its own image of them, and is moved in whenever it is to be used. That is a
// few kilobytes to copy, each time that the rules run. Blocks are reached only through `Block.base`,
// so each tenant has its own. An arena that was never copied has no tenant, and pays nothing.

import { Arena, Page, RECORDS_BYTES } from "./arena";
import { allocate, reserve, SPARE_BYTES } from "./heap";
import { Shared } from "./shared";

/** The one tenant whose pages may be newer than its image. */
let resident: Tenant | null = null;

function imageBytes(newest: Page): i32 {
  let bytes = <i32>offsetof<Tenant>();
  for (let page: Page | null = newest; page; page = page.previous) bytes += RECORDS_BYTES;
  return bytes;
}

/** Its image follows the record. */
@unmanaged
export class Tenant extends Shared {
  arena: Arena;
  /** The newest page in the image. Any that the arena has added since is not shared. */
  pages: Page;

  /** Readies an arena for `copy`. `earlier` is its tenant if it has one, and must be moved in. */
  static of(arena: Arena, earlier: Tenant | null): Tenant {
    if (earlier && earlier.pages === arena.pages) return earlier;
    const tenant = changetype<Tenant>(Shared.allocate(imageBytes(arena.pages)));
    tenant.arena = arena;
    tenant.pages = arena.pages;
    if (resident && resident !== earlier) resident!.transfer(false);
    Shared.drop(earlier);
    resident = tenant;
    return tenant;
  }

  /** The arena is this tenant's until another is moved in. */
  moveIn(): void {
    if (resident === this) return;
    if (resident) resident!.transfer(false);
    this.transfer(true);
    resident = this;
  }

  /** Returns the copy, moved in. If memory runs out, nothing has changed. */
  copy(): Tenant {
    this.moveIn();
    const arena = this.arena;
    // The heap rounds the image up, to less than twice its size.
    let bytes = <u64>(2 * this.size + SPARE_BYTES);
    for (let block = arena.blocks; block; block = block!.previous)
      bytes += block.size + SPARE_BYTES;
    reserve(bytes);

    const twin = Tenant.of(arena, null);
    for (let page: Page | null = arena.pages; page; page = page.previous) Shared.retain(page);
    for (let block = arena.blocks; block; block = block!.previous) {
      const base = allocate(block.size);
      memory.copy(base, block.base, block.size + SPARE_BYTES);
      block.base = base;
    }
    return twin;
  }

  /** The last owner to do this closes the arena. */
  leave(): void {
    if (this.owners === 1) {
      this.moveIn();
      this.arena.close();
      resident = null;
    }
    Shared.drop(this);
  }

  private transfer(isInward: bool): void {
    let image = changetype<usize>(this) + offsetof<Tenant>();
    for (let page: Page | null = this.pages; page; page = page.previous) {
      memory.copy(isInward ? page.records : image, isInward ? image : page.records, RECORDS_BYTES);
      image += RECORDS_BYTES;
    }
  }
}
