// Puts an attempt to every rule, under the limits that apply to its tools.

import type { StepRef } from "../../core/agent-evidence.js";
import { AGENT_PRESETS, type AgentRules } from "../../core/agent-presets.js";
import { mergeRules } from "../../core/limits.js";
import { halts } from "../../core/verdict.js";
import type { Call } from "../read/call.js";
import type { Attempt } from "../rules/attempt.js";
import { type CallRule, RULES, type RuleStates } from "../rules/index.js";
import { Limits } from "../rules/limits.js";
import { type Context, type Rule, type Signal, WAIT_ADVICE } from "../rules/rule.js";
import type { AgentSettings } from "./settings.js";
import type { Turn } from "./state.js";

type Subject = Pick<Attempt, "category" | "pace" | "limits">;

/** Undefined if the rule is off for these calls. */
export function contextFor<Name extends CallRule>(
  rule: Name,
  { category, pace: own, limits: overrides }: Subject,
  turn: Turn,
  { agentRules, preset }: AgentSettings,
): Context<Name> | undefined {
  const { lenient, limits: defaults } = AGENT_PRESETS[preset];
  let settings: AgentRules[Name] | undefined = agentRules[rule];
  if (overrides?.[rule] !== undefined) {
    const base = { [rule]: settings ?? defaults[rule] } as Pick<AgentRules, Name>;
    settings = mergeRules({ limits: base, off: [] }, overrides)[rule];
  }
  const waiting = turn.waited || category === "wait";
  const categories = waiting ? ["wait", category] : [category];
  const pace = waiting ? "wait" : own;
  return (
    settings && {
      limits: new Limits(rule, settings, { categories, pace }),
      lenient,
      pace,
    }
  );
}

type AnyRule = Rule<CallRule, unknown>;
type Judgement = [RuleStates, Signal[]];

/** The rules' states after `ask` is put to each, and what they say. `turn` is left as it was. */
function consult(
  subject: Subject,
  turn: Turn,
  settings: AgentSettings,
  ask: (
    rule: AnyRule,
    state: unknown,
    context: Context<CallRule>,
  ) => [unknown, Signal?] | undefined,
): Judgement {
  const states: Record<string, unknown> = { ...turn.rules };
  const signals: Signal[] = [];
  for (const [key, rule] of Object.entries(RULES) as [string, AnyRule][]) {
    const context = contextFor(rule.name, subject, turn, settings);
    const answer = context && ask(rule, states[key] ?? rule.initial, context);
    if (!answer) continue;
    const [state, signal] = answer;
    states[key] = state;
    if (signal) signals.push(advised(signal, context));
  }
  return [states, signals];
}

/** To be told to try something different is of no use to a model that has to wait. */
const advised = (signal: Signal, { pace }: Pick<Context<CallRule>, "pace">): Signal =>
  pace === "wait" && !halts(signal) ? { ...signal, advice: WAIT_ADVICE } : signal;

export const judge = (attempt: Attempt, turn: Turn, settings: AgentSettings): Judgement =>
  consult(attempt, turn, settings, (rule, state, context) => rule.next(state, attempt, context));

/** The block that a call has earned, if any. `blocked` is the number that it would have. */
export const judgeBefore = (call: Call, blocked: number, turn: Turn, settings: AgentSettings) =>
  consult(call, turn, settings, (rule, state, context) => [
    state,
    rule.before?.(state, call, blocked, context),
  ])[1][0];

/** A blocked call has no result to judge, but it is a step that brought nothing. */
export const judgeBlocked = (
  call: Subject,
  ref: StepRef,
  turn: Turn,
  settings: AgentSettings,
): Judgement =>
  consult(call, turn, settings, (rule, state, context) => rule.blocked?.(state, ref, context));
