import type { StepRef } from "../../core/agent-evidence.js";
import type { ToolLimits } from "../../core/agent-options.js";
import { best, type Gain } from "../progress/gain.js";
import type { Pace, Step } from "../progress/step.js";

/** One call, or the calls of one round: what the rules count. */
export interface Attempt {
  steps: Step[];
  /** The distinct calls, and the same as one key. */
  calls: string[];
  id: string;
  /** The first step, which stands for the attempt in evidence. */
  ref: StepRef;
  /** The calls' one category, or "other". */
  category: string;
  pace?: Pace;
  /** The most that any step added. */
  gain: Gain;
  /** Whether a write changed some state. */
  wrote: boolean;
  limits?: ToolLimits;
  sample?: string;
}

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** The steps are sorted, so the order in which their results came makes no difference. */
export function attemptOf(results: Step[]): Attempt {
  const steps = results.toSorted(
    (a, b) => compare(a.call.id, b.call.id) || compare(a.masked, b.masked),
  );
  const [{ call, sample }] = steps as [Step];
  const { category } = call;
  const calls = steps.map((step) => step.call.id).filter((id, at, ids) => id !== ids[at - 1]);
  const limits = steps.map((step) => step.call.limits);
  return {
    steps,
    calls,
    id: calls.join(),
    ref: (results[0] as Step).ref,
    category: steps.every((step) => step.call.category === category) ? category : "other",
    pace: steps.find((step) => step.pace)?.pace,
    gain: steps.map((step) => step.gain).reduce(best),
    wrote: steps.some((step) => step.write?.effect === "changed"),
    limits: limits.some(Boolean) ? Object.assign({}, ...limits) : undefined,
    sample,
  };
}
