// The same call with the same result, in a row. A result that matches only after masking adds a
// half step, since what was masked may be the point, as in a timing.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS, HALF_STEP } from "../../core/agent-presets.js";
import type { Step } from "../progress/step.js";
import type { Attempt } from "./attempt.js";
import { type Context, type Rule, type Signal, subject, withStep } from "./rule.js";

type State = {
  raw: string;
  masked: string;
  calls: number;
  count: number;
  steps: StepRef[];
};

/** The same within one round, which would otherwise be one attempt however many calls it made. */
function inRound(
  { steps }: Attempt,
  { limits }: Context<"identical-call">,
): Signal<"identical-call"> | undefined {
  let [first, count] = [0, 0];
  // The steps are sorted, so equal ones are neighbours.
  for (const [at, { call, masked, raw, sample }] of steps.entries()) {
    const start = steps[first] as Step;
    if (call.id !== start.call.id || masked !== start.masked) [first, count] = [at, 0];
    count += first === at || raw === start.raw ? 1 : HALF_STEP;
    const rung = limits.climb(count, { stop: "stopRoundCalls" });
    if (!rung) continue;
    const equal = steps.slice(first, at + 1);
    return {
      rule: "identical-call",
      ...rung,
      steps: equal.slice(-CAPS.evidenceSteps).map((step) => step.ref),
      sample,
      observed: `The same ${JSON.stringify(call.tool)} call gave the same result ${equal.length} times in one round.`,
      details: { exact: count === equal.length },
    };
  }
  return undefined;
}

export const identicalCall: Rule<"identical-call", State> = {
  name: "identical-call",
  initial: { raw: "", masked: "", calls: 0, count: 0, steps: [] },

  next(last, attempt, context) {
    const { limits } = context;
    const flood = attempt.steps.length > 1 && inRound(attempt, context);
    if (flood) return [last, flood];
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
    const what =
      attempt.category === "reply"
        ? "reply came with no call"
        : `${subject(attempt)} gave the same result`;
    const observed = `The same ${what} ${calls} times in a row${apart}.`;
    const { sample } = attempt;
    return [
      state,
      { rule: "identical-call", ...rung, steps, sample, observed, details: { exact } },
    ];
  },
};
