// Steps that add nothing, however much the calls differ. Each raises the pressure and progress
// lowers it, so a stray novelty in a long stall delays the next rung and does not cancel it.

import type { StepRef } from "../../core/agent-evidence.js";
import { type Gain, isProgress } from "../progress/gain.js";
import { plural } from "../util.js";
import { type AttemptRule, type Counted, withStep } from "./rule.js";

/** The pressure is in hundredths of a step, so that shares add up exactly. */
const STEP = 100;
const initial = { pressure: 0, idleSteps: 0, steps: [] as StepRef[] };
const LADDER = { warn: "warnSteps", replan: "replanSteps", ask: "askSteps" } as const;

type Pressure = typeof initial;
type Idle = { ref: StepRef; gain: Gain; sample?: string };

function press(last: Pressure, share: number, { ref, sample, gain }: Idle) {
  const pressure = last.pressure + share;
  const idleSteps = last.idleSteps + 1;
  const steps = withStep(last.steps, ref);
  // A thought is what a warning asks for, so it draws none of its own.
  const ladder = gain === "neutral" ? { ask: LADDER.ask } : LADDER;
  const observed = () => `${plural(idleSteps, "recent step")} brought nothing new.`;
  const tally = { count: pressure / STEP, ladder, steps, sample, observed, details: { idleSteps } };
  return [{ pressure, idleSteps, steps }, tally] as Counted<"stagnation", Pressure>;
}

export const stagnation: AttemptRule<"stagnation", Pressure> = {
  name: "stagnation",
  initial,

  next(last, attempt, { settings, lenient }) {
    const { gain, pace, steps } = attempt;
    if (isProgress(gain)) {
      const pressure = last.pressure - settings.reliefSteps * STEP;
      return [pressure > 0 ? { ...last, pressure } : initial];
    }
    if (gain === "neutral") return press(last, settings.neutralPercent, attempt);
    if (pace) return press(last, settings.waitPercent, attempt);
    const partly = gain === "empty" || (lenient && steps.every((step) => step.refusedItem));
    return press(last, partly ? settings.emptyPercent : STEP, attempt);
  },

  blocked: (last, ref) => press(last, STEP, { ref, gain: "idle" }),
};
