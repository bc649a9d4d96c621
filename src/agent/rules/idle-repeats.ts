// Attempts that made earlier calls and added nothing. They are counted in any order, so a cycle
// that is reshuffled or interrupted is seen too.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import { isIdle, isProgress } from "../progress/gain.js";
import { isOnScreen } from "../read/call.js";
import { plural } from "../util.js";
import { type AttemptRule, type RuleTally, withStep } from "./rule.js";

/** `age` is the attempts since, counting itself. One that `acted` may have worked unseen. */
type Repeat = { ref: StepRef; age: number; acted: boolean };

const initial = {
  /** Among the recent attempts. */
  repeats: [] as Repeat[],
  /** The attempts in a row that went over old ground, checks included, and the latest of them. */
  inRow: 0,
  retraced: [] as StepRef[],
};

const ladder = { warn: "warnRepeats", replan: "replanRepeats", ask: "askRepeats" } as const;

function tally(count: number, refs: StepRef[], sample?: string): RuleTally<"repeated-call"> {
  const observed = () =>
    `${plural(count, "recent call")} repeated an earlier one and brought nothing new.`;
  return { count, ladder, steps: refs.slice(-CAPS.evidenceSteps), sample, observed, details: {} };
}

const aged = (repeats: Repeat[], recentCalls: number): Repeat[] =>
  repeats
    .filter(({ age }) => age < recentCalls)
    .map((repeat) => ({ ...repeat, age: repeat.age + 1 }));

export const idleRepeats: AttemptRule<"repeated-call", typeof initial> = {
  name: "repeated-call",
  initial,

  next(last, { gain, category, pace, ref, steps, sample }, { settings }) {
    const failed = steps.some((step) => step.error);
    const newArgs = steps.some((step) => step.newArgs);
    const retraces = steps.every((step) => step.retraced);
    const forgives = isProgress(gain) && !failed;
    const repeats = aged(last.repeats, settings.recentCalls).filter(
      ({ acted }) => !(acted && forgives),
    );
    const movedOn = (isProgress(gain) && !retraces) || (newArgs && category !== "plan");
    let { inRow, retraced } = movedOn ? initial : last;
    if (pace || newArgs) return [{ repeats, inRow, retraced }];

    if (retraces) [inRow, retraced] = [inRow + 1, withStep(retraced, ref)];
    const mayHaveWorked = !failed || steps.every(({ call }) => isOnScreen(call));
    if (isIdle(gain))
      repeats.push({ ref, age: 1, acted: mayHaveWorked && category !== "exploration" });
    const recent = isIdle(gain) ? repeats.map((repeat) => repeat.ref) : [];
    // An unbroken row that ends idle counts one more, but not on a screen, where one must go back.
    const row = inRow + Number(isIdle(gain) && !steps.some((step) => step.screen));
    const counted =
      retraces && row > recent.length
        ? { ...tally(inRow, retraced, sample), count: row }
        : tally(recent.length, recent, sample);
    return [{ repeats, inRow, retraced }, counted];
  },

  blocked(last, ref, { settings }) {
    const repeats = [...aged(last.repeats, settings.recentCalls), { ref, age: 1, acted: false }];
    const refs = repeats.map((repeat) => repeat.ref);
    return [{ ...last, repeats }, tally(refs.length, refs)];
  },
};
