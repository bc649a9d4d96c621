// Judges a model's own words, in a reply or in a call's arguments. A stalled model rewords itself,
// so lines are too coarse here, and runs of words are compared.

import { CAPS, PROGRESS } from "../../core/agent-presets.js";
import { isRecord } from "../../core/checks.js";
import { fingerprint, hash32 } from "../fingerprint.js";
import { onlyPromises } from "../read/answers.js";
import { isOnScreen } from "../read/call.js";
import { commandIn } from "../read/commands.js";
import { mix } from "../serialize.js";
import { isProse } from "../util.js";
import { best, type Gain, isFresh } from "./gain.js";
import type { Recall } from "./recall.js";
import type { StepReading } from "./step.js";

/** Scripts that are written without spaces count each character as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+/gu;

/** A hash for each distinct run of `length` words, and one for a text of fewer. */
function runsIn(text: string, length: number): number[] {
  const words = (text.toLowerCase().match(WORD) ?? []).slice(-CAPS.replyWords).map(hash32);
  if (words.length < length) return [hash32(text)];
  const runs = words.slice(length - 1).map((_, at) => words.slice(at, at + length).reduce(mix));
  return [...new Set(runs)];
}

const freshPercent = (gains: Gain[]) => (100 * gains.filter(isFresh).length) / gains.length;

export function replyGain(text: string, recall: Recall): Gain {
  const gains = runsIn(text, 3).map((run) => recall.see(run));
  const gain = gains.reduce(best);
  if (!isFresh(gain)) return gain;
  if (onlyPromises(text)) return "idle";
  return freshPercent(gains) > PROGRESS.framePercent ? gain : "empty";
}

/** Whether a program printed only texts of its own source, and is otherwise an earlier one. */
export function printsOwnWords({ step, args, output, recall }: StepReading): boolean {
  const source = step.call.shell ? commandIn(args) : isRecord(args) && args.code;
  if (!step.short || !step.newArgs || typeof source !== "string") return false;
  const lines = output.printed.split("\n");
  // A bare word that comes back is a receipt, as `docker rm NAME` gives.
  const isText = (line: string) =>
    isProse(line) || source.includes(`"${line}"`) || source.includes(`'${line}'`);
  if (!lines.every((line) => line && source.includes(line)) || !lines.some(isText)) return false;
  return !isFresh(recall.see(hash32(lines.reduce((rest, line) => rest.replace(line, ""), source))));
}

/** The fields of the arguments, with those of an object among them in its place. */
const leavesOf = (args: unknown) =>
  Object.entries(isRecord(args) ? args : {}).flatMap((field) =>
    isRecord(field[1]) ? Object.entries(field[1]) : [field],
  );

/** Whether an action holds all that it needs, as `click(12)` does and `fill(12)` does not. */
const isWhole = (action: unknown) =>
  Array.isArray(action) ? action.some(isRecord) : /^(?:click|tap)\([^)]/.test(String(action));

/** Whether a call differs from earlier ones only in prose, which is a note or says nothing new. */
export function isReworded({ step: { call }, args, recall }: StepReading): boolean {
  const command = call.shell && commandIn(args);
  const fields = leavesOf(args);
  const prose = fields.filter(([, value]) => value !== command && isProse(value));
  if (prose.length === 0) return false;
  const others = fields.filter((field) => !prose.includes(field));
  const key = hash32(fingerprint([call.tool, Object.fromEntries(others)]));
  // Where other arguments say what is done and to what, prose is a note. Elsewhere it may be the work.
  const verbs = others.filter(([name, value]) => name === "action" && !isWhole(value)).length;
  const needsNoText = isOnScreen(call) || call.shell || call.category === "exploration";
  if (needsNoText && others.length > verbs) return !isFresh(recall.see(key));
  const text = prose.map(([, value]) => value).join(" ");
  const [words, pairs] = [1, 2].map((length) =>
    freshPercent(runsIn(text, length).map((run) => recall.see(mix(key, run)))),
  );
  return words === 0 && (pairs as number) <= 50;
}
