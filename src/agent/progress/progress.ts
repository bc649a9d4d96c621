// Judges what a step added, by comparing its output with what the run has already seen.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import {
  changedNothing,
  foundNothing,
  isCountOrTruth,
  isTerse,
  saysNo,
  saysNotYet,
} from "../read/answers.js";
import { isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, unquotedLines, withoutEchoes } from "../read/echo.js";
import { MASKED } from "../read/mask.js";
import { isRelabelled } from "./doubt.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import type { Recall, Since } from "./recall.js";
import type { Reading, Step } from "./step.js";
import { isReworded, replyGain } from "./wording.js";

type Content = ReturnType<Recall["seeLines"]>;
type Progress = Pick<Step, "gain" | "advanced" | "retraced">;

/** What the output's lines add. New digits in old lines are news, unless they only frame the rest. */
function contentOf({ step, args, output, recall }: Reading): Content {
  const { call, error, newArgs } = step;
  const onScreen = step.screen || isOnScreen(call);
  const quotes = !step.short && (onScreen || call.manner === "search");
  const seen = recall.seeLines(
    output,
    quotes ? unquotedLines(output.ends, echoesOf(args)) : undefined,
  );
  // On a screen, one number that moves may be all that an action was meant to do.
  const framePercent = error || (newArgs && !onScreen && !seen.inBody) ? PROGRESS.framePercent : 0;
  const renumbered = seen.fresh.length - seen.unseen;
  if (100 * renumbered > framePercent * output.lines.length) seen.gain = "news";
  // So may a row that goes, or rows that change places.
  else if (step.screen) seen.gain = best(seen.gain, recall.see(seen.layout));
  return seen;
}

/** What a new call adds by getting a short answer that holds no news. */
function stockGain(reading: Reading): Gain {
  const { step, args, output, recall } = reading;
  const refuses = !step.call.shell && saysNo(output);
  const answer = refuses ? withoutEchoes(output.printed, echoesOf(args)) : output.printed;
  if (recall.answersAgain(step.call, answer)) {
    if (refuses) return "doubt";
    if (!isWrite(step.call) && isReworded(reading)) return "empty";
  }
  return step.gain === "news" ? "change" : "neutral";
}

/** What a successful call with new arguments adds by acting, whatever it prints. */
function actionGain(reading: Reading, content: Gain): Gain {
  const { call, short, screen } = reading.step;
  if (!call.shell && changedNothing(reading.output)) return "empty";
  if (short || isWrite(call)) return stockGain(reading);
  // A script may do much and always print the same banner. A screen shows what was done.
  return isFresh(content) || screen || isOnScreen(call) ? content : "empty";
}

/** What a successful call with new arguments adds by asking. */
function questionGain(reading: Reading, content: Gain): Gain {
  const { step, args, output, recall } = reading;
  const { call, short } = step;
  if (!short) {
    if (output.mostlyMasked && isFresh(recall.see(hash32(output.raw)))) return step.gain;
    // That another file reads the same is something learnt.
    const isNewFile = call.target !== undefined && isFresh(recall.see(call.target));
    return isNewFile ? best(content, "empty") : content;
  }
  const { printed } = output;
  // A tool of no known kind is taken to act when it says nothing.
  if (foundNothing(output) && (printed !== "" || call.category !== "other")) return "empty";
  // A count or a "yes" answers a search. Words that other words also brought do not.
  // So does a word or two, such as "in stock", as long as it is not always the same.
  if (call.manner === "search" && !isCountOrTruth(output)) {
    if (isTerse(output) && !recall.answersAgain(call, printed)) return "change";
    const answer = recall.see(hash32(withoutEchoes(printed, echoesOf(args))));
    if (!isFresh(answer)) return output.lines.length > PROGRESS.answerLines ? answer : "empty";
  }
  if (call.category === "wait" && saysNotYet(output) && !call.shell) return "empty";
  if (content === "news" && call.category !== "other" && !saysNo(output)) return content;
  // To sleep for a different time is not to ask a different question.
  return call.shell && call.category === "wait" ? "empty" : stockGain(reading);
}

/** What a successful call adds when it is made again. */
function repeatOf(
  { step, output }: Reading,
  content: Content,
  outcome: Gain,
  since: Since,
): Progress {
  const { call, short } = step;
  // A list that has only lost lines has changed. A log or a search may only have shuffled them.
  const byLines =
    !short && (call.category === "action" || call.manner === "search" || since.migration);
  let gain = byLines || !isFresh(outcome) ? content.gain : outcome;
  if (isFresh(outcome) && foundNothing(output)) gain = "empty";
  // An edit made a second time is no advance, though the editor's view of the file may shift.
  const redone = isWrite(call) && !short && content.unseen < PROGRESS.advanceLines;
  if (redone) gain = "idle";
  if (!isIdle(gain)) return { gain };
  return {
    gain: since.progress ? "neutral" : gain,
    retraced: redone || (gain === "idle" && !since.change),
  };
}

function failureOf({ step, output, recall }: Reading, content: Content, since: Since): Progress {
  const { call, newArgs, error, pace, short } = step;
  const { unseen } = content;
  const cause = recall.see(hash32(JSON.stringify(error)));
  if (newArgs && foundNothing(output)) return { gain: "empty" };
  // An editor prints back the edit that it refuses, and a build's log differs a little each time.
  const many = unseen >= PROGRESS.advanceLines;
  const half = 2 * unseen >= output.lines.length;
  const advanced =
    !isWrite(call) && (call.shell ? many && half : many || (half && !short && !isFresh(cause)));
  if (advanced || newArgs || pace) return { gain: best(cause, content.gain), advanced };
  if (step.afterChange) return { gain: best(best(cause, content.gain), "neutral") };
  // With nothing changed since the call last ran, what differs around the same error is noise.
  const gain = since.change ? best(cause, content.gain) : cause;
  // A new error that fills much of the output is new ground, as each conflict of a rebase is.
  const elsewhere = 100 * unseen > PROGRESS.framePercent * output.lines.length;
  return { gain, retraced: isIdle(gain) || !(since.change || elsewhere) };
}

export function progressOf(reading: Reading, since: Since): Progress {
  const { step, output, recall } = reading;
  const { call, newArgs, write } = step;
  if (call.manner === "reply") {
    const gain = replyGain(output.ends, recall);
    return { gain: since.progress && !newArgs && isIdle(gain) ? "neutral" : gain };
  }
  const outcome = recall.see(hash32(call.id + step.masked));
  const content = contentOf(reading);
  if (!isFresh(outcome)) content.gain = outcome;
  if (step.error) return failureOf(reading, content, since);

  const unused = call.manner === "overwrite" && recall.seeOverwrite(call.target);
  if (unused && step.short && write?.effect === "changed") return { gain: "empty" };
  if (write?.file !== undefined) return { gain: write.effect === "changed" ? "change" : "idle" };
  if (call.manner === "echo") return { gain: "idle" };
  if (call.category === "plan") return { gain: newArgs || since.progress ? "neutral" : "idle" };
  if (isRelabelled(reading, content.fresh, since.nothing)) return { gain: "doubt" };
  if (!newArgs && output.printed === MASKED && isFresh(outcome)) return { gain: "doubt" };
  if (!newArgs) return repeatOf(reading, content, outcome, since);
  return { gain: (call.category === "action" ? actionGain : questionGain)(reading, content.gain) };
}
