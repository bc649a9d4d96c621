/** Options that one request gives for its own guards, under `--allow-overrides`. */
import { checkTools } from "../agent/read/tools.js";
import { badOption, checkKeys, isRecord } from "../core/checks.js";
import { type Options, resolveOptions } from "../core/options.js";
import { parseJson } from "../json/read.js";
import { type Limit, limitsOf, withRule, withSetting } from "../scan/settings.js";

const ALLOWED = [
  "version",
  "preset",
  "rules",
  "mode",
  "channel",
  "redact",
  "tools",
] satisfies (keyof Options)[];

/** These set how much a guard remembers and searches, which is the server's to pay for. */
const COSTLY = [
  ["period", "maxPeriodBytes"],
  ["repeated-call", "windowCalls"],
  ["repeated-call", "recentCalls"],
] as const;

type Rules = Record<string, false | Record<string, Limit>>;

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
  for (const [tool, settings] of Object.entries(checkTools(given.tools))) {
    if ("limits" in settings) checkCosts(`tools.${tool}.limits`, settings.limits as Rules, base);
  }
  if (base.redact && given.redact === false) throw badOption("redact", "true here", false);
  return given;
}

/** Lays `rules` over the options one setting at a time, as `--set` does. */
function withRules(base: Options, rules: Rules = {}): Options {
  let options = base;
  for (const [rule, settings] of Object.entries(rules)) {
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

export function applyOverrides(base: Options, json: string): Options {
  const { rules, tools, ...rest } = parse(json, base);
  return withRules({ ...base, ...rest, tools: { ...base.tools, ...tools } }, rules as Rules);
}
