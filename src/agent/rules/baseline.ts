// A stretch of work far longer than is usual for this user's own runs. A hard task is long too, so
// this only ever warns: once at each multiple of its limit.

import type { StepRef } from "../../core/agent-evidence.js";
import type { AgentRules } from "../../core/agent-presets.js";
import type { RunState } from "../run/state.js";
import { plural } from "../util.js";
import type { Signal } from "./rule.js";

export function baseline(
  { steps, turnStart, baselineWarnedAt, milestones }: RunState,
  latest: StepRef,
  settings?: AgentRules["baseline"],
): Signal<"baseline"> | undefined {
  if (!settings) return undefined;
  const { usualSteps, warnFactor } = settings;
  const limit = usualSteps * warnFactor;
  const milestone = milestones.at(-1);
  const start = milestone?.step ?? turnStart;
  if (steps - Math.max(start, baselineWarnedAt) < limit) return undefined;
  const count = steps - start;
  const since = milestone ? "the last milestone" : "the user's last message";
  return {
    rule: "baseline",
    action: "warn",
    count,
    limit,
    setting: { name: "baseline.usualSteps", value: usualSteps },
    steps: [latest],
    observed: `This run has taken ${plural(count, "step")} since ${since}, where healthy runs take up to ${usualSteps}.`,
    details: { usualSteps },
  };
}
