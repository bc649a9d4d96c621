// What a sequence keeps so that it can be rolled back. Its tokens fall into laps of a fixed length,
// no shorter than the longest rollback. For this lap and the last it has the ids, and a copy of its
// arena from the lap's start. To go back is to take up a copy and step through the ids again.

import { ceilLog2 } from "../memory/heap";
import { Shared } from "../memory/shared";
import { Tenant } from "../memory/tenant";

/** A longer lap makes fewer copies, and a shorter one less to step through. */
const LEAST_LAP_TOKENS = 256;

/** The two copies and then the ids follow the record. */
@unmanaged
export class History extends Shared {
  /** The sequence cannot go back to fewer tokens than this. */
  floor: i64;
  /** The tokens from this one on have only been stored, so they can simply be taken out. */
  storedFrom: i64;
  mostTokens: i32;
  lapTokens: i32;

  static open(mostTokens: i32): History {
    const lapTokens = 1 << ceilLog2(max(mostTokens, LEAST_LAP_TOKENS));
    const bytes = <i32>(offsetof<History>() + 2 * (sizeof<usize>() + lapTokens * sizeof<u32>()));
    const history = changetype<History>(Shared.allocate(bytes));
    memory.fill(changetype<usize>(history) + offsetof<Shared>(), 0, bytes - offsetof<Shared>());
    history.mostTokens = mostTokens;
    history.lapTokens = lapTokens;
    return history;
  }

  /** The two share their copies, which are never changed. */
  become(other: History): void {
    memory.copy(changetype<usize>(this), changetype<usize>(other), this.size);
    Shared.retain(this.checkpoint(0));
    Shared.retain(this.checkpoint(this.lapTokens));
  }

  close(): void {
    this.setCheckpoint(0, null);
    this.setCheckpoint(this.lapTokens, null);
    Shared.drop(this);
  }

  lapStart(token: i64): i64 {
    return token & -this.lapTokens;
  }

  /** The copy from the start of a token's lap. */
  checkpoint(token: i64): Tenant | null {
    return load<Tenant | null>(this.checkpointAt(token));
  }

  setCheckpoint(token: i64, tenant: Tenant | null): void {
    const old = this.checkpoint(token);
    if (old) old.leave();
    store<Tenant | null>(this.checkpointAt(token), tenant);
  }

  id(token: i64): u32 {
    return load<u32>(this.idAt(token));
  }

  note(token: i64, id: u32): void {
    store<u32>(this.idAt(token), id);
    this.floor = max(this.floor, token + 1 - this.mostTokens);
  }

  private checkpointAt(token: i64): usize {
    const second = token & this.lapTokens ? sizeof<usize>() : 0;
    return changetype<usize>(this) + offsetof<History>() + second;
  }

  private idAt(token: i64): usize {
    const ids = this.checkpointAt(0) + 2 * sizeof<usize>();
    return ids + (<usize>token & (2 * this.lapTokens - 1)) * sizeof<u32>();
  }
}
