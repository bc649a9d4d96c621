// Judges what a step added, by comparing its output with what the run has already seen.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import {
  changedNothing,
  foundNothing,
  isCountOrTruth,
  isSentence,
  isTerse,
  refuses,
  saysNotYet,
} from "../read/answers.js";
import { isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, unquotedLines, withoutEchoes } from "../read/echo.js";
import { mix, quickHash } from "../serialize.js";
import { orDefault } from "../util.js";
import { isRelabelled, showsFreshId } from "./doubt.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import type { SeenLines, Since } from "./recall.js";
import type { Step, StepReading } from "./step.js";
import { isReworded, printsOwnWords, replyGain } from "./wording.js";

type Progress = Pick<Step, "gain" | "advanced" | "afterChange" | "retraced">;

/** What the output's lines add. New digits in old lines are news, unless they only frame the rest. */
function contentOf({ step, args, output, recall }: StepReading): SeenLines {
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
function stockGain(reading: StepReading): Gain {
  const { step, args, output, recall } = reading;
  const { call } = step;
  const refused = !call.shell && refuses(output, call.category === "action");
  const answer = refused ? withoutEchoes(output.printed, echoesOf(args)) : output.printed;
  const again = recall.repeats(`answer ${call.tool}`, answer);
  if (again && refused) return "doubt";
  if (again && !isWrite(call) && orDefault(() => isReworded(reading))) return "empty";
  // A batch of actions gets one receipt. One sentence for every question has stopped answering.
  if (again && call.category === "exploration" && !call.shell && isSentence(output))
    return "neutral";
  return step.gain === "news" ? "change" : "neutral";
}

/** What a successful call with new arguments adds by acting, whatever it prints. */
function actionGain(reading: StepReading, content: Gain): Gain {
  const { call, short, screen } = reading.step;
  if (!call.shell && changedNothing(reading.output)) return "empty";
  if (short || isWrite(call)) return stockGain(reading);
  // A script may do much and always print the same banner. A screen shows what was done.
  return isFresh(content) || screen || isOnScreen(call) ? content : "empty";
}

/** What a successful call with new arguments adds by asking. */
function questionGain(reading: StepReading, content: Gain): Gain {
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
    if (isTerse(output) && !recall.repeats(`terse ${call.tool}`, printed)) return "change";
    const answer = recall.see(hash32(withoutEchoes(printed, echoesOf(args))));
    if (!isFresh(answer)) return output.lines.length > PROGRESS.answerLines ? answer : "empty";
  }
  if (call.category === "wait" && saysNotYet(output) && !call.shell) return "empty";
  if (content === "news" && call.category !== "other" && !refuses(output)) return content;
  // To sleep for a different time is not to ask a different question.
  return call.shell && call.category === "wait" ? "empty" : stockGain(reading);
}

/** What a successful call adds when it is made again. */
function repeatOf(
  { step, output }: StepReading,
  content: SeenLines,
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

function failureOf(reading: StepReading, content: SeenLines, since: Since): Progress {
  const { step, output, recall } = reading;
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
  const gain = best(cause, content.gain);
  // After an edit, new numbers in the old lines show that it did something, as more tests passing do.
  if (since.moved || (since.change && unseen === 0 && gain === "news"))
    return { gain: best(gain, "neutral"), afterChange: true };
  // The call may itself move on before it fails, as `git bisect bad && make` does.
  if (showsFreshId(output, content)) return { gain: "doubt", afterChange: true };
  // With nothing changed since the call last ran, what differs around the same error is noise.
  if (since.change) return { gain, retraced: isIdle(gain) };
  // A new error that fills much of the output is new ground, as each conflict of a rebase is.
  const elsewhere = 100 * unseen > PROGRESS.framePercent * output.lines.length;
  return { gain: cause, retraced: isIdle(cause) || !elsewhere };
}

export function progressOf(reading: StepReading, since: Since): Progress {
  const { step, output, recall } = reading;
  const { call, newArgs, write } = step;
  if (call.manner === "reply") {
    const gain = replyGain(output.ends, recall);
    return { gain: since.progress && !newArgs && isIdle(gain) ? "neutral" : gain };
  }
  const outcome = recall.see(hash32(call.id + step.masked));
  const content = contentOf(reading);
  if (!isFresh(outcome)) content.gain = outcome;
  step.showedNews = content.gain === "news" && (call.category === "action" || !newArgs);
  if (step.error) return failureOf(reading, content, since);

  const unused = call.manner === "overwrite" && recall.seeOverwrite(call.target);
  // A command that prints something has also run what it wrote.
  const onlyWrote = call.shell ? output.printed === "" : step.short;
  if (unused && onlyWrote && write?.effect === "changed") return { gain: "empty" };
  if (write?.file !== undefined) return { gain: write.effect === "changed" ? "change" : "idle" };
  if (call.manner === "echo" || orDefault(() => printsOwnWords(reading))) return { gain: "idle" };
  // The receipt of a hand-over often quotes its reason, which is worded afresh each time.
  if (call.category === "plan" || (call.manner === "handover" && step.short && !newArgs))
    return { gain: newArgs || since.progress ? "neutral" : "idle" };
  // The lines are as before, so what is new is only in their numbering or under a mask.
  const sameLines = !newArgs && !isFresh(recall.see(output.lines.reduce(mix, quickHash(call.id))));
  if ((sameLines && isFresh(outcome)) || isRelabelled(reading, content, since.nothing))
    return { gain: "doubt" };
  if (!newArgs) return repeatOf(reading, content, outcome, since);
  return { gain: (call.category === "action" ? actionGain : questionGain)(reading, content.gain) };
}
