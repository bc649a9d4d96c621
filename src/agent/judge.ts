// Puts an attempt to every rule, under the limits that apply to its tools.

import { AGENT_PRESETS, type AgentRules } from "../core/agent-presets.js";
import { mergeRules } from "../core/limits.js";
import type { Attempt } from "./attempt.js";
import { Limits } from "./limits.js";
import { type CallRule, RULE_NAMES, RULES, type RuleStates } from "./rules/index.js";
import type { Context, Rule, Signal } from "./rules/rule.js";
import type { AgentSettings } from "./settings.js";
import type { Turn } from "./state.js";

type Subject = Pick<Attempt, "category" | "limits">;

/** Undefined if the rule is off for these calls. */
export function contextFor<Name extends CallRule>(
  rule: Name,
  { category, limits: overrides }: Subject,
  turn: Turn,
  { agentRules, preset, promptCount }: AgentSettings,
): Context<Name> | undefined {
  const { lenient, limits: defaults } = AGENT_PRESETS[preset];
  let settings: AgentRules[Name] | undefined = agentRules[rule];
  if (overrides?.[rule] !== undefined) {
    const base = { [rule]: settings ?? defaults[rule] } as Pick<AgentRules, Name>;
    settings = mergeRules({ limits: base, off: [] }, overrides)[rule];
  }
  const waiting = turn.waited || category === "wait";
  const categories = waiting ? ["wait", category] : [category];
  // The numbers of a preset that is not lenient are published, and nothing raises them.
  const askedCount = lenient ? Math.max(turn.askedCount, promptCount) : 0;
  return (
    settings && { limits: new Limits(rule, settings, { categories, askedCount }), lenient, waiting }
  );
}

/** The rules' states after `attempt`, and what they have to say. `turn` is left as it was. */
export function judge(
  attempt: Attempt,
  turn: Turn,
  settings: AgentSettings,
): [RuleStates, Signal[]] {
  const states: Record<string, unknown> = { ...turn.rules };
  const signals: Signal[] = [];
  for (const name of RULE_NAMES) {
    const context = contextFor(name, attempt, turn, settings);
    if (!context) continue;
    const rule = RULES[name] as Rule<CallRule, unknown>;
    const [state, signal] = rule.next(states[name] ?? rule.initial, attempt, context);
    states[name] = state;
    if (signal) signals.push(signal);
  }
  return [states, signals];
}
