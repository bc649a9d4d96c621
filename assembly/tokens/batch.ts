// Token ids, a batch at a time: a table of sequences, and the step that gives each its next id.

import { Config } from "../config/config";
import { Slot } from "../engine/slot";
import { blame, fail, outOfMemory } from "../host/errors";
import { Input } from "../host/input";
import { Arena, Block } from "../memory/arena";
import { Shared } from "../memory/shared";
import { keepEnds } from "../prompt/prompt";
import { History } from "./history";
import { Lanes } from "./lanes";
import { Sequence } from "./sequence";
import { ENTRY_BYTES, Entry, Vocabulary } from "./vocabulary";

const VECTOR_ROWS = 4;
const MOST_ROWS: u32 = 1 << 26;
const MOST_ROLLBACK_TOKENS: u32 = 4096;

/** A sequence's number is its place in the table, under a count of the times that was used. */
const PLACE_BITS = 20;
const PLACE_MASK: u32 = (1 << PLACE_BITS) - 1;
const NUMBER_MASK: u32 = (1 << 30) - 1;
/** Set in the number of a place that is free. Its `cursor` is then the next `firstFree`. */
const FREE: u32 = 1 << 31;

@unmanaged
export class Batch {
  arena: Arena;
  vocabulary: Vocabulary;
  maxRollbackTokens: u32;
  sequences: Block;
  places: u32;
  /** One more than the first free place; 0 if there is none. */
  firstFree: u32;
  /** A step's sequences, and then as many ids. */
  rows: Block;
  /** The sequences of an earlier step, all of them still open. */
  checked: Block;
  checkedRows: i32;
  /** The rows of the last step, and the first of them that a failure would leave untaken. */
  count: i32;
  nextRow: i32;

  // If memory runs out, these are still set at the next call, which clears up.
  /** The sequence that is being changed. */
  changing: Sequence | null;
  /** Whether that is a new one, which the host has yet to hear of. */
  isNew: bool;
  /** The prompt of a new one. */
  prompt: Input | null;

  static open(listed: Input, tokens: u32, maxRollbackTokens: u32): Batch {
    if (maxRollbackTokens > MOST_ROLLBACK_TOKENS) {
      const message = "maxRollbackTokens must be a whole number from 0 to #, not #";
      fail("BAD_OPTION", message, MOST_ROLLBACK_TOKENS, <i32>maxRollbackTokens);
    }
    const arena = Arena.open();
    const batch = arena.create<Batch>();
    batch.arena = arena;
    batch.maxRollbackTokens = maxRollbackTokens;
    batch.vocabulary = Vocabulary.open(arena, listed, tokens);
    batch.sequences = arena.createBlock<Block>();
    batch.rows = arena.createBlock<Block>();
    batch.checked = arena.createBlock<Block>();
    arena.keep();
    Shared.retain(listed);
    return batch;
  }

  close(): void {
    this.clearUp();
    for (let place: u32 = 0; place < this.places; place++) this.at(place).abandon();
    Shared.drop(this.vocabulary.listed);
    this.arena.close();
  }

  /** The sequence with a number that the host gave. */
  find(number: u32): Sequence {
    this.clearUp();
    if (!this.isOpen(number)) fail("BAD_CHUNK", "sequence # is not open", number);
    return this.at(number);
  }

  openSequence(config: Config, prompt: Input | null): u32 {
    this.clearUp();
    const sequence = this.takePlace();
    if (prompt && config.heedsPrompt) this.prompt = keepEnds(prompt);
    sequence.begin(Lanes.open(config, this.prompt));
    return this.finishNew(sequence);
  }

  clone(number: u32): u32 {
    const isGuarded = this.find(number).lanes !== null;
    const sequence = this.takePlace();
    if (!isGuarded) sequence.abandon();
    sequence.become(this.at(number));
    return this.finishNew(sequence);
  }

  rollback(number: u32, tokens: f64): void {
    const sequence = this.find(number);
    if (!this.maxRollbackTokens && tokens !== 0) {
      fail("BAD_OPTION", "a rollback needs the option maxRollbackTokens");
    }
    sequence.checkRollback(tokens);
    this.beginChange(sequence);
    sequence.rollback(<i64>tokens, this.vocabulary);
    this.endChange();
  }

  suspect(number: u32, tells: bool): i64 {
    const sequence = this.find(number);
    this.beginChange(sequence);
    const start = sequence.suspect(tells);
    this.endChange();
    return start;
  }

  release(sequence: Sequence): void {
    sequence.abandon();
    sequence.cursor = this.firstFree;
    this.firstFree = (sequence.number & PLACE_MASK) + 1;
    sequence.number = ((sequence.number + PLACE_MASK + 1) & NUMBER_MASK) | FREE;
    this.checkedRows = 0;
  }

  reserveRows(count: u32): usize {
    if (count > MOST_ROWS) outOfMemory();
    while (<u32>this.checked.size < count * sizeof<u32>()) this.checked.grow(2, 1);
    while (<u32>this.rows.size < 2 * count * sizeof<u32>()) this.rows.grow(2, 0);
    return this.rows.base;
  }

