import type { Milestone, StallClass } from "../../core/agent-evidence.js";
import { CAPS } from "../../core/agent-presets.js";
import type { Finding } from "../../core/verdict.js";
import { orDefault } from "../util.js";
import type { FindingCounts, RunState, Totals } from "./state.js";

type Counter = "steps" | "stepsSinceMilestone" | "newStates" | "blockedCalls" | "passes" | "bytes";

export interface AgentReport {
  /** The finding that halted the run, or that would have in observe mode. */
  halted?: Finding;
  /** The latest findings, with those that a stronger one outranked and those of sub-agents. */
  findings: Finding[];
  /** Every finding ever made, counted by rule. */
  findingsByRule: FindingCounts;
  counters: Pick<RunState, Counter | "compactions">;
  milestones: Milestone[];
  /** This guard's own halts, by class. */
  stalls: Record<StallClass, number>;
  children: (AgentReport & { id: string })[];
  /** The sub-agents that made room for later ones. */
  foldedChildren: Totals;
}

export function reportOf(state: RunState, children: AgentReport["children"]): AgentReport {
  const { steps, stepsSinceMilestone, newStates, blockedCalls, passes, bytes, compactions } = state;
  const { findings, findingsByRule, milestones, stalls } = state;
  return {
    halted: state.turn.halt,
    findings,
    findingsByRule,
    counters: { steps, stepsSinceMilestone, newStates, blockedCalls, passes, bytes, compactions },
    milestones,
    stalls,
    children,
    foldedChildren: state.folded,
  };
}

/** A milestone is never lost to its data, which may well be something a tool returned. */
export function milestoneData(data: unknown): unknown {
  const json = orDefault(() => JSON.stringify(data));
  if (json && json.length <= CAPS.milestoneChars) return JSON.parse(json);
  return `(left out: not JSON of up to ${CAPS.milestoneChars} characters)`;
}

/** Of a child and all below it. Its count of findings already includes theirs. */
export function totalsOf(child: AgentReport): Totals {
  const totals = { children: 0, steps: 0, findings: 0 };
  const add = ({ counters, foldedChildren, children }: AgentReport) => {
    totals.children += 1 + foldedChildren.children;
    totals.steps += counters.steps + foldedChildren.steps;
    children.forEach(add);
  };
  add(child);
  for (const count of Object.values(child.findingsByRule)) totals.findings += count;
  return totals;
}

export function addTotals(sum: Totals, totals: Totals, sign: 1 | -1): void {
  sum.children += sign * totals.children;
  sum.steps += sign * totals.steps;
  sum.findings += sign * totals.findings;
}
