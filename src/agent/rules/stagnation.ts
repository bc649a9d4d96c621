// Steps that add nothing, however much the calls differ. Each raises the pressure and progress
// lowers it, so a stray novelty in a long stall delays the next rung and does not cancel it.

import type { StepRef } from "../../core/agent-evidence.js";
import { isProgress } from "../progress/gain.js";
import { plural } from "../util.js";
import { type AttemptRule, type Counted, withStep } from "./rule.js";

/** The pressure is in hundredths of a step, so that shares add up exactly. */
const STEP = 100;
const initial = { pressure: 0, idleSteps: 0, steps: [] as StepRef[] };
const LADDER = { warn: "warnSteps", replan: "replanSteps", ask: "askSteps" } as const;

type Pressure = typeof initial;

function press(
  last: Pressure,
  share: number,
  ref: StepRef,
  sample?: string,
  advises = true,
): Counted<"stagnation", Pressure> {
  const pressure = last.pressure + share;
  const idleSteps = last.idleSteps + 1;
  const steps = withStep(last.steps, ref);
  const ladder = advises ? LADDER : { ask: LADDER.ask };
  const observed = () => `${plural(idleSteps, "recent step")} brought nothing new.`;
  return [
    { pressure, idleSteps, steps },
    { count: pressure / STEP, ladder, steps, sample, observed, details: { idleSteps } },
  ];
}

export const stagnation: AttemptRule<"stagnation", Pressure> = {
  name: "stagnation",
  initial,

  next(last, { gain, pace, steps, ref, sample }, { settings, lenient }) {
    if (isProgress(gain)) {
      const pressure = last.pressure - settings.reliefSteps * STEP;
      return [pressure > 0 ? { ...last, pressure } : initial];
    }
    // A thought is what a warning asks for, so it draws none of its own.
    if (gain === "neutral") return press(last, settings.neutralPercent, ref, sample, false);
    if (pace) return press(last, settings.waitPercent, ref, sample);
    const partly = gain === "empty" || (lenient && steps.every((step) => step.refusedItem));
    return press(last, partly ? settings.emptyPercent : STEP, ref, sample);
  },

  blocked: (last, ref) => press(last, STEP, ref),
};
