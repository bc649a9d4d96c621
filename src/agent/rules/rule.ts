import type { AgentDetails, Measure, StepRef } from "../../core/agent-evidence.js";
import { type AgentRules, CAPS } from "../../core/agent-presets.js";
import type { Action } from "../../core/verdict.js";
import type { Pace } from "../progress/step.js";
import type { CallPrint } from "../read/call.js";
import { append } from "../util.js";
import type { RunAttempt } from "./attempt.js";

type AgentRuleName = keyof AgentRules;

/** What a rule has counted. Whether that is too much is for its ladder to say. */
export interface RuleTally<Name extends AgentRuleName>
  extends Pick<Measure, "count" | "steps" | "sample"> {
  /** For each action, the setting that holds its limit. */
  ladder: { [Rung in Action]?: keyof AgentRules[Name] & string };
  pace?: Pace;
  /** One sentence on what was observed, with no content in it. */
  observed(): string;
  details: AgentDetails[Name];
  /** In place of the usual advice for the action. */
  advice?: string;
}

/** A tally that has reached a limit, before it is worded as a finding. */
export type Signal<Name extends AgentRuleName = AgentRuleName> = Measure &
  Pick<RuleTally<Name>, "details" | "advice"> & { rule: Name; action: Action; observed: string };

export interface RuleContext<Name extends AgentRuleName> {
  settings: AgentRules[Name];
  lenient: boolean;
}

export type Counted<Name extends AgentRuleName, State> = [State, RuleTally<Name>?];

/**
 * A rule over attempts. Its state is plain JSON and is never changed in place: each result of a
 * round is judged again from the state before that round.
 */
export interface AttemptRule<Name extends AgentRuleName, State> {
  /** The name that its settings and its findings have. */
  name: Name;
  initial: State;
  next(state: State, attempt: RunAttempt, context: RuleContext<Name>): Counted<Name, State>;
  /** For a rule that can refuse a call. `blocked` is the number that this block would have. */
  before?(state: State, call: CallPrint, blocked: number): RuleTally<Name>;
  /** For a rule that also counts the calls that were not run. */
  blocked?(state: State, ref: StepRef, context: RuleContext<Name>): Counted<Name, State>;
}

export const withStep = (steps: StepRef[], ref: StepRef): StepRef[] =>
  append(steps, ref, CAPS.evidenceSteps);

/** Names the calls of an attempt for the model. A tool's name is the model's text, so it is quoted. */
export const subject = ({ steps, ref }: RunAttempt): string =>
  steps.length > 1 ? `round of ${steps.length} calls` : `${JSON.stringify(ref.tool)} call`;
