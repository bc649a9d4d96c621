// Token ids, a batch at a time. Each id's bytes lie ready in a 16-byte entry, so the usual row costs
// one vector load and one vector store into the sequence's ring. JavaScript is called back to only
// for what is rare: the loop pauses after a row that made a finding, or that holds a marker.

import { Arena, Block } from "../memory/arena";
import { Slot } from "./slot";

const ENTRY_BYTES: usize = 16;
const VECTOR_ROWS = 4;
/** Rows keep pace, so their rings would all double in one step. An engine can spare the memory. */
const RING_BYTES = 128 * 1024;

/** A short token's bytes overlay all but `shortLength`. */
@unmanaged
class Entry {
  address: usize;
  length: i32;
  isMarker: i32;
  unused: u16;
  spare: u8;
  /** ENTRY_BYTES for a long token or a marker, whose fields above then hold. */
  shortLength: u8;

  @inline get isLong(): bool {
    return <usize>this.shortLength === ENTRY_BYTES;
  }
}

/** A sequence's number is its place in the table, under a count of the times that was used. */
const PLACE_BITS = 20;
const PLACE_MASK: u32 = (1 << PLACE_BITS) - 1;
const NUMBER_MASK: u32 = (1 << 30) - 1;
/** Set in the number of a place that is free. */
const FREE: u32 = 1 << 31;

@unmanaged
class Sequence {
  /** Where its next byte goes. A short token that ends before `quickEnd` needs only to be stored. */
  cursor: usize;
  quickEnd: usize;
  tokens: i64;
  number: u32;
  /** The place that it is in; null if it is not guarded. */
  slot: Slot | null;
  /** The end of the room in that place's ring. */
  end: usize;
  nextFree: u32;

  attach(slot: Slot | null): void {
    this.slot = slot;
    this.quickEnd = 0;
    if (!slot) return;
    this.cursor = slot.cursor;
    this.end = this.cursor + slot.room;
    this.plan(slot);
  }

  /** Hands the rules what has been stored since they last ran. */
  @inline flush(slot: Slot): void {
    slot.advance(<i32>(this.cursor - slot.cursor));
  }

  write(slot: Slot, address: usize, length: i32): void {
    for (const last = address + length; address < last; ) {
      const count = min(last - address, this.end - this.cursor);
      if (this.end - this.cursor >= ENTRY_BYTES && count <= ENTRY_BYTES) {
        v128.store(this.cursor, v128.load(address));
      } else memory.copy(this.cursor, address, count);
      address += count;
      this.cursor += count;
      this.flush(slot);
      if (this.cursor === this.end) this.attach(slot);
    }
    this.plan(slot);
  }

  @inline private plan(slot: Slot): void {
    this.quickEnd = min(this.cursor + slot.untilDue, this.end - ENTRY_BYTES);
  }
}

@unmanaged
export class Batch {
  arena: Arena;
  /** Each token's length, and then all their bytes, as JavaScript wrote them. */
  vocabulary: Block;
  entries: Block;
  size: u32;
  sequences: Block;
  places: u32;
  /** One more than the first free place; 0 if there is none. */
  firstFree: u32;
  /** A step's sequences, and then as many ids. */
  rows: Block;
  /** The sequences of an earlier step, all of them still open. */
  checked: Block;
  checkedRows: i32;
  /** The row that the rules last ran for. */
  row: i32;

  /** An empty batch, which can be closed even if `open` fails. */
  static reserve(): Batch {
    const arena = Arena.open();
    const batch = arena.create<Batch>();
    batch.arena = arena;
    return batch;
  }

  open(size: i32, bytes: i32): usize {
    this.size = size;
    this.vocabulary = this.arena.createBlock<Block>(size * sizeof<i32>() + bytes);
    this.entries = this.arena.createBlock<Block>(size * <i32>ENTRY_BYTES);
    this.sequences = this.arena.createBlock<Block>();
    this.rows = this.arena.createBlock<Block>();
    this.checked = this.arena.createBlock<Block>();
    return this.vocabulary.base;
  }

  /** Call it once the vocabulary has been written. A marker's length is written as ~length. */
  index(): void {
    const lengths = this.vocabulary.base;
    let address = lengths + this.size * sizeof<i32>();
    for (let id: u32 = 0; id < this.size; id++) {
      const written = load<i32>(lengths + id * sizeof<i32>());
      const length = written < 0 ? ~written : written;
      const entry = this.entry(id);
      if (<u32>written < <u32>ENTRY_BYTES) {
        memory.copy(changetype<usize>(entry), address, length);
        entry.shortLength = <u8>length;
      } else {
        entry.address = address;
        entry.length = length;
        entry.isMarker = i32(written < 0);
        entry.shortLength = <u8>ENTRY_BYTES;
      }
      address += length;
    }
  }

  reserveRows(count: i32): usize {
    while (this.rows.size < 2 * count * sizeof<u32>()) this.rows.grow(2, 0);
    while (this.checked.size < count * sizeof<u32>()) this.checked.grow(2, 1);
    return this.rows.base;
  }

  openSequence(): u32 {
    let place = this.firstFree - 1;
    if (this.firstFree) this.firstFree = this.sequence(place).nextFree;
    else {
      if (this.places * offsetof<Sequence>() === this.sequences.size) this.sequences.grow(2, 1);
      place = this.places++;
      this.sequence(place).number = place;
    }
    const sequence = this.sequence(place);
    sequence.number &= ~FREE;
    sequence.tokens = 0;
    sequence.attach(null);
    return sequence.number;
  }

