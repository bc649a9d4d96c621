// Turns a rule's settings into the limits in force for one attempt.

import type { Measure } from "../../core/agent-evidence.js";
import type { AgentRules, ByCategory } from "../../core/agent-presets.js";
import { ACTIONS, type Action } from "../../core/verdict.js";

/** The action that a count has earned, and the limit that it reached. */
export type Rung = Pick<Measure, "count" | "limit" | "setting"> & { action: Action };

type SettingName<Name extends keyof AgentRules> = keyof AgentRules[Name] & string;

/** What decides between a setting's values. */
export interface Scope {
  /** The first of these that a setting names gives its value; failing that, `other`. */
  categories: string[];
  /** What the result showed the call to be. Its value applies only if it is the higher. */
  pace?: string;
}

export class Limits<Name extends keyof AgentRules> {
  readonly settings: AgentRules[Name];
  readonly #rule: Name;
  readonly #scope: Scope;

  constructor(rule: Name, settings: AgentRules[Name], scope?: Scope) {
    this.settings = settings;
    this.#rule = rule;
    this.#scope = scope ?? { categories: [] };
  }

  /** The highest rung that `count` has reached, of those given with their settings. */
  climb(
    count: number,
    ladder: { [Step in Action]?: SettingName<Name> },
    pace?: string,
  ): Rung | undefined {
    for (let at = ACTIONS.length - 1; at >= 0; at--) {
      const action = ACTIONS[at] as Action;
      const name = ladder[action];
      if (!name) continue;
      const given = this.settings[name] as number | ByCategory;
      const category =
        typeof given === "number" ? undefined : this.#categoryIn(given, this.#scope.pace ?? pace);
      const limit = (category ? (given as ByCategory)[category] : given) as number;
      if (count < limit) continue;
      const path = category ? [this.#rule, name, category] : [this.#rule, name];
      return { action, count, limit, setting: { name: path.join("."), value: limit } };
    }
    return undefined;
  }

  #categoryIn(values: ByCategory, pace?: string): string {
    const { categories } = this.#scope;
    const own = categories.find((category) => Object.hasOwn(values, category)) ?? "other";
    return pace && (values[pace] ?? 0) > (values[own] as number) ? pace : own;
  }
}
