import { globMatcher } from "./glob.js";
import type { Options } from "./options.js";

/** What a config file comes to: options for each pattern of a model's name, and for all others. */
export interface Config {
  options: Options;
  /** Each is whole, with `options` under it. */
  models: Record<string, Options>;
}

const literalLength = (pattern: string): number => pattern.replaceAll("*", "").length;

/** Servers spell one model in different ways, as `Qwen3-8B` or `qwen3-8b`. */
const matches = (pattern: string, model: string): boolean =>
  globMatcher(pattern.toLowerCase())(model.toLowerCase());

/** Of the patterns that match, the one that spells out the most wins; of equals, the first. */
export function optionsFor({ options, models }: Config, model: string | undefined): Options {
  const [best] = Object.entries(models)
    .filter(([pattern]) => model !== undefined && matches(pattern, model))
    .sort(([first], [second]) => literalLength(second) - literalLength(first));
  return best?.[1] ?? options;
}
