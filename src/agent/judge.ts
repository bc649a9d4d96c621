// Puts an attempt to every rule, under the limits that apply to its tools.

import { AGENT_PRESETS, type AgentRules } from "../core/agent-presets.js";
import { mergeRules } from "../core/limits.js";
import type { Settings } from "../core/options.js";
import type { Attempt } from "./attempt.js";
import { type CallRule, RULE_NAMES, RULES, type RuleStates } from "./rules/index.js";
import type { Context, Rule, Signal } from "./rules/rule.js";
import type { Turn } from "./state.js";

type Subject = Pick<Attempt, "category" | "limits">;

/** Undefined if the rule is off for these calls. */
export function contextFor<Name extends CallRule>(
  rule: Name,
  { category, limits: overrides }: Subject,
  { waited }: Turn,
  { agentRules, preset }: Settings,
): Context<Name> | undefined {
  const { lenient, limits: defaults } = AGENT_PRESETS[preset];
  let limits: AgentRules[Name] | undefined = agentRules[rule];
  if (overrides?.[rule] !== undefined) {
    const base = { [rule]: limits ?? defaults[rule] } as Pick<AgentRules, Name>;
    limits = mergeRules({ limits: base, off: [] }, overrides)[rule];
  }
  const waiting = waited || category === "wait";
  return (
    limits && {
      limits,
      lenient,
      waiting,
      pick(limit) {
        const key = waiting && "wait" in limit ? "wait" : category;
        return Object.hasOwn(limit, key) ? (limit[key] as number) : limit.other;
      },
    }
  );
}

/** The rules' states after `attempt`, and what they have to say. `turn` is left as it was. */
export function judge(attempt: Attempt, turn: Turn, settings: Settings): [RuleStates, Signal[]] {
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
