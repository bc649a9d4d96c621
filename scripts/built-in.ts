// What the kernel is built with, by the name of the file in assembly/ that declares it.

import { AGENT_PRESETS } from "../src/core/agent-presets.js";
import { PRESET_NAMES, rangeOf } from "../src/core/limits.js";
import { CONFIG_VERSION, MODES, OPTION_NAMES } from "../src/core/options.js";
import {
  CHANNELS,
  limitFor,
  STREAM_PRESETS,
  type StreamLimit,
  THRESHOLDS,
} from "../src/core/stream-presets.js";

type Limits = Record<string, Record<string, StreamLimit>>;

const presets = PRESET_NAMES.map((name) => STREAM_PRESETS[name]);
const rules = Object.keys(STREAM_PRESETS.balanced.limits);
const settings = Object.entries(STREAM_PRESETS.balanced.limits).flatMap(([rule, limits]) =>
  Object.keys(limits).map((name) => ({ rule, name })),
);
const firstSettings = rules.map((rule) => settings.findIndex((setting) => setting.rule === rule));

export const BUILT_IN = {
  ...THRESHOLDS,
  /** assembly/config/presets.ts describes these. */
  presets: {
    CONFIG_VERSION,
    OPTION_NAMES,
    MODES,
    CHANNELS,
    PRESET_NAMES,
    RULE_NAMES: [...rules, ...Object.keys(AGENT_PRESETS.balanced.limits)],
    STREAM_RULES: rules.length,
    SETTING_NAMES: settings.map(({ name }) => name),
    SETTINGS: settings.length,
    FIRST_SETTINGS: [...firstSettings, settings.length],
    RANGES: settings.flatMap(({ rule, name }) => rangeOf(`${rule}.${name}`)),
    LIMITS: presets.flatMap(({ limits }) =>
      settings.flatMap(({ rule, name }) => {
        const limit = (limits as unknown as Limits)[rule]?.[name] as StreamLimit;
        return CHANNELS.map((channel) => limitFor(channel, limit));
      }),
    ),
    RULES_OFF: presets.map(({ off }) =>
      off.reduce((bits, rule) => bits | (1 << rules.indexOf(rule)), 0),
    ),
    HEEDS_PROMPT: presets.map(({ heedsPrompt }) => heedsPrompt),
    TAKES_SHORTCUTS: presets.map(({ takesShortcuts }) => takesShortcuts),
  },
};
