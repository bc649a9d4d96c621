// Calls of one category in a row: all reading and no doing, or all planning and no doing.

import type { StepRef } from "../../core/agent-evidence.js";
import { HALF_STEP } from "../../core/agent-presets.js";
import { isProgress } from "../progress/gain.js";
import { type Rule, withStep } from "./rule.js";

type State = {
  category: string;
  id: string;
  calls: number;
  count: number;
  steps: StepRef[];
};

const initial: State = { category: "", id: "", calls: 0, count: 0, steps: [] };

export const categoryStreak: Rule<"category-streak", State> = {
  name: "category-streak",
  initial,

  next(last, attempt, { limits, lenient }) {
    const { category, id, sample } = attempt;
    const restarts = category !== last.category || (lenient && isProgress(attempt.gain));
    const before = restarts ? initial : last;
    const calls = before.calls + 1;
    const count = before.count + (restarts || id === last.id ? 1 : HALF_STEP);
    const steps = withStep(before.steps, attempt);
    const state = { category, id, calls, count, steps };
    const rung = limits.climb(count, { warn: "warnCalls", stop: "stopCalls" });
    if (!rung) return [state];
    const observed = `The last ${calls} calls were all in the category ${JSON.stringify(category)}.`;
    return [
      state,
      { rule: "category-streak", ...rung, steps, sample, observed, details: { category } },
    ];
  },
};
