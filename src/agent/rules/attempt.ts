import type { ToolLimits } from "../../core/agent-options.js";
import { best } from "../progress/gain.js";
import type { Step } from "../progress/step.js";

/** One call, or the calls of one round: what the rules count. */
export type RunAttempt = ReturnType<typeof attemptOf>;

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** The steps are sorted, so the order in which their results came makes no difference. */
export function attemptOf(results: Step[]) {
  const steps = results.toSorted(
    (a, b) => compare(a.call.id, b.call.id) || compare(a.masked, b.masked),
  );
  const [{ call, sample }] = steps as [Step];
  const calls = steps.map((step) => step.call.id).filter((id, at, ids) => id !== ids[at - 1]);
  const limits = steps.map((step) => step.call.limits).filter(Boolean);
  return {
    steps,
    /** The distinct calls, and the same as one key. */
    calls,
    id: calls.join(),
    /** The first step, which stands for the attempt in evidence. */
    ref: (results[0] as Step).ref,
    category: steps.every((step) => step.call.category === call.category) ? call.category : "other",
    pace: steps.find((step) => step.pace)?.pace,
    /** The most that any step added. */
    gain: steps.map((step) => step.gain).reduce(best),
    /** Whether a write changed some state. */
    wrote: steps.some((step) => step.write?.effect === "changed"),
    limits: limits.length > 0 ? (Object.assign({}, ...limits) as ToolLimits) : undefined,
    sample,
  };
}
