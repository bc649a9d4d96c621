import { AGENT_PRESETS } from "../core/agent-presets.js";
import { isRecord } from "../core/checks.js";
import { type Options, resolveOptions } from "../core/options.js";
import { STREAM_PRESETS } from "../core/stream-presets.js";
import {
  isValid,
  limitsOf,
  parseLimit,
  parseSetting,
  type SettingPath,
  withSetting,
} from "../scan/settings.js";

/** One limit to sweep. */
export interface Knob {
  name: string;
  isStream: boolean;
  /** Whether a higher value can only stop fewer runs. */
  loosens: boolean;
  /** `Infinity` when there is no limit, or its rule is off. */
  current: number;
  /** Ascending, with `current` among them. */
  values: number[];
  set(options: Options, value: number): Options;
}

/** A limit's name says what it does. These end a pass or a run once a count reaches them. */
const STOPS = /^(stop|ask)[A-Z]|^(?!warn|min|maxPeriod|grown)\w+Bytes$/;

const FACTORS = [0.5, 0.75, 1, 1.5, 2, 4];
/** A limit that is off has no tried value to stay near. */
const WIDE_FACTORS = [0.25, 0.5, 1, 2, 4, 8];

/**
 * A limit with a number for each channel or category is named by its main one, and the others keep
 * their proportion to it: tool input stays looser than text, and waiting looser than acting.
 */
function createKnob(base: Options, setting: SettingPath, given?: number[]): Knob {
  const { rule, name, key } = setting;
  // Has the library name a rule, a setting or a channel that does not exist.
  resolveOptions(withSetting(base, setting, 2));
  const { streamRules, agentRules, channel } = resolveOptions(base);
  const isStream = rule in STREAM_PRESETS.balanced.limits;
  const limit = limitsOf(base, rule)[name] ?? Infinity;
  const main = key ?? (isStream ? channel : "other");
  const own = isRecord(limit) ? (limit[main] ?? limit.other ?? Infinity) : limit;
  const finite = Object.entries(isRecord(limit) ? limit : {}).filter(([, each]) => each < Infinity);
  const reference = own < Infinity ? own : Math.min(...finite.map(([, each]) => each));
  const current = rule in streamRules || rule in agentRules ? own : Infinity;

  const set = (options: Options, value: number): Options => {
    if (value === current) return options;
    if (key !== undefined || !isRecord(limit)) return withSetting(options, setting, value);
    const scaled = finite.map(
      ([each, old]) => [each, Math.ceil((old * value) / reference)] as const,
    );
    return [...scaled, [main, value] as const].reduce(
      (changed, [each, to]) => withSetting(changed, { ...setting, key: each }, to),
      options,
    );
  };
  for (const value of given ?? []) resolveOptions(set(base, value));
  const ladder = (current < Infinity ? FACTORS : WIDE_FACTORS)
    .map((factor) => Math.round(reference * factor))
    .filter((value) => isValid(set(base, value)));
  return {
    name: [rule, name, key].filter(Boolean).join("."),
    isStream,
    loosens: STOPS.test(name),
    current,
    values: [...new Set([...(given ?? ladder), current])].sort((a, b) => a - b),
    set,
  };
}

/** Every limit that can stop something, except in the rules that the caller switched off. */
export function defaultKnobs(base: Options): Knob[] {
  const rules: Record<string, unknown> = { ...base.rules };
  const limits = { ...STREAM_PRESETS.balanced.limits, ...AGENT_PRESETS.balanced.limits };
  return Object.entries(limits)
    .filter(([rule]) => rules[rule] !== false)
    .flatMap(([rule, settings]) => Object.keys(settings).map((name) => ({ rule, name })))
    .filter(({ name }) => STOPS.test(name))
    .map((setting) => createKnob(base, setting));
}

/** From `RULE.SETTING` or `RULE.SETTING=VALUE,VALUE`. */
export function parseKnob(base: Options, text: string): Knob {
  const [path = "", list] = text.split(/=(.*)/s);
  return createKnob(base, parseSetting(path), list?.split(",").map(parseLimit));
}
