// Compares what a rule counted with its limits.

import { type AgentRules, type ByCategory, CAPS } from "../../core/agent-presets.js";
import { ACTIONS } from "../../core/verdict.js";
import { excerpt } from "../util.js";
import type { RuleTally, Signal } from "./rule.js";

const STRONGEST_FIRST = /* @__PURE__ */ ACTIONS.toReversed();

/** A pace is what the result showed the call to be. Its value applies only if it is the higher. */
function categoryIn(values: ByCategory, category: string, pace?: string): string {
  const own = Object.hasOwn(values, category) ? category : "other";
  return pace && (values[pace] ?? 0) > (values[own] as number) ? pace : own;
}

/** The signal for the highest rung that the count has reached, if any. */
export function climb<Name extends keyof AgentRules>(
  rule: Name,
  settings: AgentRules[Name] | undefined,
  tally: RuleTally<Name>,
  category = "other",
  pace?: string,
): Signal<Name> | undefined {
  for (const action of STRONGEST_FIRST) {
    const name = tally.ladder[action];
    if (!name || !settings) continue;
    const given = settings[name] as number | ByCategory;
    const key = typeof given === "number" ? undefined : categoryIn(given, category, pace);
    const limit = (key ? (given as ByCategory)[key] : given) as number;
    if (tally.count < limit) continue;
    const { ladder: _ladder, pace: _pace, observed, ...measure } = tally;
    measure.sample &&= excerpt(measure.sample, CAPS.sampleChars);
    const setting = { name: `${rule}.${name}${key ? `.${key}` : ""}`, value: limit };
    return { rule, action, limit, setting, observed: observed(), ...measure };
  }
  return undefined;
}
