// Puts a question to every rule, under the limits that apply to the calls concerned.

import type { CallRule, ToolLimits } from "../../core/agent-options.js";
import { AGENT_PRESETS, type AgentRules } from "../../core/agent-presets.js";
import { mergeRules } from "../../core/limits.js";
import type { Settings } from "../../core/options.js";
import { halts } from "../../core/verdict.js";
import type { RunAttempt } from "../rules/attempt.js";
import { RULES, type RuleStates } from "../rules/index.js";
import { climb } from "../rules/ladder.js";
import type { AttemptRule, Counted, RuleContext, Signal } from "../rules/rule.js";

/** To be told to try something different is of no use to a model that has to wait. */
const WAIT_ADVICE =
  "If you are waiting for something, make one long wait, or one call that blocks until it is done, in place of many short checks.";

type AnyRule = AttemptRule<CallRule, unknown>;
type Subject = { category: string } & Partial<Pick<RunAttempt, "limits" | "pace">>;
export type Question = (
  rule: AnyRule,
  state: unknown,
  context: RuleContext<CallRule>,
) => Counted<CallRule, unknown> | undefined;

const ALL = /* @__PURE__ */ Object.entries(RULES).map(([key, rule]) => ({
  key,
  rule: rule as AnyRule,
}));

export const BLOCKING = /* @__PURE__ */ ALL.filter(({ rule }) => rule.before);

/** A rule's settings with a tool's own laid over them. Undefined if the rule is off for it. */
export function settingsOf<Name extends CallRule>(rule: Name, all: Settings, own?: ToolLimits) {
  if (own?.[rule] === undefined) return all.agentRules[rule];
  const limits = { [rule]: all.agentRules[rule] ?? AGENT_PRESETS[all.preset].limits[rule] };
  return mergeRules({ limits: limits as Pick<AgentRules, Name>, off: [] }, own)[rule];
}

/** The rules' states after `ask` is put to each, and what they say. `last` is left as it was. */
export function consult(
  subject: Subject,
  last: RuleStates,
  all: Settings,
  ask: Question,
  rules = ALL,
) {
  const { lenient } = AGENT_PRESETS[all.preset];
  // Built key by key, since to spread `last` takes a tenth of a short step's time.
  const states: RuleStates & Record<string, unknown> = {};
  const signals: Signal[] = [];
  for (const { key, rule } of rules) {
    const settings = settingsOf(rule.name, all, subject.limits);
    const state = last[key as keyof RuleStates];
    const answer = settings && ask(rule, state ?? rule.initial, { settings, lenient });
    states[key] = answer ? answer[0] : state;
    const tally = answer?.[1];
    if (!tally || !settings) continue;
    const pace = tally.pace ?? subject.pace;
    const signal = climb(rule.name, settings, tally, subject.category, pace);
    if (signal && pace === "wait" && !halts(signal)) signal.advice = WAIT_ADVICE;
    if (signal) signals.push(signal);
  }
  return { states, signals };
}
