import type { AgentEvidence } from "./agent-evidence.js";
import type { StreamEvidence } from "./stream-evidence.js";

/** From the mildest to the strongest. */
export const ACTIONS = ["warn", "block", "replan", "ask", "stop"] as const;
export type Action = (typeof ACTIONS)[number];

/** A server gave "repetition" as its finish reason, and an SDK kept nothing else of the stop. */
type ServerEvidence = { "finish-reason": Record<string, never> };

type Evidence = StreamEvidence & AgentEvidence & ServerEvidence;
export type RuleName = keyof Evidence;

/** What a rule saw and what to do about it. Checking `rule` narrows `evidence`. */
export type Finding<Rule extends RuleName = RuleName> = {
  [Name in Rule]: {
    action: Action;
    rule: Name;
    /** For a person. */
    message: string;
    /** For the model. */
    feedback: string;
    /** Plain JSON. */
    evidence: Evidence[Name];
    /** False for what observe mode would have done. */
    enforced: boolean;
    /** The ids from the root guard down to the sub-agent that this came from. */
    path?: string[];
  };
}[Rule];

export type StreamFinding = Finding<keyof StreamEvidence>;

export type Verdict = { readonly action: "continue" } | Finding;

export const CONTINUE: { readonly action: "continue" } = /* @__PURE__ */ Object.freeze({
  action: "continue",
});

/** Whether it ends a pass or a run. */
export const halts = ({ action }: { action: Action }): boolean =>
  action === "ask" || action === "stop";

/** False for a finding of an agent rule, which has no place in any text. */
export const isStreamFinding = <F extends Finding>(finding: F): finding is F & StreamFinding =>
  "offset" in finding.evidence;

/** The stronger of two findings; the first if they are as strong. */
export function stronger<F extends { action: Action }>(first: F | undefined, second: F): F {
  return first && ACTIONS.indexOf(first.action) >= ACTIONS.indexOf(second.action) ? first : second;
}
