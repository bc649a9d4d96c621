// Judges what a step added, by comparing its output with what the run has already seen.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { changedNothing, foundNothing, isCountOrTruth, isTerse } from "../read/answers.js";
import { isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, unquotedLines, withoutEchoes } from "../read/echo.js";
import type { Output } from "../read/output.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import type { Recall } from "./recall.js";
import { replyGain } from "./replies.js";
import type { Step } from "./step.js";

/** A step whose `gain` is so far only what its arguments add, and what it is judged on. */
interface Reading {
  step: Step;
  args: unknown;
  output: Output;
  recall: Recall;
}

type Progress = Pick<Step, "gain" | "advanced" | "retraced">;

interface Content {
  gain: Gain;
  /** The lines that the run had not seen, in any numbering. */
  unseen: number;
}

/** What the output's lines add. New digits in old lines are news, unless they only frame the rest. */
function contentOf({ step, args, output, recall }: Reading): Content {
  const { call, error, newArgs } = step;
  const onScreen = step.screen || isOnScreen(call);
  const quotes = !step.short && (onScreen || call.manner === "search");
  const unquoted = quotes ? unquotedLines(output.ends, echoesOf(args)) : undefined;
  const { gain, unseen, renumbered, inBody, layout } = recall.seeLines(output, unquoted);
  // On a screen, one number that moves may be all that an action was meant to do.
  const framePercent = error || (newArgs && !onScreen && !inBody) ? PROGRESS.framePercent : 0;
  if (100 * renumbered > framePercent * output.lines.length) return { gain: "news", unseen };
  // So may a row that goes, or rows that change places.
  return { gain: step.screen ? best(gain, recall.see(layout)) : gain, unseen };
}

/** What a successful call with new arguments adds by acting, whatever it prints. */
function actionGain({ step, output }: Reading, content: Gain): Gain {
  const { call, short } = step;
  if (!call.shell && changedNothing(output)) return "empty";
  if (short || isWrite(call)) return step.gain === "news" ? "change" : "neutral";
  // A script may do much and always print the same banner. A screen shows what was done.
  return isFresh(content) || step.screen || isOnScreen(call) ? content : "empty";
}

/** What a successful call with new arguments adds by asking. */
function questionGain({ step, args, output, recall }: Reading, content: Gain): Gain {
  const { call, short } = step;
  if (!short) {
    const onlyTimes = output.mostlyMasked && isFresh(recall.see(hash32(output.raw)));
    return onlyTimes ? best(content, step.gain) : content;
  }
  const { printed } = output;
  // A tool of no known kind is taken to act when it says nothing.
  if (foundNothing(output) && (printed !== "" || call.category !== "other")) return "empty";
  // A count or a "yes" answers a search. Words that other words also brought do not.
  // So does a word or two, such as "in stock", as long as it is not always the same.
  if (call.manner === "search" && !isCountOrTruth(output)) {
    if (isTerse(output) && recall.seeAnswer(call, hash32(printed))) return "change";
    const answer = recall.see(hash32(withoutEchoes(printed, echoesOf(args))));
    if (!isFresh(answer)) return output.lines.length > PROGRESS.answerLines ? answer : "empty";
  }
  if (content === "news" && call.category !== "other") return content;
  // To sleep for a different time is not to ask a different question.
  if (call.shell && call.category === "wait") return "empty";
  return step.gain === "news" ? "change" : "neutral";
}

function successGain(reading: Reading, content: Gain, outcome: Gain): Gain {
  const { step, output, recall } = reading;
  const { call, write, newArgs } = step;
  const unused = call.manner === "overwrite" && recall.seeOverwrite(call.target);
  if (unused && step.short && write?.effect === "changed") return "empty";
  if (write?.file !== undefined) return write.effect === "changed" ? "change" : "idle";
  if (call.manner === "echo") return "idle";
  if (call.category === "plan") return newArgs ? "neutral" : "idle";
  if (newArgs) return (call.category === "action" ? actionGain : questionGain)(reading, content);
  // A list that has only lost lines has changed. A log or a search may only have shuffled them.
  const byLines = !step.short && (call.category === "action" || call.manner === "search");
  if (byLines || !isFresh(outcome)) return content;
  return foundNothing(output) ? "empty" : outcome;
}

/** What a call's result is known by. The receipt for a hand-over may quote its reason. */
function outcomeOf({ step, args, output }: Reading): string {
  return step.call.manner === "handover" ? withoutEchoes(output.ends, echoesOf(args)) : step.masked;
}

/** Whether a failure has new content beside its error. */
function showsNewContent(
  { call, short }: Step,
  output: Output,
  { unseen }: Content,
  cause: Gain,
): boolean {
  // An editor prints back the edit that it refuses, and a build's log differs a little each time.
  if (isWrite(call)) return false;
  const many = unseen >= PROGRESS.advanceLines;
  const half = 2 * unseen >= output.lines.length;
  if (call.shell) return many && half;
  // Beside an old error, a document may be one long line.
  return many || (half && !short && !isFresh(cause));
}

function failureOf(
  { step, output, recall }: Reading,
  content: Content,
  changed: boolean,
): Progress {
  const { newArgs, error, pace } = step;
  const cause = recall.see(hash32(JSON.stringify(error)));
  if (newArgs && foundNothing(output)) return { gain: "empty" };
  const advanced = showsNewContent(step, output, content, cause);
  if (advanced || newArgs || pace) return { gain: best(cause, content.gain), advanced };
  // With nothing changed since the call last ran, what differs around the same error is noise.
  const gain = changed ? best(cause, content.gain) : cause;
  // A new error that fills much of the output is new ground, as each conflict of a rebase is.
  const elsewhere = 100 * content.unseen > PROGRESS.framePercent * output.lines.length;
  return { gain, retraced: isIdle(gain) || !(changed || elsewhere) };
}

export function progressOf(step: Step, args: unknown, output: Output, recall: Recall): Progress {
  const reading = { step, args, output, recall };
  const { call, newArgs, write } = step;
  const since = recall.seeRun(call.id);
  const checks = since.progress && !newArgs;
  if (call.manner === "reply") {
    const gain = replyGain(output.ends, recall);
    return { gain: checks && isIdle(gain) ? "neutral" : gain };
  }

  // Lines that are new only in their ids add nothing to what this very call said before.
  const outcome = recall.see(hash32(call.id + outcomeOf(reading)));
  const content = contentOf(reading);
  if (!isFresh(outcome)) content.gain = outcome;
  if (step.error) return failureOf(reading, content, since.change);

  const gain = successGain(reading, content.gain, outcome);
  if (newArgs || write?.file !== undefined || call.category === "plan" || call.manner === "echo")
    return { gain };
  // An edit made a second time is no advance, though the editor's view of the file may shift.
  const redone = isWrite(call) && !step.short && content.unseen < PROGRESS.advanceLines;
  if (!redone && !isIdle(gain)) return { gain };
  const idle = redone ? "idle" : gain;
  return {
    gain: checks ? "neutral" : idle,
    retraced: redone || (gain === "idle" && !since.change),
  };
}
