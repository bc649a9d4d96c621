/**
 * A guard stops reading once it is sure of a loop, and may know its start only roughly. These find
 * which bytes really repeat earlier ones.
 */

/**
 * Text that repeats earlier text, from `start` to `end`. With a `period` it is an exact cycle: each
 * byte after the first `period` is the byte `period` before it.
 */
export interface RepeatedBytes {
  start: number;
  end: number;
  period?: number;
}

/** How much of the text before a loop is read, to know what may be recycled. */
export const CONTEXT_BYTES = 32 * 1024;

/** A rule that reads a piece at a time may put a loop's start so much too early. */
const START_SLACK_BYTES = 256;

/** Most of a long loop is compared natively, so much at a time. */
const STRIDE_BYTES = 1024;

const repeatsFor = (bytes: Buffer, at: number, period: number, length: number): boolean =>
  at + length <= bytes.length &&
  bytes.compare(bytes, at - period, at - period + length, at, at + length) === 0;

/** The exact cycle that a loop is, if it is one. Any rule may be the first to stop such a loop. */
export function cycleOf(
  bytes: Buffer,
  loop: { start: number; offset: number },
): RepeatedBytes | undefined {
  const middle = (loop.start + loop.offset) >> 1;
  const before = bytes.lastIndexOf(bytes.subarray(middle, loop.offset), Math.max(0, middle - 1));
  const period = middle - before;
  if (before < 0 || period === 0) return undefined;
  let [start, end] = [before, loop.offset];
  while (start > 0 && bytes[start - 1] === bytes[start - 1 + period]) start--;
  while (repeatsFor(bytes, end, period, STRIDE_BYTES)) end += STRIDE_BYTES;
  while (end < bytes.length && bytes[end] === bytes[end - period]) end++;
  const isWhole = end - start >= 2 * period && start <= loop.start + START_SLACK_BYTES;
  return isWhole ? { start, end, period } : undefined;
}

const ZERO = 0x30;
const folded = (byte = 0): number => (byte >= ZERO && byte <= ZERO + 9 ? ZERO : byte);

/** Each byte shifts the hash by this much, so a hash of 32 bits stands for the last 8 bytes. */
const SHIFT_BITS = 4;

/** Less than this may be chance, or a phrase that the text needs. */
const LEAST_RECYCLED_BYTES = 256;

/**
 * For a loop that is no exact cycle: the parts of it in which every 8 bytes have come before, taking
 * all numbers for the same. What lies between them is new, as speech is between two runs of a stuck
 * caption. Past `offset`, the first new byte ends the loop.
 */
export function recycledIn(
  bytes: Uint8Array,
  loop: { start: number; offset: number },
): RepeatedBytes[] {
  const seen = new Set<number>();
  const repeats: RepeatedBytes[] = [];
  let { start } = loop;
  let hash = 0;
  for (let at = Math.max(0, start - CONTEXT_BYTES); at < bytes.length; at++) {
    const byte = folded(bytes[at]);
    if (byte === ZERO && folded(bytes[at - 1]) === ZERO) continue;
    hash = (hash << SHIFT_BITS) ^ byte;
    if (seen.has(hash)) continue;
    seen.add(hash);
    if (at - start >= LEAST_RECYCLED_BYTES) repeats.push({ start, end: at });
    if (at >= loop.offset) return repeats;
    start = Math.max(start, at + 1);
  }
  if (bytes.length - start >= LEAST_RECYCLED_BYTES) repeats.push({ start, end: bytes.length });
  return repeats;
}

const SEAM_REACH_BYTES = 512;
const SEAM_CONTEXT_BYTES = 8;

export const isInCharacter = (byte = 0): boolean => (byte & 0xc0) === 0x80;

/** The place at or shortly before `end` that looks most like `cut`. */
function placeLike(bytes: Uint8Array, cut: number, end: number): number {
  const next = bytes[cut] ?? 0;
  const likeness = (at: number) => {
    let alike = 0;
    const agrees = (back: number) => folded(bytes[at - back]) === folded(bytes[cut - back]);
    while (alike < SEAM_CONTEXT_BYTES && agrees(alike + 1)) alike++;
    // The same white space counts for most, since it keeps words and lines whole.
    return next <= 0x20 && bytes[at] === next ? alike + SEAM_CONTEXT_BYTES + 1 : alike;
  };
  let best = { at: cut, likeness: -1 };
  for (let at = end; at > Math.max(cut, end - SEAM_REACH_BYTES); at--) {
    if (!isInCharacter(bytes[at]) && likeness(at) > best.likeness)
      best = { at, likeness: likeness(at) };
  }
  return best.at;
}

/**
 * Where to take up the text again, so that a sentence, a list or a file of captions keeps its form.
 * That is one turn of the loop before its end, since the numbers that open the last turn may belong
 * to what follows, as a caption's times do.
 */
export const seam = (bytes: Uint8Array, cut: number, end: number): number =>
  placeLike(bytes, cut, placeLike(bytes, cut, end) - 1);
