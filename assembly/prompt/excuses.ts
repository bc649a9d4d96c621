// How long the prompt lets a repetition go on. It excuses only what it holds:
//
//   any text   as often as the prompt holds it, or as often as a number says that stands beside it;
//   records    up to the largest number that the prompt names, or the count of its own rows.
//
// No word is understood, so this works in any language, and it often guesses wrong: "issue 4711" is
// a number too. So every allowance has a cap, and a number too large to write out is no count.

import { TILE_BYTES } from "../engine/offsets";
import { Input } from "../host/input";
import { Arena } from "../memory/arena";
import { Ring } from "../memory/ring";
import { cycleSince } from "../period/cycle";
import { Latches } from "../period/latch";
import { blockBytes } from "../period/spans";
import { ZERO } from "../text/ascii";
import { takeCensus } from "../text/census";
import { GRAM_BYTES, Matches, SAMPLE_BYTES } from "./matches";
import { largestNumber, placeIn } from "./numerals";
import { countRows } from "./prompt";

declare const roomPercent: f64;
declare const itemBytes: i32;
declare const quotedBytes: f64;
declare const mostCopiedBytes: f64;
declare const mostBytes: f64;

const ROOM = roomPercent / 100;
/** A quotation is two thirds of what repeats, or this much of it if its length is unknown. */
const QUOTATION_BYTES = 32;
/** A number stands beside a quotation if no more than this lies between them. */
const BESIDE_BYTES = 96;
/** People ask at the start of a message or at its end, and copies that they ask for come as soon. */
const ASKING_BYTES = 8192;

/** A repetition is read again twice in each doubling, and at least this often. */
const REREAD_BYTES = 4096;
/** One for each rule that may be asking about the same text. */
const ANSWERS = 4;

@unmanaged
class Question {
  start: i64;
  end: i64;
  unitBytes: i32;
  isVerbatim: i32;
  // The answer: the bytes that the prompt accounts for, and the most that may be made of them.
  bytes: f64;
  cap: f64;
  isHeld: bool;
}

const QUESTION_BYTES = (<i32>offsetof<Question>() + 7) & ~7;

/** A stream's prompt, with its latest answers: a suspected loop is asked about every few bytes. */
@unmanaged
export class Excuses {
  /** Null while the host holds it back. */
  prompt: Input | null;
  /** Whether a rule asked in that time. */
  wasAskedEarly: bool;
  /** Set while a loop is only being named. That cuts nothing, so no room is added. */
  isHindsight: bool;
  questions: usize;
  asked: u32;

  static open(arena: Arena, prompt: Input | null): Excuses {
    const excuses = arena.create<Excuses>();
    excuses.prompt = prompt;
    excuses.questions = arena.take(ANSWERS * QUESTION_BYTES);
    return excuses;
  }

  /** See `Rule.askedBytes`. The answer depends on its arguments alone, whenever it was worked out. */
  allowedBytes(
    ring: Ring,
    scratch: Latches,
    start: i64,
    now: i64,
    unitBytes: i32,
    isVerbatim: bool,
  ): f64 {
    if (!this.prompt) {
      this.wasAskedEarly = true;
      return Infinity;
    }
    if (now <= start) return 0;
    const step = min<i64>(REREAD_BYTES, 1 << max(0, 62 - clz(now - start)));
    const end = start + ((now - start) & -step);
    for (let i = 0; i < ANSWERS; i++) {
      const old = this.question(i);
      const isSameText = old.start === start && old.end === end;
      if (isSameText && old.unitBytes === unitBytes && old.isVerbatim === i32(isVerbatim)) {
        return this.allowance(old);
      }
    }
    const question = this.question(this.asked++ % ANSWERS);
    question.start = start;
    question.end = end;
    question.unitBytes = unitBytes;
    question.isVerbatim = i32(isVerbatim);
    answer(question, this.prompt!, ring, scratch);
    return this.allowance(question);
  }

  private allowance(question: Question): f64 {
    if (this.isHindsight) return min(question.bytes, question.cap);
    // A passage that is quoted may have its count in words, which are not read.
    const least = question.isHeld ? quotedBytes : 0;
    return min(max(ceil(question.bytes * ROOM), least), question.cap);
  }

