// Passes stopped in a row. Under greedy decoding a retry is nearly the same pass, so retrying
// needs an end of its own.

import type { AgentRules } from "../../core/agent-presets.js";
import { Limits } from "./limits.js";
import type { Signal } from "./rule.js";

/** The passes stopped since one ended by itself, and the stream rules that stopped the latest. */
export interface Stops {
  count: number;
  rules: string[];
}

export function repeatedStop(
  { count, rules }: Stops,
  sample: string | undefined,
  settings?: AgentRules["repeated-stop"],
): Signal<"repeated-stop"> | undefined {
  const rung =
    settings && new Limits("repeated-stop", settings).climb(count, { stop: "stopPasses" });
  if (!rung) return undefined;
  return {
    rule: "repeated-stop",
    ...rung,
    steps: [],
    sample,
    observed: count > 1 ? `${count} passes in a row were stopped.` : "A pass was stopped.",
    details: { rules },
  };
}
