// Whether the numbers in a text that repeats its wording say anything. Numbers with the same eight
// bytes before them, digits aside, are taken as a column, and each is compared with those above it.

import { Ring } from "../memory/ring";
import { ZERO } from "./ascii";
import { within } from "./characters";
import { NumberReader } from "./numbers";

declare const leastIndex: u32;
declare const indexNumbers: i32;

const WINDOW_BYTES = 2048;
const MAX_CELLS = 192;

/** Counts of the numbers in the later half of the window that have a column. */
@unmanaged
export class Columns {
  /** One more or one less than a number shortly before. */
  indexes: i32;
  /** Others that differ from the one above. */
  changes: i32;
  /** Of both, those that their column has not had. */
  fresh: i32;
  /** Whether any number at all has more than one digit. */
  hasLongNumber: bool;
}

const result = changetype<Columns>(memory.data(offsetof<Columns>(), 16));
const reader = changetype<NumberReader>(memory.data(offsetof<NumberReader>(), 16));
const leads = memory.data(MAX_CELLS * sizeof<u64>(), 16);
const values = memory.data(MAX_CELLS * sizeof<u32>(), 16);

function leadOf(ring: Ring, start: i64): u64 {
  const bytes = v128.load(ring.at(start - 8));
  return i64x2.extract_lane(v128.andnot(bytes, within(bytes, ZERO, 10)), 0);
}

function valueAt(cell: i32): u32 {
  return load<u32>(values + cell * sizeof<u32>());
}

function leadAt(cell: i32): u64 {
  return load<u64>(leads + cell * sizeof<u64>());
}

function isIndex(cell: i32): bool {
  const value = valueAt(cell);
  if (value < leastIndex) return false;
  for (let earlier = max(0, cell - indexNumbers); earlier < cell; earlier++) {
    if (abs(<i32>(value - valueAt(earlier))) === 1) return true;
  }
  return false;
}

function compare(cell: i32): void {
  let above = cell - 1;
  while (above >= 0 && leadAt(above) !== leadAt(cell)) above--;
  if (above < 0 || valueAt(above) === valueAt(cell)) return;
  if (isIndex(cell)) result.indexes++;
  else result.changes++;
  while (above >= 0 && (leadAt(above) !== leadAt(cell) || valueAt(above) !== valueAt(cell)))
    above--;
  result.fresh += i32(above < 0);
}

/** Valid until the next call. */
export function readColumns(ring: Ring, now: i64): Columns {
  memory.fill(changetype<usize>(result), 0, offsetof<Columns>());
  reader.startAt(max<i64>(8, now - WINDOW_BYTES));
  let count = 0;
  for (; count < MAX_CELLS && reader.next(ring, now); count++) {
    store<u64>(leads + count * sizeof<u64>(), leadOf(ring, reader.start));
    store<u32>(values + count * sizeof<u32>(), reader.value);
    if (reader.end - reader.start > 1) result.hasLongNumber = true;
  }
  for (let cell = count >> 1; cell < count; cell++) compare(cell);
  return result;
}
