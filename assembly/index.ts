// The kernel's exports. Only numbers cross the boundary: JavaScript writes bytes where it is told
// to, and knows the layout of nothing.

import { Batch } from "./engine/batch";
import { NEVER } from "./engine/offsets";
import { Slot } from "./engine/slot";
import { watchRules } from "./rules/index";

/** Apart from `open`, so that the caller can close a slot that failed to open. */
export function reserve(): Slot {
  return Slot.reserve();
}

export function open(slot: Slot, hasPrompt: bool): void {
  slot.open(hasPrompt);
  watchRules(slot);
}

export function close(slot: Slot): void {
  slot.stream.arena.close();
}

export function cursor(slot: Slot): usize {
  return slot.cursor;
}

export function room(slot: Slot): i32 {
  return slot.room;
}

/** Runs the rules over `written` more bytes, and returns how many must come before the next call. */
export function advance(slot: Slot, written: i32): i32 {
  slot.advance(written);
  return slot.untilDue;
}

export function isWarning(slot: Slot, start: f64): bool {
  return slot.stream.isWarning(<i64>start);
}

/** Where a loop began that the text may be in, or -1. With `tells`, it is reported as a warning. */
export function suspect(slot: Slot, tells: bool): f64 {
  const start = slot.suspect(tells);
  return start === NEVER ? -1 : <f64>start;
}

export function reserveBatch(): Batch {
  return Batch.reserve();
}

/** Returns where to write the vocabulary: `size` lengths of 32 bits, and then `bytes` bytes. */
export function openBatch(batch: Batch, size: i32, bytes: i32): usize {
  return batch.open(size, bytes);
}

export function indexVocabulary(batch: Batch): void {
  batch.index();
}

export function closeBatch(batch: Batch): void {
  batch.arena.close();
}

export function openSequence(batch: Batch): u32 {
  return batch.openSequence();
}

export function moveSequence(batch: Batch, sequence: u32, slot: Slot | null): void {
  batch.moveSequence(sequence, slot);
}

export function releaseSequence(batch: Batch, sequence: u32): void {
  batch.releaseSequence(sequence);
}

export function countTokens(batch: Batch, sequence: u32): f64 {
  return <f64>batch.tokens(sequence);
}

/** Returns where to write a step of up to `count` rows: the sequences, and then the ids. */
export function reserveRows(batch: Batch, count: i32): usize {
  return batch.reserveRows(count);
}

/** Returns the row that it paused after, `count` when done, or ~row for one that it refuses. */
export function step(batch: Batch, from: i32, count: i32): i32 {
  const refused = from ? count : batch.check(count);
  return refused < count ? ~refused : batch.step(from, count);
}

/** The row that `step` paused after, or ran out of memory at. */
export function lastRow(batch: Batch): i32 {
  return batch.row;
}

export function spellMarker(batch: Batch, sequence: u32, id: u32): void {
  batch.spell(sequence, id);
}
