import { allocate, release } from "./heap";

/** A block that starts with this record, and is freed by the last of its owners. */
@unmanaged
export class Shared {
  owners: i32;
  size: i32;

  /** The caller is its one owner. What follows the record is not zeroed. */
  static allocate(bytes: i32): Shared {
    const shared = changetype<Shared>(allocate(bytes));
    shared.owners = 1;
    shared.size = bytes;
    return shared;
  }

  static retain(shared: Shared | null): void {
    if (shared) shared.owners++;
  }

  static drop(shared: Shared | null): void {
    if (shared && !--shared.owners) release(changetype<usize>(shared), shared.size);
  }
}
