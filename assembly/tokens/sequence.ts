import { NEVER } from "../engine/offsets";
import { Slot } from "../engine/slot";
import { fail } from "../host/errors";
import { Shared } from "../memory/shared";
import { Tenant } from "../memory/tenant";
import { History } from "./history";
import { Lanes } from "./lanes";
import { ENTRY_BYTES, Entry, Vocabulary } from "./vocabulary";

/** One row of a batch's table: 32 bytes, of which the usual token touches the first three fields. */
@unmanaged
export class Sequence {
  /** Where its next byte goes. A short token that ends before `quickEnd` needs only to be stored. */
  cursor: usize;
  quickEnd: usize;
  tokens: i64;
  number: u32;
  /** Null if it is not guarded. Reach it through `enter`. */
  lanes: Lanes | null;
  /** Null until it has been copied. */
  tenant: Tenant | null;
  /** Null unless it may be rolled back. */
  history: History | null;

  /** Makes it an owner of the lanes' config and prompt. */
  begin(lanes: Lanes): void {
    this.lanes = lanes;
    Shared.retain(lanes.config);
    Shared.retain(lanes.prompt);
    this.aim(lanes);
  }

  /** Frees all that it holds. Its further tokens are only counted. */
  abandon(): void {
    if (this.history) this.history!.close();
    const lanes = this.enter();
    if (lanes) {
      lanes.slot.stream.discard(NEVER);
      Shared.drop(lanes.config);
      Shared.drop(lanes.prompt);
      if (this.tenant) this.tenant!.leave();
      else lanes.arena.close();
    }
    this.lanes = null;
    this.tenant = null;
    this.history = null;
    this.quickEnd = 0;
  }

  @inline enter(): Lanes | null {
    if (this.tenant) this.tenant!.moveIn();
    return this.lanes;
  }

  /** Runs the rules over a token that has been counted. Returns the lane that it went to. */
  write(entry: Entry): Slot | null {
    const lanes = this.enter();
    if (!lanes) return null;
    if (!entry.isLong) this.writeBytes(lanes, changetype<usize>(entry), entry.shortLength);
    else if (entry.leadsTo < 0 || this.takeMarker(lanes, entry.leadsTo)) {
      this.writeBytes(lanes, entry.address, entry.length);
    }
    return lanes.slot;
  }

  /** Counts a token and writes it, keeping what is needed to take it back. */
  record(id: u32, entry: Entry): Slot | null {
    const history = this.history;
    const token = this.tokens;
    if (history && token === history.lapStart(token)) history.setCheckpoint(token, this.copy());
    if (history) history.note(token, id);
    return this.take(entry);
  }

  /** As `Slot.suspect`, for the lane that it is in. */
  suspect(tells: bool): i64 {
    const lanes = this.enter();
    if (!lanes) return -1;
    this.flush(lanes);
    const start = lanes.slot.suspect(tells);
    lanes.slot.stream.post(this.number, <f64>(this.tokens - 1));
    return start;
  }

  /** The bytes in the lane that it is in. */
  get bytes(): i64 {
    const lanes = this.enter();
    return lanes ? lanes.slot.length + (this.cursor - lanes.slot.cursor) : 0;
  }

  /** Becomes a clone of another. Its own history, if it has one, is still empty. */
  become(other: Sequence): void {
    this.tokens = other.tokens;
    if (!other.lanes) return;
    this.tenant = other.copy();
    this.begin(other.lanes!);
    if (this.history) this.history!.become(other.history!);
  }

  /** Refuses a rollback that it cannot make. */
  checkRollback(tokens: f64): void {
    const history = this.history;
    const most = <f64>(history ? this.tokens - history.floor : this.tokens);
    if (tokens >= 0 && tokens <= most && floor(tokens) === tokens) return;
    const message = "sequence # can go back by a whole number of tokens from 0 to #, not #";
    fail("BAD_CHUNK", message, this.number, most, tokens);
  }

  rollback(tokens: i64, vocabulary: Vocabulary): void {
    const history = this.history;
    const kept = this.tokens - tokens;
    if (!history || !tokens) this.tokens = kept;
    else if (kept >= history.storedFrom) {
      while (this.tokens > kept) {
        this.cursor -= vocabulary.entry(history.id(--this.tokens)).shortLength;
      }
    } else {
      const restored = history.checkpoint(kept)!.copy();
      this.tenant!.leave();
      this.tenant = restored;
      this.aim(this.enter()!);
      history.storedFrom = this.tokens = history.lapStart(kept);
      while (this.tokens < kept) {
        const slot = this.take(vocabulary.entry(history.id(this.tokens)));
        // The host has heard of these.
        if (slot) slot.stream.discard(NEVER);
      }
    }
  }

  /** Counts a token, and stores it if that is all that it needs. */
  @inline store(entry: Entry): bool {
    const length = <usize>entry.shortLength;
    const cursor = this.cursor;
    this.tokens++;
    if (length === ENTRY_BYTES) return false;
    if (cursor + length >= this.quickEnd) return false;
    v128.store(cursor, v128.load(changetype<usize>(entry)));
    this.cursor = cursor + length;
    return true;
  }

  private take(entry: Entry): Slot | null {
    return this.store(entry) ? null : this.write(entry);
  }

  /** Returns a copy of its arena, moved in. */
  private copy(): Tenant {
    const lanes = this.enter()!;
    this.flush(lanes);
    this.tenant = Tenant.of(lanes.arena, this.tenant);
    return this.tenant!.copy();
  }

  private takeMarker(lanes: Lanes, channel: i32): bool {
    this.flush(lanes);
    const isText = lanes.takeMarker(channel);
    this.aim(lanes);
    return isText;
  }

  private writeBytes(lanes: Lanes, address: usize, length: i32): void {
    for (const last = address + length; address < last; ) {
      const room = lanes.end - this.cursor;
      const count = min(last - address, room);
      if (room >= ENTRY_BYTES && count <= ENTRY_BYTES) v128.store(this.cursor, v128.load(address));
      else memory.copy(this.cursor, address, count);
      address += count;
      this.cursor += count;
      this.flush(lanes);
      if (count === room) this.aim(lanes);
    }
    this.plan(lanes);
  }

  /** Hands the rules what has been stored since they last ran. */
  private flush(lanes: Lanes): void {
    lanes.slot.advance(<i32>(this.cursor - lanes.slot.cursor));
    if (this.history) this.history!.storedFrom = this.tokens;
  }

  /** Points the cursor at the lane that it is in. */
  private aim(lanes: Lanes): void {
    this.cursor = lanes.slot.cursor;
    lanes.end = this.cursor + lanes.slot.room;
    this.plan(lanes);
  }

  @inline private plan(lanes: Lanes): void {
    this.quickEnd = min(this.cursor + lanes.slot.untilDue, lanes.end - ENTRY_BYTES);
  }
}
