import type { AgentDetails, Measure, StepRef } from "../../core/agent-evidence.js";
import { type AgentRules, CAPS } from "../../core/agent-presets.js";
import type { Action } from "../../core/verdict.js";
import type { Pace } from "../progress/step.js";
import type { Call } from "../read/call.js";
import { append } from "../util.js";
import type { Attempt } from "./attempt.js";
import type { Limits } from "./limits.js";

/** What a rule has to say, before it is worded as a finding. */
export interface Signal<Name extends keyof AgentRules = keyof AgentRules> extends Measure {
  rule: Name;
  action: Action;
  /** One sentence on what was observed, with no content in it. */
  observed: string;
  details: AgentDetails[Name];
  /** In place of the usual advice for the action. */
  advice?: string;
}

export interface Context<Name extends keyof AgentRules> {
  limits: Limits<Name>;
  lenient: boolean;
  /** The calls' own, or "wait" for a look that comes straight after a wait. */
  pace?: Pace;
}

/**
 * A rule over attempts. Its state is plain JSON and is never changed in place: each result of a
 * round is judged again from the state before that round.
 */
export interface Rule<Name extends keyof AgentRules, State> {
  /** The name that its settings and its findings have. */
  name: Name;
  initial: State;
  next(state: State, attempt: Attempt, context: Context<Name>): [State, Signal<Name>?];
  /** For a rule that can refuse a call. `blocked` is the number that this block would have. */
  before?(
    state: State,
    call: Call,
    blocked: number,
    context: Context<Name>,
  ): Signal<Name> | undefined;
  /** For a rule that also counts the calls that were not run. */
  blocked?(state: State, ref: StepRef, context: Context<Name>): [State, Signal<Name>?];
}

export const withStep = (steps: StepRef[], { ref }: Pick<Attempt, "ref">): StepRef[] =>
  append(steps, ref, CAPS.evidenceSteps);

/** Names the calls of an attempt for the model. A tool's name is the model's text, so it is quoted. */
export const subject = ({ steps, ref }: Attempt): string => {
  if (steps.length > 1) return `round of ${steps.length} calls`;
  return `${JSON.stringify(ref.tool)} call`;
};

export const WAIT_ADVICE =
  "If you are waiting for something, make one long wait, or one call that blocks until it is done, in place of many short checks.";
