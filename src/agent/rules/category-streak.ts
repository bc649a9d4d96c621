// Calls of one category in a row: all reading and no doing, or all planning and no doing.

import type { StepRef } from "../../core/agent-evidence.js";
import { HALF_STEP } from "../../core/agent-presets.js";
import { isProgress } from "../progress/gain.js";
import { type AttemptRule, withStep } from "./rule.js";

const initial = { category: "", id: "", calls: 0, count: 0, steps: [] as StepRef[] };
const ladder = { warn: "warnCalls", stop: "stopCalls" } as const;

export const categoryStreak: AttemptRule<"category-streak", typeof initial> = {
  name: "category-streak",
  initial,

  next(last, { category, id, gain, ref, sample }, { lenient }) {
    const restarts = category !== last.category || (lenient && isProgress(gain));
    const before = restarts ? initial : last;
    const calls = before.calls + 1;
    const count = before.count + (restarts || id === last.id ? 1 : HALF_STEP);
    const steps = withStep(before.steps, ref);
    const observed = () =>
      `The last ${calls} calls were all in the category ${JSON.stringify(category)}.`;
    return [
      { category, id, calls, count, steps },
      { count, ladder, steps, sample, observed, details: { category } },
    ];
  },
};
