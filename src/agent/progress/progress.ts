// Judges what a step added, by comparing its output with what the run has already seen.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import {
  changedNothing,
  foundNothing,
  isSentence,
  refusalIn,
  saysNotYet,
} from "../read/answers.js";
import { isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, unquotedLines, withoutEchoes } from "../read/echo.js";
import { mix, quickHash } from "../serialize.js";
import { orDefault } from "../util.js";
import { isRelabelled, showsFreshId } from "./doubt.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import type { SeenLines } from "./recall.js";
import type { Step, StepReading } from "./step.js";
import { isReworded, printsOwnWords, replyGain } from "./wording.js";

type Progress = Pick<Step, "gain" | "advanced" | "afterChange" | "retraced">;

/** What the output's lines add. New digits in old lines are news, unless they frame an error. */
function contentOf({ step, args, output, recall }: StepReading): SeenLines {
  const { call, error, screen, short } = step;
  const quotes = !short && (screen || isOnScreen(call) || call.manner === "search");
  const unquoted = quotes ? unquotedLines(output.ends, echoesOf(args)) : undefined;
  const seen = recall.seeLines(output, unquoted);
  const frame = error ? (PROGRESS.framePercent / 100) * output.lines.length : 0;
  if (seen.fresh.length - seen.unseen > frame) seen.gain = "news";
  // On a screen, a row that goes or rows that change places may be all that an action was to do.
  else if (screen) seen.gain = best(seen.gain, recall.see(seen.layout));
  return seen;
}

/** What a new call adds by getting a short answer: a change, unless it is the last answer again. */
function answerGain(reading: StepReading): Gain {
  const { step, args, output, recall } = reading;
  const { call } = step;
  const { printed } = output;
  const unquoted = () => withoutEchoes(printed, echoesOf(args));
  const hintIn = (text: string) => refusalIn(text, call.category === "action");
  // A word of the call's own is no hint, as in "Status set to denied".
  const refusal = !call.shell && step.short && hintIn(printed) && hintIn(unquoted());
  const searches = call.manner === "search";
  const answer = quickHash(refusal || searches ? unquoted() : printed);
  if (recall.swap(quickHash(`answer ${call.tool}`), answer) === answer) {
    if (refusal === "likely") return "doubt";
    if (refusal || searches || (!isWrite(call) && orDefault(() => isReworded(reading))))
      return "empty";
    // A batch of actions gets one receipt. One sentence for every question has stopped answering.
    if (call.category === "exploration" && !call.shell && isSentence(printed)) return "neutral";
  }
  return step.gain === "news" ? "change" : "neutral";
}

/** What a successful call with new arguments adds by acting, whatever it prints. */
function actionGain(reading: StepReading, content: Gain): Gain {
  const { call, short, screen } = reading.step;
  if (!call.shell && changedNothing(reading.output)) return "empty";
  if (short || isWrite(call)) return answerGain(reading);
  // A script may do much and always print the same banner. A screen shows what was done.
  return isFresh(content) || screen || isOnScreen(call) ? content : "empty";
}

/** What a successful call with new arguments adds by asking. */
function questionGain(reading: StepReading, content: Gain): Gain {
  const { step, output, recall } = reading;
  const { category, manner, shell, target } = step.call;
  if (!step.short) {
    // Where every line had something masked, as in a timetable, that was the point.
    const isTimed = () => output.printed.split("#").length > output.lines.length;
    const isPlain = content !== "news" && !manner && !step.screen;
    if (isPlain && isTimed() && isFresh(recall.see(hash32(output.raw)))) return step.gain;
    // That another file reads the same is something learnt.
    return target !== undefined && isFresh(recall.see(target)) ? best(content, "empty") : content;
  }
  // A tool of no known kind is taken to act when it says nothing.
  if (foundNothing(output) && (output.printed !== "" || category !== "other")) return "empty";
  // To sleep for a different time, or to ask after another job, is not to ask a new question.
  if (category === "wait" && (shell ? content !== "news" : saysNotYet(output))) return "empty";
  const sameHits = manner === "search" && output.lines.length > 1 && !isFresh(content);
  return sameHits ? "empty" : answerGain(reading);
}

