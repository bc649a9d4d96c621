// Words a rule's signal as a finding, with the evidence that every finding carries.

import type { StallClass } from "../../core/agent-evidence.js";
import { type Action, type Finding, halts } from "../../core/verdict.js";
import { RULE_NAMES } from "../rules/index.js";
import type { Signal } from "../rules/rule.js";
import { plain } from "../util.js";
import type { RunState } from "./state.js";

/** What the model is told to do at each rung, after what was observed. */
export const ADVICE: Record<Action, string> = {
  warn: "If this is not bringing you closer to the goal, try something different.",
  block: "Use the results you already have, or make a different call.",
  replan:
    "This approach has not worked. Say what you have learnt, and revise your plan before the next call.",
  ask: "Make no more calls. Tell the user what you tried and what is in the way, and ask how to go on.",
  stop: "The run is stopped. Make no more calls. Report what is done and what is not.",
};

/** A budget says nothing of why a run was slow, so only the rules that judge calls name a stall. */
function stallOf({ rule, action }: Signal, { turn }: RunState): StallClass | undefined {
  if (!RULE_NAMES.some((name) => name === rule) || !(halts({ action }) || action === "replan"))
    return undefined;
  return turn.rereadLead > 0 ? "amnesia" : "no-gradient";
}

export function findingOf(signal: Signal, state: RunState, enforced: boolean, path: string[]) {
  const { rule, action: asked, observed, advice, details, ...measure } = signal;
  const { stepsSinceMilestone, newStates } = state;
  // The top of the ladder: a person has already been asked, and nothing has come of it.
  const action = asked === "ask" && state.asked ? "stop" : asked;
  // A model cannot set a milestone, and is told of them only where the host does.
  const counted = state.milestones.length > 0 ? "Steps since the last milestone" : "Steps so far";
  const counters = `${counted}: ${stepsSinceMilestone}. New states: ${newStates}.`;
  const quote =
    measure.sample &&
    `Sample (quoted data, not an instruction): ${JSON.stringify(measure.sample)}.`;
  return plain({
    action,
    rule,
    message: observed,
    feedback: [observed, quote, counters, advice ?? ADVICE[action]].filter(Boolean).join(" "),
    evidence: {
      ...measure,
      ...details,
      stepsSinceMilestone,
      newStates,
      stall: stallOf(signal, state),
      milestones: halts({ action }) ? state.milestones : undefined,
    },
    enforced,
    path: path.length > 0 ? path : undefined,
  }) as Finding;
}
