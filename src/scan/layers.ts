import type { Limit } from "../core/limits.js";
import type { Options } from "../core/options.js";
import { withRule, withSetting } from "./settings.js";

export type Rules = Record<string, false | Record<string, Limit>>;

/** Lays checked options over others: rules one setting at a time, as `--set` does, and tools by name. */
export function withOptions(base: Options, { rules = {}, tools, ...rest }: Options): Options {
  let options: Options = { ...base, ...rest, ...(tools && { tools: { ...base.tools, ...tools } }) };
  for (const [rule, settings] of Object.entries(rules as Rules)) {
    options = withRule(options, rule, settings !== false);
    for (const [name, limit] of Object.entries(settings || {})) {
      if (typeof limit === "number") options = withSetting(options, { rule, name }, limit);
      for (const [key, value] of Object.entries(limit)) {
        options = withSetting(options, { rule, name, key }, value);
      }
    }
  }
  return options;
}