  releaseSequence(number: u32): void {
    const sequence = this.sequence(number);
    sequence.number = ((number + PLACE_MASK + 1) & NUMBER_MASK) | FREE;
    this.checkedRows = 0;
    sequence.nextFree = this.firstFree;
    this.firstFree = (number & PLACE_MASK) + 1;
  }

  /** Sends a sequence's further bytes to another slot, or with null to none. */
  moveSequence(number: u32, slot: Slot | null): void {
    const sequence = this.sequence(number);
    const left = sequence.slot;
    if (left && slot) sequence.flush(left);
    if (slot && !slot.length) slot.ring.reserve(RING_BYTES);
    sequence.attach(slot);
  }

  tokens(number: u32): i64 {
    return this.sequence(number).tokens;
  }

  /** The first of `count` rows whose sequence or id does not exist; else `count`. */
  check(count: i32): i32 {
    const numbers = this.rows.base;
    const ids = numbers + count * sizeof<u32>();
    // An engine's rows seldom change from one step to the next.
    if (count === this.checkedRows && areKnown(numbers, this.checked.base, ids, count, this.size)) {
      return count;
    }
    for (let row = 0; row < count; row++) {
      const number = load<u32>(numbers + row * sizeof<u32>());
      const isOpen = (number & (FREE | PLACE_MASK)) < this.places;
      if (!isOpen || this.sequence(number).number !== number) return row;
      if (load<u32>(ids + row * sizeof<u32>()) >= this.size) return row;
    }
    if (count >= VECTOR_ROWS) {
      memory.copy(this.checked.base, numbers, count * sizeof<u32>());
      this.checkedRows = count;
    }
    return count;
  }

  /** Takes the rows from `from` on. Returns the row that it paused after, or else `count`. */
  step(from: i32, count: i32): i32 {
    const numbers = this.rows.base;
    const ids = numbers + count * sizeof<u32>();
    for (
      let row = this.storeShort(from, count);
      row < count;
      row = this.storeShort(row + 1, count)
    ) {
      const sequence = this.sequence(load<u32>(numbers + row * sizeof<u32>()));
      const entry = this.entry(load<u32>(ids + row * sizeof<u32>()));
      this.row = row;
      if ((entry.isLong && entry.isMarker) || write(sequence, entry)) return row;
    }
    return count;
  }

  /**
   * Counts and stores tokens, and returns the first row that it could only count. The loop has no
   * call in it, since one would spill its registers on every row.
   */
  private storeShort(from: i32, count: i32): i32 {
    const rows = this.rows.base;
    const toId = <usize>count * sizeof<u32>();
    const table = this.sequences.base;
    const entries = this.entries.base;
    const end = rows + toId;
    let at = rows + from * sizeof<u32>();
    for (; at < end; at += sizeof<u32>()) {
      const sequence = sequenceIn(table, load<u32>(at));
      const entry = changetype<Entry>(entries + <usize>load<u32>(at + toId) * ENTRY_BYTES);
      const length = <usize>entry.shortLength;
      const cursor = sequence.cursor;
      sequence.tokens++;
      if (length === ENTRY_BYTES) break;
      if (cursor + length >= sequence.quickEnd) break;
      v128.store(cursor, v128.load(changetype<usize>(entry)));
      sequence.cursor = cursor + length;
    }
    return <i32>((at - rows) / sizeof<u32>());
  }

  /** Writes a marker's bytes, as if it were any other token. */
  spell(number: u32, id: u32): void {
    write(this.sequence(number), this.entry(id));
  }

  @inline private entry(id: u32): Entry {
    return changetype<Entry>(this.entries.base + <usize>id * ENTRY_BYTES);
  }

  @inline private sequence(number: u32): Sequence {
    return sequenceIn(this.sequences.base, number);
  }
}

/** Whether the sequences are those that were checked, and the ids are below `size`. */
function areKnown(numbers: usize, checked: usize, ids: usize, count: i32, size: u32): bool {
  let differences = i32x4.splat(0);
  let highest = i32x4.splat(0);
  for (let row = 0; row < count; row += VECTOR_ROWS) {
    // The last vector overlaps the one before.
    const at = min(row, count - VECTOR_ROWS) * sizeof<u32>();
    differences = v128.or(differences, v128.xor(v128.load(numbers + at), v128.load(checked + at)));
    highest = i32x4.max_u(highest, v128.load(ids + at));
  }
  return !v128.any_true(v128.or(differences, i32x4.ge_u(highest, i32x4.splat(size))));
}

function sequenceIn(table: usize, number: u32): Sequence {
  return changetype<Sequence>(table + (number & PLACE_MASK) * offsetof<Sequence>());
}

/** Runs the rules over a token, and tells whether they found anything. */
function write(sequence: Sequence, entry: Entry): bool {
  const slot = sequence.slot;
  if (!slot) return false;
  const findings = slot.stream.findings;
  if (entry.isLong) sequence.write(slot, entry.address, entry.length);
  else sequence.write(slot, changetype<usize>(entry), entry.shortLength);
  return slot.stream.findings !== findings;
}
