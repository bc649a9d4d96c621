// A model that only ever makes calls which are refused would go round for ever.

import type { StepRef } from "../../core/agent-evidence.js";
import type { AgentRules } from "../../core/agent-presets.js";
import { Limits } from "./limits.js";
import type { Signal } from "./rule.js";

/** Stops a run whose last rounds were each blocked in full. */
export function stopBlocked(
  steps: StepRef[],
  count: number,
  blocked: number,
  settings: AgentRules["repeated-call"],
): Signal<"repeated-call"> | undefined {
  const rung = new Limits("repeated-call", settings).climb(count, { stop: "stopBlockedRounds" });
  if (!rung) return undefined;
  const observed = `Every call of the last ${count} rounds was a repeat, and was blocked.`;
  return {
    rule: "repeated-call",
    ...rung,
    steps,
    observed,
    details: { blocked },
  };
}
