// The guard's own refusals, in a row. Under greedy decoding a retry is nearly the same pass, and a
// blocked call is simply made again, so each needs an end of its own.

import type { StepRef } from "../../core/agent-evidence.js";
import type { RuleTally } from "./rule.js";

/** `rules` are the stream rules that stopped the latest passes. */
export const stoppedPasses = (count: number, rules: string[]): RuleTally<"repeated-stop"> => ({
  count,
  ladder: { stop: "stopPasses" },
  steps: [],
  observed: () => (count > 1 ? `${count} passes in a row were stopped.` : "A pass was stopped."),
  details: { rules },
});

export const blockedRounds = (
  count: number,
  steps: StepRef[],
  blocked: number,
): RuleTally<"repeated-call"> => ({
  count,
  ladder: { stop: "stopBlockedRounds" },
  steps,
  observed: () => `Every call of the last ${count} rounds was a repeat, and was blocked.`,
  details: { blocked },
});
