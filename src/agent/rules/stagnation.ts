// Steps that add nothing, however much the calls differ. Each raises the pressure and progress
// lowers it, so a stray novelty in a long stall delays the next rung and does not cancel it.

import type { StepRef } from "../../core/agent-evidence.js";
import { isProgress } from "../gain.js";
import { plural } from "../util.js";
import { type Rule, withStep } from "./rule.js";

type State = {
  /** In hundredths of a step, so that shares add up exactly. */
  pressure: number;
  idleSteps: number;
  steps: StepRef[];
};

const STEP = 100;
const initial: State = { pressure: 0, idleSteps: 0, steps: [] };

export const stagnation: Rule<"stagnation", State> = {
  initial,

  next(last, attempt, { limits, waiting }) {
    const { gain, sample } = attempt;
    if (gain === "neutral") return [last];
    if (isProgress(gain)) {
      const pressure = last.pressure - limits.settings.reliefSteps * STEP;
      return [pressure > 0 ? { ...last, pressure } : initial];
    }
    const share = gain === "empty" ? limits.settings.emptyPercent : STEP;
    const pressure = last.pressure + (waiting ? limits.settings.waitPercent : share);
    const idleSteps = last.idleSteps + 1;
    const steps = withStep(last.steps, attempt);
    const state = { pressure, idleSteps, steps };
    const count = pressure / STEP;
    const rung = limits.climb(count, { warn: "warnSteps", replan: "replanSteps", ask: "askSteps" });
    if (!rung) return [state];
    const observed = `${plural(idleSteps, "recent step")} brought nothing new.`;
    return [
      state,
      { rule: "stagnation", ...rung, steps, sample, observed, details: { idleSteps } },
    ];
  },
};
