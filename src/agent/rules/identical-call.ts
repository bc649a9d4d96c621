// The same call with the same result, in a row. A result that matches only after masking adds a
// half step, since what was masked may be the point, as in a timing.

import type { StepRef } from "../../core/agent-evidence.js";
import { HALF_STEP } from "../../core/agent-presets.js";
import { type Rule, subject, withStep } from "./rule.js";

type State = {
  raw: string;
  masked: string;
  calls: number;
  count: number;
  steps: StepRef[];
};

export const identicalCall: Rule<"identical-call", State> = {
  initial: { raw: "", masked: "", calls: 0, count: 0, steps: [] },

  next(last, attempt, { limits }) {
    const raw = attempt.steps.map((step) => step.raw).join();
    const masked = attempt.steps.map((step) => `${step.call.id}:${step.masked}`).join();
    if (masked !== last.masked || attempt.wrote) {
      return [{ raw, masked, calls: 1, count: 1, steps: [attempt.ref] }];
    }
    const calls = last.calls + 1;
    const count = last.count + (raw === last.raw ? 1 : HALF_STEP);
    const steps = withStep(last.steps, attempt);
    const state = { raw, masked, calls, count, steps };
    const rung = limits.climb(count, { warn: "warnCalls", stop: "stopCalls" });
    if (!rung) return [state];
    const exact = count === calls;
    const apart = exact ? "" : ", apart from times and ids";
    const observed = `The same ${subject(attempt)} gave the same result ${calls} times in a row${apart}.`;
    const { sample } = attempt;
    return [
      state,
      { rule: "identical-call", ...rung, steps, sample, observed, details: { exact } },
    ];
  },
};
