// Actions that report success, each followed by a look that shows nothing new: edits after which
// the file reads the same, or clicks after which the screen does. New output starts the count again.

import type { StepRef } from "../../core/agent-evidence.js";
import { plural } from "../util.js";
import { type AttemptRule, withStep } from "./rule.js";

const initial = {
  /** The file that the latest action named, if any, and whether a look has followed that action. */
  target: undefined as number | undefined,
  looked: true,
  count: 0,
  steps: [] as StepRef[],
};
const ladder = { warn: "warnActions", ask: "askActions" } as const;

export const noEffect: AttemptRule<"no-effect", typeof initial> = {
  name: "no-effect",
  initial,

  next(last, attempt) {
    const learnt = attempt.steps.some((step) => step.gain === "change" && !step.write);
    if (attempt.gain === "news" || learnt) return [initial];
    let state = last;
    const action = attempt.steps.find((step) => step.gain === "change" && step.write);
    if (action) {
      const { target, shell } = action.call;
      // What a command that names no file has changed may be anywhere.
      if (shell && target === undefined) return [initial];
      state = { ...(target === last.target ? last : initial), target, looked: false };
    }
    const look = attempt.steps.find(
      ({ call }) => call.category === "exploration" && call.target === state.target,
    );
    if (!look || state.looked || (look.short && state.target === undefined)) return [state];

    const count = state.count + 1;
    const steps = withStep(state.steps, attempt.ref);
    const observed = () =>
      `${plural(count, "action")} in a row reported success, and a look after each showed no change.`;
    return [
      { ...state, looked: true, count, steps },
      { count, ladder, steps, sample: look.sample, observed, details: {} },
    ];
  },
};
