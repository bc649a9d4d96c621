// Failures that keep coming back to errors already seen, in any order, whatever is read or edited
// in between. An unseen error starts the count again, and so does the success of what was failing.

import type { StepRef } from "../../core/agent-evidence.js";
import { CAPS, FAILURE_WEIGHTS } from "../../core/agent-presets.js";
import { isProgress } from "../progress/gain.js";
import type { Step } from "../progress/step.js";
import { batchOf, ON_SCREEN } from "../read/call.js";
import { type ErrorPrint, similarPercent } from "../read/failure.js";
import { append, plural } from "../util.js";
import { type AttemptRule, withStep } from "./rule.js";

const initial = {
  /** The distinct errors seen, and the operations that failed with them. */
  errors: [] as ErrorPrint[],
  operations: [] as string[],
  failures: 0,
  count: 0,
  /** Whether any call since the last failure had new arguments. */
  varied: false,
  /** Attempts since the last failure. */
  quiet: 0,
  steps: [] as StepRef[],
};

type Cluster = typeof initial;

const ladder = { warn: "warnFailures", stop: "stopFailures" } as const;

function alike(known: ErrorPrint, error: ErrorPrint, percent: number, lenient: boolean): boolean {
  // The same error in a new place, or fewer of them, shows that the last change did something.
  if (lenient && (error.location !== known.location || error.problems < known.problems))
    return false;
  if (known.location !== undefined && known.location === error.location) return true;
  if (known.code !== undefined && known.code === error.code) return true;
  return similarPercent(known, error) >= percent;
}

function resolves(step: Step, { operations }: Cluster): boolean {
  if (step.error) return Boolean(step.advanced);
  const { call, screen, gain } = step;
  // A click that times out may still have worked, as the next look at the screen shows.
  const mended = [call.operation, batchOf(call), screen && ON_SCREEN];
  if (gain === "neutral") return operations.includes(call.id);
  return isProgress(gain) && operations.some((operation) => mended.includes(operation));
}

export const errorCluster: AttemptRule<"error-cluster", Cluster> = {
  name: "error-cluster",
  initial,

  next(last, attempt, { settings, lenient }) {
    const varied = last.varied || attempt.steps.some((step) => step.newArgs);
    // A new command that fails in silence, such as `test -f`, has answered a question.
    const failed = attempt.steps.filter((step) => step.error && step.gain !== "empty");
    if (attempt.steps.some((step) => resolves(step, last))) return [initial];
    if (failed.length === 0)
      return [last.failures ? { ...last, varied, quiet: last.quiet + 1 } : last];

    let { errors } = last;
    for (const step of failed) {
      const error = step.error as ErrorPrint;
      if (!errors.some((known) => alike(known, error, settings.similarPercent, lenient)))
        errors = append(errors, error, CAPS.errors);
    }
    const before = errors === last.errors && last.quiet < settings.quietCalls ? last : initial;
    const failing = failed.map(({ call, newArgs }) => (newArgs ? batchOf(call) : call.operation));
    const operations = [...new Set([...before.operations, ...failing])].slice(-CAPS.errors);
    const failures = before.failures + 1;
    const isVerbatim = last.quiet === 0 && attempt.gain === "idle";
    let weight = varied ? FAILURE_WEIGHTS[lenient && isVerbatim ? "verbatim" : "varied"] : 1;
    if (lenient && failed.every((step) => step.refusedItem || step.afterChange))
      weight = FAILURE_WEIGHTS.doubtful;
    const count = failures > 1 ? before.count + weight : 1;
    const steps = withStep(before.steps, attempt.ref);
    const state = { errors, operations, failures, count, varied: false, quiet: 0, steps };
    const observed = () =>
      `The last ${plural(failures, "failure")} brought back errors seen before.`;
    const details = { failures, errors: errors.length };
    return [state, { count, ladder, steps, sample: failed[0]?.sample, observed, details }];
  },
};