/** What a successful call adds when it is made again. */
function repeatOf(reading: StepReading, content: SeenLines, outcome: Gain): Progress {
  const { step, output, recall, since } = reading;
  const { call, short } = step;
  // What is new may be only the numbering of the lines, a masked id, or the number of a duplicate.
  const sameLines = !isFresh(recall.see(output.lines.reduce(mix, quickHash(call.id))));
  const duplicates = call.manner === "create" && short && content.unseen === 0;
  if (isFresh(outcome) && (sameLines || duplicates)) return { gain: "doubt" };
  // A list that has only lost lines has changed. A log or a search may only have shuffled them.
  const byLines =
    !short && (call.category === "action" || call.manner === "search" || since.migration);
  const gain = byLines || !isFresh(outcome) ? content.gain : outcome;
  // An edit made a second time is no advance, though the editor's view of the file may shift.
  const redone = isWrite(call) && !short && content.unseen < PROGRESS.advanceLines;
  if (!redone && !isIdle(gain)) return { gain };
  // After another call has visibly moved things on, it is a check. On a screen, every call does.
  const moved = since.moved && !step.screen;
  const retraced = redone || (gain === "idle" && !since.change && !moved);
  return { gain: since.progress || moved ? "neutral" : redone ? "idle" : gain, retraced };
}

function failureOf(reading: StepReading, content: SeenLines): Progress {
  const { step, output, recall, since } = reading;
  const { call, newArgs, error, pace, short } = step;
  const { unseen } = content;
  const cause = recall.see(hash32(JSON.stringify(error)));
  if (newArgs && foundNothing(output)) return { gain: "empty" };
  // An editor prints back the edit that it refuses, and a build's log differs a little each time.
  const many = unseen >= PROGRESS.advanceLines;
  const half = 2 * unseen >= output.lines.length;
  const advanced =
    !isWrite(call) && (call.shell ? many && half : many || (half && !short && !isFresh(cause)));
  const gain = best(cause, content.gain);
  if (advanced || newArgs || pace) return { gain, advanced };
  // After an edit, new numbers in the old lines show that it did something, as more tests passing do.
  if (since.moved || (since.change && unseen === 0 && gain === "news"))
    return { gain: best(gain, "neutral"), afterChange: true };
  // A new error may be new only in a name. An old one may follow a move, as in `git bisect bad && make`.
  const isNew = isFresh(cause) && !since.change;
  if (isNew ? isRelabelled(reading, content) : showsFreshId(output, content))
    return { gain: "doubt", afterChange: true };
  // With nothing changed since the call last ran, what differs around the same error is noise.
  if (since.change) return { gain, retraced: isIdle(gain) };
  // A new error that fills much of the output is new ground, as each conflict of a rebase is.
  const elsewhere = 100 * unseen > PROGRESS.framePercent * output.lines.length;
  return { gain: cause, retraced: isIdle(cause) || !elsewhere };
}

export function progressOf(reading: StepReading): Progress {
  const { step, output, recall, since } = reading;
  const { call, newArgs, write } = step;
  if (call.manner === "reply") return { gain: replyGain(output.ends, recall) };
  const outcome = recall.see(hash32(call.id + step.masked));
  const content = contentOf(reading);
  if (!isFresh(outcome)) content.gain = outcome;
  // A tool of no known kind may only have answered a new question, unless it names a new revision.
  const mayAct =
    call.category === "action" ||
    !newArgs ||
    (call.category === "other" && showsFreshId(output, content));
  step.showedNews = content.gain === "news" && mayAct;
  if (step.error) return failureOf(reading, content);

  const unused = call.manner === "overwrite" && recall.seeOverwrite(call.target);
  // A command that prints something has also run what it wrote.
  const onlyWrote = call.shell ? output.printed === "" : step.short;
  if (unused && onlyWrote && write?.effect === "changed") return { gain: "empty" };
  if (write?.file !== undefined) return { gain: write.effect === "changed" ? "change" : "idle" };
  if (orDefault(() => printsOwnWords(reading))) return { gain: "idle" };
  // The receipt of a hand-over often quotes its reason, which is worded afresh each time.
  if (call.category === "plan" || (call.manner === "handover" && step.short && !newArgs))
    return { gain: newArgs || since.progress ? "neutral" : "idle" };
  if (isRelabelled(reading, content)) return { gain: "doubt" };
  if (!newArgs) return repeatOf(reading, content, outcome);
  return { gain: (call.category === "action" ? actionGain : questionGain)(reading, content.gain) };
}
