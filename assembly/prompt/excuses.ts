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
import { longestCycle } from "../period/cycle";
import { Latches } from "../period/latch";
import { Matches } from "./matches";
import { largestNumber } from "./numerals";
import { countRows } from "./prompt";

declare const roomPercent: f64;
declare const itemBytes: i32;
declare const quotedBytes: f64;
declare const mostCopiedBytes: f64;
declare const mostBytes: f64;

const SAMPLE_BYTES = 256;
/** A match is most of what repeats, within these bounds. */
const LEAST_MATCH_BYTES = 8;
const AMPLE_MATCH_BYTES = 64;
/** A number stands beside a quotation if no more than this lies between them. */
const BESIDE_BYTES = 160;
/** People ask at the start of a message or at its end, so only there does any number count. */
const ASKING_BYTES = 8192;
/** An item of unknown size is taken to be no smaller than this. */
const LEAST_ITEM_BYTES = 8;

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
  answer: f64;
}

/** A stream's prompt, with its latest answers: a suspected loop is asked about every few bytes. */
@unmanaged
export class Excuses {
  /** Null while the host holds it back. */
  prompt: Input | null;
  /** Whether a rule asked in that time. */
  wasAskedEarly: bool;
  questions: usize;
  asked: u32;

  static open(arena: Arena, prompt: Input | null): Excuses {
    const excuses = arena.create<Excuses>();
    excuses.prompt = prompt;
    excuses.questions = arena.take(ANSWERS * offsetof<Question>());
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
        return old.answer;
      }
    }
    const question = this.question(this.asked++ % ANSWERS);
    question.start = start;
    question.end = end;
    question.unitBytes = unitBytes;
    question.isVerbatim = i32(isVerbatim);
    question.answer = answer(question, this.prompt!, ring, scratch);
    return question.answer;
  }

  private question(index: u32): Question {
    return changetype<Question>(this.questions + index * offsetof<Question>());
  }
}

function answer(question: Question, prompt: Input, ring: Ring, scratch: Latches): f64 {
  const end = question.end;
  const from = max(question.start, end - SAMPLE_BYTES);
  let unit = question.unitBytes;
  if (!unit) {
    // A short cycle may be only a part of an item, as a row's zeros are.
    const cycle = longestCycle(ring, scratch, end);
    if (cycle && (question.isVerbatim || cycle.period > TILE_BYTES)) unit = cycle.period;
  }
  const item = unit || itemBytes;
  const compared = min(unit, SAMPLE_BYTES);
  const isCopied =
    unit > 0 && unit + compared <= end && ring.matchBefore(end, unit, compared) === compared;
  const cap = isCopied ? mostCopiedBytes : mostBytes;
  const mostItems = cap / (unit || LEAST_ITEM_BYTES);

  let heldBytes: f64 = 0;
  let items: f64 = 0;
  const leastMatch = unit ? (2 * unit) / 3 : AMPLE_MATCH_BYTES / 4;
  const matches = Matches.of(prompt, ring, from, end);
  let searchedTo = prompt.start;
  while (matches.next(min(max(leastMatch, LEAST_MATCH_BYTES), AMPLE_MATCH_BYTES))) {
    const bytes = <i32>(matches.end - matches.start);
    heldBytes += max(bytes, item);
    // The sample may be only a part of what is quoted.
    const beside = <usize>(BESIDE_BYTES + max(0, item - bytes));
    const before = max(searchedTo, matches.start - min(beside, matches.start));
    items = max(items, largestNumber(min(before, matches.start), matches.start, mostItems));
    const after = max(searchedTo, matches.end);
    searchedTo = min(prompt.end, matches.end + beside);
    items = max(items, largestNumber(min(after, searchedTo), searchedTo, mostItems));
  }
  if (!question.isVerbatim) items = max(items, namedItems(prompt, mostItems));

  const allowed = ceil((max(heldBytes, items * item) * roomPercent) / 100);
  return min(max(allowed, heldBytes ? quotedBytes : 0), cap);
}

function namedItems(prompt: Input, most: f64): f64 {
  const ends = min(prompt.length, ASKING_BYTES);
  const first = largestNumber(prompt.start, prompt.start + ends, most);
  const last = prompt.length > ends ? largestNumber(prompt.end - ends, prompt.end, most) : 0;
  return max(max(first, last), <f64>countRows(prompt));
}
