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
import {
  CONTEXT_BYTES,
  cycleOf,
  isInCharacter,
  type RepeatedBytes,
  recycledIn,
  seam,
} from "./extent.js";

export interface Collapsed {
  kept: Buffer;
  /** Whether the last loop ran to the end, so that the text now ends at its first copy. */
  trimmed: boolean;
  /** It ends in a loop too short to stop, which was left, since nothing says that it was cut off. */
  doubtful: boolean;
}

/** With "more", the text goes on, and its last `CARRY_BYTES` will be given again with what follows. */
export type TextEnd = Ending | "more" | undefined;

const isCutOff = (textEnd: TextEnd): boolean =>
  textEnd !== undefined && textEnd !== "finished" && textEnd !== "more";

export const CARRY_BYTES = 1024 * 1024;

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
function endOfFirstCopy(
  bytes: Buffer,
  loop: StreamFinding,
  { start, period = 1 }: RepeatedBytes,
): number {
  let from = start;
  while (from > 0 && isInCharacter(bytes[from])) from--;
  const text = bytes.toString("utf8", from, start + period + REACH_BYTES);
  const inText = { ...loop, evidence: { ...loop.evidence, start: start - from, period } };
  return from + Buffer.byteLength(text.slice(0, cutPoint(text, inText as StreamFinding)));
}

/** A text that ends a few whole lines into a copy may be closing a block with them, so they stay. */
function endOfClosingLines(bytes: Buffer, { start, end, period = 1 }: RepeatedBytes): number {
  const extra = (end - start) % period;
  return extra > 0 && extra < period / 2 && bytes[start + extra] === LF
    ? start + period + extra
    : 0;
}

/** White space, or the half of a character at which a token limit fell. */
const isNothing = (rest: Buffer): boolean =>
  rest.length < REACH_BYTES && /^[\s\ufffd]*$/.test(rest.toString());

/** Bytes to take out. */
interface Cut {
  from: number;
  to: number;
}

function cutOf(bytes: Buffer, loop: StreamFinding, repeat: RepeatedBytes, textEnd: TextEnd): Cut {
  const { start, period } = repeat;
  let { end } = repeat;
  if (isNothing(bytes.subarray(end))) {
    if (textEnd !== "more") {
      const closing = isCutOff(textEnd) ? 0 : endOfClosingLines(bytes, repeat);
      return { from: Math.max(endOfFirstCopy(bytes, loop, repeat), closing), to: bytes.length };
    }
    // Enough of the loop is left for it to be found again, when its end is known.
    end -= CARRY_BYTES / 2;
  }
  // Taking out whole copies leaves no seam.
  if (period) return { from: start, to: end - period - ((end - start) % period) };
  const from = endOfFirstCopy(bytes, loop, repeat);
  return { from, to: seam(bytes, from, end) };
}

/** In order. New words are taken out only of a loop that has no repeats to lose, such as word salad. */
function cutsOf(bytes: Buffer, loop: StreamFinding, textEnd: TextEnd): Cut[] {
  const cutting = (repeats: RepeatedBytes[]) =>
    repeats
      .map((repeat) => cutOf(bytes, loop, repeat, textEnd))
      .filter(({ from, to }) => from < to)
      // A cut that runs to the end takes the white space after its loop, which may repeat too.
      .filter(({ from }, at, cuts) => from >= (cuts[at - 1]?.to ?? 0));
  const cycle = cycleOf(bytes, loop.evidence);
  const cuts = cutting(cycle ? [cycle] : recycledIn(bytes, loop.evidence));
  if (cycle || cuts.length > 0) return cuts;
  const { start, offset } = loop.evidence;
  const end = isCutOff(textEnd) ? offset : Math.max(offset - LAG_BYTES, (start + offset) >> 1);
  return cutting([{ start, end }]);
}

/** It writes over `text`. */
export function collapse(text: Buffer, options: Options, givenEnd: TextEnd): Collapsed {
  const settled: Buffer[] = [];
  let rest = text;
  let trimmed = false;
  const result = (doubtful = false): Collapsed => {
    const kept = settled.length === 0 ? rest : Buffer.concat([...settled, rest]);
    return { kept, trimmed, doubtful };
  };
  for (;;) {
    const textEnd = trimmed ? "finished" : givenEnd;
    const loop = firstLoop(rest, options, textEnd !== "finished" && textEnd !== "more");
    if (!loop) return result();
    // A text that has looped already gets no benefit of the doubt.
    if (loop.action !== "stop" && !textEnd && rest === text) return result(true);
    const { start, offset } = loop.evidence;
    // It will be given again, with what follows.
    if (textEnd === "more" && rest.length - start < CARRY_BYTES - CONTEXT_BYTES) return result();
    const cuts = cutsOf(rest, loop, textEnd);
    if (cuts.length === 0) {
      // A loop that is no longer than its one copy: the next guard starts after it.
      settled.push(rest.subarray(0, offset));
      rest = rest.subarray(offset);
    }
    const whole = rest;
    for (const { from, to } of cuts) {
      // The context moves up to meet what follows, so that a long text is not copied for each loop.
      const restFrom = whole.length - rest.length;
      const context = Math.min(from - restFrom, CONTEXT_BYTES);
      settled.push(whole.subarray(restFrom, from - context));
      whole.copyWithin(to - context, from - context, from);
      rest = whole.subarray(to - context);
    }
    trimmed ||= cuts.at(-1)?.to === whole.length;
  }
}
