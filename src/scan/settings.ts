import { isRecord, oneOf } from "../core/checks.js";
import type { Limit } from "../core/limits.js";
import { type Options, resolveOptions } from "../core/options.js";
import { CHANNELS } from "../core/stream-presets.js";

/** Names one limit: `rule.name`, or `rule.name.key` for one channel or tool category. */
export interface SettingPath {
  rule: string;
  name: string;
  key?: string;
}

const UNITS: Record<string, number> = { "": 1, kib: 1024, mib: 1024 * 1024 };

/** Reads a limit as it is typed: `4`, `16KiB`, or `none` for no limit. */
export function parseLimit(text: string): number {
  if (/^\s*(none|infinity)\s*$/i.test(text)) return Infinity;
  const [, digits, unit = ""] = /^\s*(\d+(?:\.\d+)?)\s*([km]ib)?\s*$/i.exec(text) ?? [];
  const limit = Number(digits) * (UNITS[unit.toLowerCase()] ?? 1);
  if (Number.isInteger(limit)) return limit;
  throw new Error(`"${text}" is not a limit; write a whole number, a size such as 16KiB, or none`);
}

export function parseSetting(path: string): SettingPath {
  const [rule, name, ...key] = path.trim().split(".");
  if (!rule || !name) throw new Error(`"${path}" is not a setting; write RULE.SETTING`);
  return key.length > 0 ? { rule, name, key: key.join(".") } : { rule, name };
}

/** Switches a rule on with whatever settings it has, or off. */
export function withRule(options: Options, rule: string, on: boolean): Options {
  const rules: Record<string, unknown> = { ...options.rules };
  return { ...options, rules: { ...rules, [rule]: on && (rules[rule] || {}) } };
}

/** A rule's limits under these options, as they would be with the rule on. */
export function limitsOf(options: Options, rule: string): Record<string, Limit> {
  const { streamRules, agentRules } = resolveOptions(withRule(options, rule, true));
  const rules: Record<string, object> = { ...streamRules, ...agentRules };
  return { ...rules[rule] };
}

/** Sets one limit, which switches its rule on, and leaves every other as it was. */
export function withSetting(
  options: Options,
  { rule, name, key }: SettingPath,
  limit: Limit,
): Options {
  const rules: Record<string, Record<string, unknown> | false> = { ...options.rules };
  const settings = rules[rule] || {};
  let others = settings[name];
  if (key !== undefined && typeof others === "number") {
    const resolved = limitsOf(options, rule)[name];
    const keys = isRecord(resolved) ? Object.keys(resolved) : CHANNELS;
    others = Object.fromEntries(keys.map((each) => [each, settings[name]]));
  }
  const value = key === undefined ? limit : { ...(isRecord(others) && others), [key]: limit };
  return { ...options, rules: { ...options.rules, [rule]: { ...settings, [name]: value } } };
}

/** Applies one value of `--set`. */
export function assign(options: Options, text: string): Options {
  const [path = "", value] = text.split(/=(.*)/s).map((part) => part.trim());
  if (value === undefined) throw new Error("write RULE.SETTING=VALUE, RULE=on or RULE=off");
  if (path.includes(".")) return withSetting(options, parseSetting(path), parseLimit(value));
  return withRule(options, path, oneOf(path, ["on", "off"], value) === "on");
}

/** The value of `--set` that gives a setting this limit. */
export function assignment(path: string, limit: number): string {
  if (limit === Infinity) return `${path}=none`;
  return `${path}=${/Bytes\b/.test(path) && limit % 1024 === 0 ? `${limit / 1024}KiB` : limit}`;
}

/** All that the options change in their preset's rules, as values of `--set`. */
export function assignmentsOf({ rules = {} }: Options): string[] {
  const under = (path: string, value: unknown): string[] => {
    if (typeof value === "number") return [assignment(path, value)];
    const inner = Object.entries(value ?? {});
    if (inner.length === 0) return [`${path}=${value ? "on" : "off"}`];
    return inner.flatMap(([key, each]) => under(`${path}.${key}`, each));
  };
  return Object.entries(rules).flatMap(([rule, settings]) => under(rule, settings));
}

export function isValid(options: Options): boolean {
  try {
    return Boolean(resolveOptions(options));
  } catch {
    return false;
  }
}