  @inline step(count: i32): void {
    this.clearUp();
    this.check(count);
    this.count = count;
    this.takeRows(0);
  }

  resume(): void {
    this.clearUp();
    this.takeRows(this.nextRow);
  }

  /** Refuses a step that has a sequence or an id that does not exist. */
  private check(count: i32): void {
    const numbers = this.rows.base;
    const ids = numbers + count * sizeof<u32>();
    const size = this.vocabulary.tokens;
    // An engine's rows seldom change from one step to the next.
    if (count === this.checkedRows && areKnown(numbers, this.checked.base, ids, count, size))
      return;
    if (<u32>count > <u32>this.rows.size / (2 * sizeof<u32>())) {
      fail("BAD_CHUNK", "call rows() first, for all # rows", count);
    }
    for (let row = 0; row < count; row++) {
      const number = load<u32>(numbers + row * sizeof<u32>());
      const id = load<u32>(ids + row * sizeof<u32>());
      if (!this.isOpen(number)) {
        fail("BAD_CHUNK", "row # has the sequence #, which is not open", row, number);
      }
      if (id >= size) {
        fail("BAD_CHUNK", "row # has the id #, and the vocabulary ends at #", row, id, size - 1);
      }
    }
    if (count >= VECTOR_ROWS) {
      memory.copy(this.checked.base, numbers, count * sizeof<u32>());
      this.checkedRows = count;
    }
  }

  private takeRows(from: i32): void {
    const count = this.count;
    if (this.maxRollbackTokens) for (let row = from; row < count; row++) this.takeRow(row);
    else {
      // With only one caller, `storeShort` would be inlined beside the call that it must not have.
      for (let row = this.storeShort(from); row < count; row = this.storeShort(row + 1)) {
        this.takeRow(row);
      }
    }
    this.nextRow = count;
  }

  private takeRow(row: i32): void {
    const sequence = this.at(load<u32>(this.rows.base + row * sizeof<u32>()));
    const id = load<u32>(this.rows.base + (this.count + row) * sizeof<u32>());
    const entry = this.vocabulary.entry(id);
    this.nextRow = row + 1;
    this.beginChange(sequence);
    const isCounted = !this.maxRollbackTokens;
    const slot: Slot | null = isCounted ? sequence.write(entry) : sequence.record(id, entry);
    if (slot && slot.stream.found) slot.stream.post(sequence.number, <f64>(sequence.tokens - 1));
    this.endChange();
  }

  /**
   * Counts and stores tokens, and returns the first row that it could only count. The loop has no
   * call in it, since one would spill its registers on every row.
   */
  private storeShort(from: i32): i32 {
    const rows = this.rows.base;
    const toId = <usize>this.count * sizeof<u32>();
    const table = this.sequences.base;
    const entries = this.vocabulary.base;
    const end = rows + toId;
    let at = rows + from * sizeof<u32>();
    for (; at < end; at += sizeof<u32>()) {
      const entry = changetype<Entry>(entries + <usize>load<u32>(at + toId) * ENTRY_BYTES);
      if (!sequenceIn(table, load<u32>(at)).store(entry)) break;
    }
    return <i32>((at - rows) / sizeof<u32>());
  }

  private takePlace(): Sequence {
    let place = this.firstFree - 1;
    if (this.firstFree) this.firstFree = <u32>this.at(place).cursor;
    else {
      if (this.places * offsetof<Sequence>() === this.sequences.size) this.sequences.grow(2, 1);
      place = this.places++;
      memory.fill(changetype<usize>(this.at(place)), 0, offsetof<Sequence>());
      this.at(place).number = place;
    }
    const sequence = this.at(place);
    sequence.number &= ~FREE;
    sequence.tokens = 0;
    this.changing = sequence;
    this.isNew = true;
    if (this.maxRollbackTokens) sequence.history = History.open(this.maxRollbackTokens);
    return sequence;
  }

  private finishNew(sequence: Sequence): u32 {
    Shared.drop(this.prompt);
    this.prompt = null;
    this.changing = null;
    this.isNew = false;
    return sequence.number;
  }

  @inline private beginChange(sequence: Sequence): void {
    this.changing = sequence;
    blame(sequence.number);
  }

  @inline private endChange(): void {
    this.changing = null;
    blame(-1);
  }

  /** Gives up a sequence that ran out of memory in the middle of a change. */
  @inline private clearUp(): void {
    if (this.changing) this.giveUp(this.changing!);
  }

  private giveUp(sequence: Sequence): void {
    if (this.isNew) this.release(sequence);
    else sequence.abandon();
    this.finishNew(sequence);
  }

  @inline private isOpen(number: u32): bool {
    return (number & (FREE | PLACE_MASK)) < this.places && this.at(number).number === number;
  }

  @inline private at(number: u32): Sequence {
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
