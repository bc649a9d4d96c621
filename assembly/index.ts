// The kernel's exports. Only numbers cross the boundary: JavaScript writes bytes where it is told
// to, and knows the layout of nothing.

import { DriftRule } from "./drift";
import { create } from "./heap";
import { LinesRule } from "./lines";
import { NEVER, toOffset } from "./offsets";
import { PeriodRule } from "./period";
import { Ring } from "./ring";
import { Slot } from "./slot";

/** An empty slot. Apart from `open`, so that the caller can close one that failed to open. */
export function reserve(): Slot {
  return create<Slot>();
}

export function open(slot: Slot): void {
  slot.overBudget = NEVER;
  slot.ring = create<Ring>();
  slot.ring.open();
}

export function close(slot: Slot): void {
  slot.close();
}

export function watchPeriod(
  slot: Slot,
  warnCopies: f64,
  stopCopies: f64,
  shortSpan: f64,
  textSpan: f64,
  notationSpan: f64,
  dataSpan: f64,
  dataCopies: f64,
  maxPeriod: i32,
): void {
  const rule = create<PeriodRule>();
  slot.period = rule;
  rule.warnCopies = warnCopies;
  rule.stopCopies = stopCopies;
  rule.shortSpan = shortSpan;
  rule.textSpan = textSpan;
  rule.notationSpan = notationSpan;
  rule.dataSpan = dataSpan;
  rule.dataCopies = dataCopies;
  rule.open(slot.ring, maxPeriod);
}

export function watchDrift(
  slot: Slot,
  prose: f64,
  notation: f64,
  data: f64,
  templateProse: f64,
  templateNotation: f64,
  templateData: f64,
): void {
  const rule = create<DriftRule>();
  slot.drift = rule;
  rule.open();
  rule.wording.setLimits(prose, notation, data);
  rule.template.setLimits(templateProse, templateNotation, templateData);
}

export function watchLines(slot: Slot, percent: f64, minLineBytes: f64, minRecurring: f64): void {
  const rule = create<LinesRule>();
  slot.lines = rule;
  rule.warnPercent = percent;
  rule.minLineBytes = minLineBytes;
  rule.minRecurring = minRecurring;
  rule.open();
}

export function watchBudget(slot: Slot, maxBytes: f64): void {
  slot.overBudget = toOffset(maxBytes + 1);
}

/** Runs the rules over `written` more bytes, and returns the address for the next. */
export function advance(slot: Slot, written: i32): usize {
  slot.advance(slot.length + written);
  return slot.ring.at(slot.length);
}

/** How many bytes may be written at that address. */
export function room(slot: Slot): i32 {
  return slot.ring.room(slot.length);
}

/** How many of those must be written before `advance` has anything to do. */
export function untilDue(slot: Slot): i32 {
  return <i32>min<i64>(slot.wake - slot.length, room(slot));
}

export function isWarning(slot: Slot, start: f64): bool {
  return slot.isWarning(<i64>start);
}

const MAX_EXCERPT_BYTES = 128;
const excerpt = memory.data(MAX_EXCERPT_BYTES, 16);

/** Copies a few bytes out of the ring, where they may be in two pieces, and returns their address. */
export function copyOut(slot: Slot, start: f64, length: i32): usize {
  for (let i = 0; i < min(length, MAX_EXCERPT_BYTES); i += 16) {
    v128.store(excerpt + i, v128.load(slot.ring.at(<i64>start + i)));
  }
  return excerpt;
}
