// Steps that add nothing, however much the calls differ. Each raises the pressure and progress
// lowers it, so a stray novelty in a long stall delays the next rung and does not cancel it.

import type { StepRef } from "../../core/agent-evidence.js";
import { halts } from "../../core/verdict.js";
import { isProgress } from "../progress/gain.js";
import { plural } from "../util.js";
import type { Attempt } from "./attempt.js";
import { type Context, type Rule, type Signal, withStep } from "./rule.js";

type State = {
  /** In hundredths of a step, so that shares add up exactly. */
  pressure: number;
  idleSteps: number;
  steps: StepRef[];
};

const STEP = 100;
const initial: State = { pressure: 0, idleSteps: 0, steps: [] };

function press(
  last: State,
  share: number,
  step: Pick<Attempt, "ref" | "sample">,
  { limits }: Context<"stagnation">,
): [State, Signal<"stagnation">?] {
  const pressure = last.pressure + share;
  const idleSteps = last.idleSteps + 1;
  const steps = withStep(last.steps, step);
  const state = { pressure, idleSteps, steps };
  const ladder = { warn: "warnSteps", replan: "replanSteps", ask: "askSteps" } as const;
  const rung = limits.climb(pressure / STEP, ladder);
  if (!rung) return [state];
  const observed = `${plural(idleSteps, "recent step")} brought nothing new.`;
  const { sample } = step;
  return [state, { rule: "stagnation", ...rung, steps, sample, observed, details: { idleSteps } }];
}

export const stagnation: Rule<"stagnation", State> = {
  name: "stagnation",
  initial,

  next(last, attempt, context) {
    const { gain } = attempt;
    const { reliefSteps, neutralPercent, emptyPercent, waitPercent } = context.limits.settings;
    if (isProgress(gain)) {
      const pressure = last.pressure - reliefSteps * STEP;
      return [pressure > 0 ? { ...last, pressure } : initial];
    }
    if (gain === "neutral") {
      // A thought is what a warning asks for, so it draws none of its own.
      const [state, signal] = press(last, neutralPercent, attempt, context);
      return signal && halts(signal) ? [state, signal] : [state];
    }
    if (context.pace) return press(last, waitPercent, attempt, context);
    const refusedItems = context.lenient && attempt.steps.every((step) => step.refusedItem);
    return press(last, gain === "empty" || refusedItems ? emptyPercent : STEP, attempt, context);
  },

  blocked: (last, ref, context) => press(last, STEP, { ref }, context),
};
