// The same call with the same result, in a row. A result that matches only after masking adds a
// half step, since what was masked may be the point, as in a timing.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS, HALF_STEP } from "../../core/agent-presets.js";
import type { Step } from "../progress/step.js";
import { type AttemptRule, subject, withStep } from "./rule.js";

const initial = { raw: "", masked: "", calls: 0, count: 0, steps: [] as StepRef[] };
const ladder = { warn: "warnCalls", stop: "stopCalls" } as const;

const printOf = ({ call, masked }: Step) => `${call.id}:${masked}`;

export const identicalCall: AttemptRule<"identical-call", typeof initial> = {
  name: "identical-call",
  initial,

  next(last, attempt) {
    const { ref, sample, category } = attempt;
    const raw = attempt.steps.map((step) => step.raw).join();
    const masked = attempt.steps.map(printOf).join();
    if (masked !== last.masked || attempt.wrote)
      return [{ raw, masked, calls: 1, count: 1, steps: [ref] }];
    const calls = last.calls + 1;
    const count = last.count + (raw === last.raw ? 1 : HALF_STEP);
    const steps = withStep(last.steps, ref);
    const exact = count === calls;
    const what =
      category === "reply" ? "reply came with no call" : `${subject(attempt)} gave the same result`;
    const observed = () =>
      `The same ${what} ${calls} times in a row${exact ? "" : ", apart from times and ids"}.`;
    return [
      { raw, masked, calls, count, steps },
      { count, ladder, steps, sample, observed, details: { exact } },
    ];
  },
};

/** The same within one round, which is otherwise one attempt however many calls it makes. */
export const identicalInRound: AttemptRule<"identical-call", undefined> = {
  name: "identical-call",
  initial: undefined,

  next(state, attempt) {
    if (attempt.steps.length < 2) return [state];
    const prints = attempt.steps.map(printOf);
    const equal = prints
      .map((print) => attempt.steps.filter((_, at) => prints[at] === print))
      .reduce((most, next) => (next.length > most.length ? next : most));
    const [{ call, raw, sample }] = equal as [Step];
    const count = equal.reduce((sum, step) => sum + (step.raw === raw ? 1 : HALF_STEP), 0);
    const steps = equal.slice(-CAPS.evidenceSteps).map((step) => step.ref);
    const observed = () =>
      `The same ${JSON.stringify(call.tool)} call gave the same result ${equal.length} times in one round.`;
    const details = { exact: count === equal.length };
    return [state, { count, ladder: { stop: "stopRoundCalls" }, steps, sample, observed, details }];
  },
};
