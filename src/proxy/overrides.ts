/** Options that one request gives for its own guards, under `--allow-overrides`. */
import { parseTools } from "../agent/read/tools.js";
import { badOption, checkKeys, isRecord } from "../core/checks.js";
import type { Limit } from "../core/limits.js";
import { type Options, resolveOptions } from "../core/options.js";
import { parseJson } from "../json/read.js";
import { type Rules, withOptions } from "../scan/layers.js";
import { limitsOf } from "../scan/settings.js";

const ALLOWED = [
  "version",
  "preset",
  "rules",
  "mode",
  "channel",
  "redact",
  "trim",
  "tools",
] satisfies (keyof Options)[];

/** These set how much a guard remembers and searches, which is the server's to pay for. */
const COSTLY = [
  ["period", "maxPeriodBytes"],
  ["repeated-call", "windowCalls"],
  ["repeated-call", "recentCalls"],
] as const;

const largest = (limit: Limit = 0): number =>
  typeof limit === "number" ? limit : Math.max(...Object.values(limit));

function checkCosts(name: string, rules: Rules = {}, base: Options): void {
  for (const [rule, setting] of COSTLY) {
    const settings = rules[rule];
    const asked = settings ? largest(settings[setting]) : 0;
    const most = largest(limitsOf(base, rule)[setting]);
    if (asked > most) throw badOption(`${name}.${rule}.${setting}`, `at most ${most}`, asked);
  }
}

function parse(json: string, base: Options): Options {
  const given = parseJson(json) as Options | undefined;
  if (given === undefined) throw new Error("it is not valid JSON");
  if (isRecord(given)) checkKeys("options", given, ALLOWED);
  resolveOptions(given);
  checkCosts("rules", given.rules as Rules, base);
  for (const { key: tool, entry: settings } of parseTools(given.tools)) {
    if ("limits" in settings) checkCosts(`tools.${tool}.limits`, settings.limits as Rules, base);
  }
  if (base.redact && given.redact === false) throw badOption("redact", "true here", false);
  return given;
}

export const applyOverrides = (base: Options, json: string): Options =>
  withOptions(base, parse(json, base));
