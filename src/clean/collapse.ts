/**
 * Collapses each loop in a text to one copy, and keeps what follows it. After each cut a new guard
 * reads the text as it now stands, so nothing is taken out but where a guard has found a loop.
 */
import type { Options } from "../core/options.js";
import type { StreamFinding } from "../core/verdict.js";
import { createStreamGuard } from "../stream/guard.js";
import { cutPoint } from "../stream/trim.js";
import { LF } from "../transcripts/bytes.js";
import type { Ending } from "../transcripts/ending.js";
import { type ByteCycle, cycleOf, endOfRecycling, isInCharacter, seam } from "./extent.js";

export interface Collapsed {
  kept: Buffer;
  /** Whether the last loop ran to the end, so that the text now ends at its first copy. */
  trimmed: boolean;
  /** It ends in a loop too short to stop, which was left, since nothing says that it was cut off. */
  doubtful: boolean;
}

/** With "more", the text goes on, and its last `CARRY_BYTES` will be given again with what follows. */
export type TextEnd = Ending | "more" | undefined;

export const CARRY_BYTES = 1024 * 1024;

/** How much of the text before a cut the next guard reads, to know what may be recycled. */
const CONTEXT_BYTES = 32 * 1024;
/** A rule may still be taking text for a loop so far past its end, where a short answer may be. */
const LAG_BYTES = 256;
const PUSH_BYTES = 64 * 1024;
/** More than `cutPoint` looks ahead, and than the white space that a text ends with. */
const REACH_BYTES = 2048;

/** The first stop, or else with `askEnd` the warning that the text ends in a loop. */
function firstLoop(bytes: Buffer, options: Options, askEnd: boolean): StreamFinding | undefined {
  const guard = createStreamGuard(options);
  try {
    for (let at = 0; at < bytes.length; at += PUSH_BYTES) {
      const verdict = guard.push(bytes.subarray(at, at + PUSH_BYTES));
      if (verdict.action === "stop") return verdict;
    }
    const verdict = askEnd ? guard.cutOff() : undefined;
    return verdict?.action === "continue" ? undefined : verdict;
  } finally {
    guard.close();
  }
}

/** Where `trimLoop` would cut, in bytes. */
function endOfFirstCopy(bytes: Buffer, loop: StreamFinding, cycle: ByteCycle | undefined): number {
  const { start, period = 1 } = cycle ?? { start: loop.evidence.start };
  let from = start;
  while (from > 0 && isInCharacter(bytes[from])) from--;
  const text = bytes.toString("utf8", from, start + period + REACH_BYTES);
  const inText = { ...loop, evidence: { ...loop.evidence, start: start - from, period } };
  return from + Buffer.byteLength(text.slice(0, cutPoint(text, inText as StreamFinding)));
}

/** A text that ends a few whole lines into a copy may be closing a block with them, so they stay. */
function endOfClosingLines(bytes: Buffer, { start, end, period }: ByteCycle): number {
  const extra = (end - start) % period;
  return extra < period / 2 && bytes[start + extra] === LF ? start + period + extra : 0;
}

/** White space, or the half of a character at which a token limit fell. */
const isNothing = (rest: Buffer): boolean =>
  rest.length < REACH_BYTES && /^[\s\ufffd]*$/.test(rest.toString());

/** The bytes to take out of a loop that text follows from `end`. */
function stretchOf(bytes: Buffer, loop: StreamFinding, cycle: ByteCycle | undefined, end: number) {
  if (cycle) {
    // Taking out whole copies leaves no seam.
    const { start, period } = cycle;
    return { from: start, to: Math.max(start, end - period - ((end - start) % period)) };
  }
  const from = endOfFirstCopy(bytes, loop, cycle);
  return { from, to: seam(bytes, from, end) };
}

/** It writes over `text`. */
export function collapse(text: Buffer, options: Options, textEnd: TextEnd): Collapsed {
  const settled: Buffer[] = [];
  let rest = text;
  const isCutOff = textEnd !== undefined && textEnd !== "finished" && textEnd !== "more";
  const result = (last: Buffer, { trimmed = false, doubtful = false } = {}): Collapsed => {
    const kept = settled.length === 0 ? last : Buffer.concat([...settled, last]);
    return { kept, trimmed, doubtful };
  };
  for (;;) {
    const loop = firstLoop(rest, options, textEnd !== "finished" && textEnd !== "more");
    if (!loop) return result(rest);
    // A text that has looped already gets no benefit of the doubt.
    if (loop.action !== "stop" && !textEnd && rest === text)
      return result(rest, { doubtful: true });
    const { start, offset } = loop.evidence;
    const cycle = cycleOf(rest, loop.evidence);
    const sureUpTo = isCutOff ? offset : Math.max(offset - LAG_BYTES, (start + offset) >> 1);
    let end = cycle?.end ?? endOfRecycling(rest, start, sureUpTo);
    if (isNothing(rest.subarray(end))) {
      const closing = cycle && !isCutOff ? endOfClosingLines(rest, cycle) : 0;
      const cut = Math.max(endOfFirstCopy(rest, loop, cycle), closing);
      if (textEnd !== "more") return result(rest.subarray(0, cut), { trimmed: cut < rest.length });
      // Enough of the loop is left for it to be found again, when its end is known.
      if (rest.length - start < CARRY_BYTES - CONTEXT_BYTES) return result(rest);
      end -= CARRY_BYTES / 2;
    }
    const { from, to } = stretchOf(rest, loop, cycle, end);
    if (to === from) {
      // A loop that is no longer than its one copy: the next guard starts after it.
      settled.push(rest.subarray(0, offset));
      rest = rest.subarray(offset);
      continue;
    }
    // The context moves up to meet what follows, so that a long text is not copied for each loop.
    const context = Math.min(from, CONTEXT_BYTES);
    settled.push(rest.subarray(0, from - context));
    rest.copyWithin(to - context, from - context, from);
    rest = rest.subarray(to - context);
  }
}