  private question(index: u32): Question {
    return changetype<Question>(this.questions + index * QUESTION_BYTES);
  }
}

function answer(question: Question, prompt: Input, ring: Ring, scratch: Latches): void {
  const end = question.end;
  const from = max(question.start, end - SAMPLE_BYTES);
  let unit = question.unitBytes;
  if (!unit) {
    // A short cycle may be only a part of an item, as a row's zeros are.
    const cycle = cycleSince(ring, scratch, from, end, ring.maxSize >> 1);
    if (cycle && (question.isVerbatim || cycle.period > TILE_BYTES)) unit = cycle.period;
  }
  const item = unit || itemBytes;
  const compared = min(unit, SAMPLE_BYTES);
  const isCopied =
    unit > 0 && unit + compared <= end && ring.matchBefore(end, unit, compared) === compared;
  const cap = isCopied ? mostCopiedBytes : mostBytes;
  const sample = takeCensus(ring, end, <i32>(end - from));
  const parts = (sample.letters ? 0 : countCopies(ring, from, end)) || countParts(ring, from, end);
  // Nobody asks for so much white space by number, and it is a common loop.
  const isVisible = sample.letters + sample.digits + sample.signs > 0;
  const mostItems = cap / (isCopied ? unit : (<f64>(end - from) * ROOM) / max(1, parts));

  let heldBytes: f64 = 0;
  let items: f64 = 0;
  // The sample may hold the end of one copy and the start of the next.
  const quotation = unit ? max(1, (2 * min(unit, SAMPLE_BYTES / 2)) / 3) : QUOTATION_BYTES;
  const matches = Matches.of(prompt, ring, from, end, quotation);
  let searchedTo = prompt.start;
  while (matches.next()) {
    const bytes = <i32>(matches.end - matches.start);
    if (bytes >= GRAM_BYTES) heldBytes += max(bytes, item);
    // The sample may be only a part of what is quoted.
    const beside = <usize>(BESIDE_BYTES + max(0, item - bytes));
    const before = max(searchedTo, matches.start - min(beside, matches.start));
    items = max(items, largestNumber(min(before, matches.start), matches.start, mostItems));
    const after = max(searchedTo, matches.end);
    searchedTo = min(prompt.end, matches.end + beside);
    items = max(items, largestNumber(min(after, searchedTo), searchedTo, mostItems));
  }
  const isQuoted = searchedTo > prompt.start;
  const isCountable = parts > 0 && !(isCopied && question.start > ASKING_BYTES);
  if (!question.isVerbatim && (isQuoted || isCountable)) {
    items = max(items, namedItems(prompt, mostItems));
  }
  question.bytes = max(heldBytes, isVisible ? items * item : 0);
  question.cap = cap;
  question.isHeld = heldBytes > 0;
}

/** A request may count dashes or emoji: the copies of a short block, if the text is only those. */
function countCopies(ring: Ring, from: i64, to: i64): i32 {
  const bytes = <i32>(to - from);
  for (let period = 1; period < min(blockBytes, bytes); period++) {
    if (ring.matchBefore(to, period, bytes - period) === bytes - period) return bytes / period;
  }
  return 0;
}

/** What else it may count: numbers, lines, strings, tags or cells. */
function countParts(ring: Ring, from: i64, to: i64): i32 {
  let parts = 0;
  let wasDigit = false;
  for (let offset = from; offset < to; offset++) {
    const isDigit = <u32>(ring.byte(offset) - ZERO) < 10;
    parts += i32(isDigit ? !wasDigit : placeIn('\n\\"<|', ring.byte(offset)) >= 0);
    wasDigit = isDigit;
  }
  return parts;
}

function namedItems(prompt: Input, most: f64): f64 {
  const ends = min(prompt.length, ASKING_BYTES);
  const first = largestNumber(prompt.start, prompt.start + ends, most);
  const last = prompt.length > ends ? largestNumber(prompt.end - ends, prompt.end, most) : 0;
  return max(max(first, last), <f64>countRows(prompt));
}
