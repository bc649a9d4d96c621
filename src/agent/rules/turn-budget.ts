// Bytes generated across passes with nothing to show for them. It recognises nothing, so it also
// ends a turn made of short passes that are each harmless.

import type { AgentRules } from "../../core/agent-presets.js";
import { plural } from "../util.js";
import type { Signal } from "./rule.js";

/** Since the turn began, a write changed state, or a milestone was reached. */
export interface Spending {
  bytes: number;
  passes: number;
}

export function turnBudget(
  { bytes, passes }: Spending,
  limits?: AgentRules["turn-budget"],
): Signal<"turn-budget"> | undefined {
  if (!limits || bytes < limits.maxBytes) return undefined;
  // The count at which the rule was met, so that the finding does not depend on chunking.
  const limit = limits.maxBytes;
  return {
    rule: "turn-budget",
    action: "stop",
    count: limit,
    limit,
    setting: { name: "turn-budget.maxBytes", value: limit },
    steps: [],
    observed: `This turn is over budget: ${plural(limit, "byte")} generated with no write or milestone.`,
    advice: "Commit to your leading option, and say what is left undone.",
    details: { passes },
  };
}
