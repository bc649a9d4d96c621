// Words a rule's signal as a finding, with the evidence that every finding carries.

import type { StallClass } from "../core/agent-evidence.js";
import { type Finding, halts } from "../core/verdict.js";
import { ADVICE } from "./ladder.js";
import { RULES } from "./rules/index.js";
import type { Signal } from "./rules/rule.js";
import type { State } from "./state.js";
import { plain } from "./util.js";

/** A budget says nothing of why a run was slow, so only the rules that judge calls name a stall. */
function stallOf({ rule, action }: Signal, { turn }: State): StallClass | undefined {
  if (!(rule in RULES) || !(halts({ action }) || action === "replan")) return undefined;
  return turn.rereadLead > 0 ? "amnesia" : "no-gradient";
}

export function findingOf(
  signal: Signal,
  state: State,
  enforced: boolean,
  path: string[],
): Finding {
  const { rule, action: asked, observed, advice, details, ...measure } = signal;
  const { stepsSinceMilestone, newStates } = state;
  // The top of the ladder: a person has already been asked, and nothing has come of it.
  const action = asked === "ask" && state.asked ? "stop" : asked;
  const counters = `Steps since the last milestone: ${stepsSinceMilestone}. New states: ${newStates}.`;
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
