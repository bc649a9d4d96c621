// Notices a result that is the one before with a few words replaced: an id, a name or a counter.
// That may be ten stashes dropped, or one job restarted for ever, so it is neither equal nor new.

import { PROGRESS } from "../../core/agent-presets.js";
import { echoesOf } from "../read/echo.js";
import { hashLines } from "../read/lines.js";
import type { Output } from "../read/output.js";
import { mix, quickHash } from "../serialize.js";
import type { SeenLines } from "./recall.js";
import type { StepReading } from "./step.js";

/** "3 of 40", a path or an id is one word. So is each character of a script that may have no spaces. */
const WORD = /\d+(?: of |\/)\d+\b|[\w./~@%-]*[\w%]|\P{ASCII}/gu;
/** A number, then a unit or the whole that it is a share of. */
const NUMBER = /^(\d[\d.]{0,11})(?:(%|(?: of |\/)\d+)|[a-z]{0,3})$/i;
const ID = /^(?=.{7})(?:.*\d.*[a-z]|.*[a-z].*\d)/i;

/** A `counter` has moved by one, or crept up as a serial number does; any other is a `measure`. */
type WordRole = "label" | "counter" | "measure";
type Swap = { word: string; kind: WordRole; share?: boolean; falls?: boolean };

function freshWords({ lines, printed }: Output, { fresh }: SeenLines): string[] {
  if (fresh.length === 0 || fresh.length > PROGRESS.labelWords) return [];
  const isFresh = (line: string) => fresh.some((at) => lines[at] === hashLines(line).lines[0]);
  const words = printed.split("\n").filter(isFresh).join(" ").match(WORD) ?? [];
  return words.length > PROGRESS.comparedWords ? [] : words;
}

/** The words that differ from those last seen under `key`, if the two texts have one outline. */
function swapsIn(words: string[], key: number, { output, recall }: StepReading): Swap[] {
  const outline = mix(words.length, output.lines.length);
  const comparable = recall.swap(key, outline) === outline;
  const swaps = words.flatMap((word, at): Swap[] => {
    const [, digits, whole] = NUMBER.exec(word) ?? [];
    // A number is kept as its digits, and any other word as a hash below zero.
    const value = digits
      ? Number(digits.replaceAll(".", "")) % 2 ** 31
      : quickHash(word) | (1 << 31);
    const last = recall.swap(mix(key, at + 1), value) ?? 0;
    if (last === value) return [];
    if (value < 0 || last < 0 || /id$/i.test(words[at - 1] ?? "")) return [{ word, kind: "label" }];
    const rise = value - last;
    const counts = Math.abs(rise) === 1 || (word === `${value}` && rise > 0 && 200 * rise < value);
    const kind = counts && whole !== "%" ? "counter" : "measure";
    return [{ word, kind, share: Boolean(whole), falls: rise < 0 }];
  });
  return comparable ? swaps : [];
}

export const showsFreshId = (output: Output, seen: SeenLines): boolean =>
  seen.unseen > 0 && freshWords(output, seen).some((word) => ID.test(word));

export function isRelabelled(reading: StepReading, seen: SeenLines): boolean {
  const { step, args, output, recall, since } = reading;
  const { call, newArgs, short, screen } = step;
  const { lines, shapes } = output;
  const { fresh, unseen, inBody, layout } = seen;
  const acts = call.category === "action" && !screen;
  if (newArgs && (short || 2 * fresh.length >= lines.length)) return false;
  const lastLayout = newArgs ? recall.swap(mix(quickHash(call.tool), call.target ?? 0), layout) : 0;
  // Another part of a file that was read before, under a header that says which.
  const isPart = call.target !== undefined && lastLayout && lastLayout !== layout;
  if (isPart && !acts && fresh.length > 0 && unseen === 0 && !inBody) return true;
  const words = freshWords(output, seen);
  // One more row of a log or a table is content, however like the others it is.
  const isRow = (shape = 0) => shape !== 0 && shapes.indexOf(shape) !== shapes.lastIndexOf(shape);
  if (words.length === 0 || fresh.some((at) => isRow(shapes[at]))) return false;
  const swaps = swapsIn(words, quickHash(`words ${newArgs ? call.tool : call.id}`), reading);
  if (swaps.length === 0 || swaps.length > PROGRESS.labelWords) return false;

  const labels = swaps.filter(({ kind }) => kind === "label").map(({ word }) => word);
  if (labels.some((word) => word.length > PROGRESS.answerChars)) return false;
  if (labels.length > 0) {
    const areIds = labels.every((word) => ID.test(word));
    if (!newArgs) return areIds || 2 * swaps.length <= words.length;
    // An id is that of a new thing if a new action made it, or a new question named it.
    const isNamed = (echo: string) => labels.some((word) => word.includes(echo));
    return areIds && !acts && !echoesOf(args).some(isNamed);
  }
  const areCounters = swaps.every(({ kind }) => kind === "counter");
  // Around content that stands still, any number is a frame, unless it tells how much is done.
  const frames = !inBody && !swaps.some(({ kind, share }) => share && kind === "measure");
  // Under one banner, a figure that is no running total is what the new call was made for.
  const isFigure = ({ word, falls }: Swap) => (falls && !areCounters) || word.includes(".");
  const answers = lastLayout === layout && !screen && swaps.some(isFigure);
  if (newArgs) return frames && seen.gain === "news" && !answers;
  if (!short) return areCounters || frames;
  // A count is the answer if another call may have moved it, or if it is what the one line says.
  const isBeside = fresh.length < lines.length;
  const hasEnd = swaps.some(({ share, falls }) => share || falls);
  const isAside = words.length >= PROGRESS.sentenceWords && !hasEnd;
  return areCounters && since.nothing && (isBeside || isAside);
}
