import { badOption, checkKeys, isRecord } from "./checks.js";

export const PRESET_NAMES = ["balanced", "strict"] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export interface Preset<Rules> {
  limits: Rules;
  /** Rules that run only when the caller gives settings for them. */
  off: (keyof Rules)[];
}

/** The setting that a finding met, named as `--set` takes it: `period.textSpanBytes`. */
export interface Setting {
  name: string;
  /** As it was configured, before anything raised it. */
  value: number;
}

/** One number, or one for each channel or tool category. */
export type Limit = number | Record<string, number>;
type Limits = Record<string, Limit>;

/** A setting's name ends in its unit, and the unit sets its range. The first match applies. */
const RANGES: [name: RegExp, least: number, most: number][] = [
  [/\.maxPeriodBytes/, 1, 16 * 1024 * 1024],
  [/Copies/, 2, Infinity],
  [/Percent/, 1, 100],
];

export function rangeOf(name: string): [least: number, most: number] {
  const [, least, most] = RANGES.find(([pattern]) => pattern.test(name)) ?? [name, 1, Infinity];
  return [least, most];
}

function checkLimit(name: string, value: unknown): number {
  const [least, most] = rangeOf(name);
  if (typeof value === "number" && Math.floor(value) === value && value >= least && value <= most) {
    return value;
  }
  const range = most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`;
  throw badOption(name, `a whole number ${range}`, value);
}

function mergeLimit(name: string, base: Limit, given: unknown, keys?: readonly string[]): Limit {
  const baseByKey =
    typeof base === "number" ? keys && Object.fromEntries(keys.map((key) => [key, base])) : base;
  if (!isRecord(given) || !baseByKey) {
    const limit = checkLimit(name, given);
    if (typeof base === "number") return limit;
    return Object.fromEntries(Object.keys(base).map((key) => [key, limit]));
  }
  if (keys) checkKeys(name, given, keys);
  const overrides = Object.entries(given)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, checkLimit(`${name}.${key}`, value)]);
  return { ...baseByKey, ...Object.fromEntries(overrides) };
}

/**
 * Lays the caller's `rules` over a preset, and leaves out the rules that are off.
 * With `keys`, any limit may be given for each of them; without, only one that the preset has so.
 */
export function mergeRules<Rules extends object>(
  preset: Preset<Rules>,
  rules: Record<string, unknown>,
  keys?: readonly string[],
): Partial<Rules> {
  const merged: Record<string, Limits> = {};
  for (const [rule, base] of Object.entries(preset.limits) as [string & keyof Rules, Limits][]) {
    const name = `rules.${rule}`;
    const given = rules[rule];
    if (given === false || (given === undefined && preset.off.includes(rule))) continue;
    const limits = given === undefined ? base : { ...base };
    merged[rule] = limits;
    if (given === undefined) continue;
    if (!isRecord(given)) throw badOption(name, "false or an object of settings", given);
    checkKeys(name, given, Object.keys(base));
    for (const [setting, limit] of Object.entries(base)) {
      if (given[setting] === undefined) continue;
      limits[setting] = mergeLimit(`${name}.${setting}`, limit, given[setting], keys);
    }
  }
  return merged as Partial<Rules>;
}
