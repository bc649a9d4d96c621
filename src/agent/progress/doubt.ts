// Notices a result that is the one before with a few words replaced: an id, a name or a counter.
// That may be ten stashes dropped, or one job restarted for ever, so it is neither equal nor new.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { echoesOf } from "../read/echo.js";
import { hashLines } from "../read/lines.js";
import { mix } from "../serialize.js";
import type { Reading } from "./step.js";

/** A path or an id is one word. So is each character of a script that may have no spaces. */
const WORD = /\d[\d.]*%?(?![\w.-])|[\w./~@-]+|\P{ASCII}/gu;
const ID = /^(?=.{7})(?:.*\d.*[a-z]|.*[a-z].*\d)/i;
/** "3 of 40" has an end, and is on its way there. */
const SHARE = /\d(?: of |\/)\d/;

interface Swap {
  word: string;
  /** A measure is a number that may be the answer; a counter is one that moved by one. */
  kind: "label" | "counter" | "measure";
}

/** The words that differ from those last seen under `key`, if the two texts have one outline. */
function swapsIn(words: string[], key: number, { output, recall }: Reading): Swap[] {
  const outline = mix(words.length, output.lines.length);
  const comparable = recall.swap(key, outline) === outline;
  const swaps = words.flatMap((word, at): Swap[] => {
    const number = /^\d{1,9}$/.test(word) ? Number(word) : undefined;
    // A number is kept as itself, and any other word as a hash below zero.
    const value = number ?? hash32(word) | (1 << 31);
    const last = recall.swap(mix(key, at + 1), value) ?? 0;
    if (last === value) return [];
    const isNamed = /id$/i.test(words[at - 1] ?? "");
    if (isNamed || /[^\d.%]/.test(word) || (number && last < 0)) return [{ word, kind: "label" }];
    return [{ word, kind: Math.abs(value - last) === 1 ? "counter" : "measure" }];
  });
  return comparable ? swaps : [];
}

/** `fresh` holds the places of the lines that the run had not seen. */
export function isRelabelled(reading: Reading, fresh: number[], inRow: boolean): boolean {
  const { step, args, output } = reading;
  const { call, newArgs, short } = step;
  const { lines, shapes, printed } = output;
  if (fresh.length === 0 || fresh.length > PROGRESS.labelWords) return false;
  if (newArgs && (short || 2 * fresh.length >= lines.length)) return false;
  // One more row of a log or a table is content, however like the others it is.
  const isRow = (shape = 0) => shape !== 0 && shapes.indexOf(shape) !== shapes.lastIndexOf(shape);
  if (fresh.some((at) => isRow(shapes[at])) || (short && SHARE.test(printed))) return false;

  const isFresh = (line: string) => fresh.some((at) => lines[at] === hashLines(line).lines[0]);
  const words = printed.split("\n").filter(isFresh).join(" ").match(WORD) ?? [];
  if (words.length > PROGRESS.comparedWords) return false;
  const swaps = swapsIn(words, hash32(`words ${newArgs ? call.tool : call.id}`), reading);
  if (swaps.length === 0 || swaps.length > PROGRESS.labelWords) return false;

  const labels = swaps.filter(({ kind }) => kind === "label").map(({ word }) => word);
  if (labels.some((word) => word.length > PROGRESS.answerChars)) return false;
  const areIds = labels.length > 0 && labels.every((word) => ID.test(word));
  // To a new question, an id that it named itself is the heading of a new record.
  if (newArgs)
    return areIds && !echoesOf(args).some((echo) => labels.some((word) => word.includes(echo)));
  if (labels.length > 0) return areIds || 2 * swaps.length <= words.length;
  const areCounters = swaps.every(({ kind }) => kind === "counter");
  // A count that another call may have moved is an answer.
  if (short) return areCounters && inRow && words.length >= PROGRESS.sentenceWords;
  return areCounters || (swaps.length === 1 && !swaps[0]?.word.endsWith("%"));
}
