import { AGENT_OPTION_NAMES, type AgentOptions } from "./agent-options.js";
import { AGENT_PRESETS, type AgentRules } from "./agent-presets.js";
import { badOption, checkKeys, isRecord, oneOf } from "./checks.js";
import { mergeRules, PRESET_NAMES, type PresetName } from "./limits.js";
import {
  CHANNELS,
  type Channel,
  STREAM_PRESETS,
  type StreamLimit,
  type StreamRules,
} from "./stream-presets.js";
import type { Finding } from "./verdict.js";

export const MODES = ["enforce", "observe"] as const;
export type Mode = (typeof MODES)[number];

/** The format version of options kept in a config file. */
export const CONFIG_VERSION = 1;

type Overrides<Rules> = {
  [Rule in keyof Rules]?:
    | false
    | { [Name in keyof Rules[Rule]]?: number | Partial<Rules[Rule][Name]> };
};

/** Every factory takes these, and ignores the ones it has no use for. */
export interface Options extends AgentOptions {
  /** The format version, which a config file carries. */
  version?: number;
  /** Default `"balanced"`. */
  preset?: PresetName;
  /** By rule: `false`, or settings that merge over the preset and switch the rule on. */
  rules?: Overrides<StreamRules<StreamLimit> & AgentRules>;
  /** With `"observe"` every verdict is "continue", and only `onFinding` hears of findings. */
  mode?: Mode;
  onFinding?: (finding: Finding) => void;
  /** Rewords what the model is told. Return `undefined` to keep the default. */
  feedback?: (finding: Finding) => string | undefined;
  /** Leaves the model's text, and tools' arguments and output, out of findings and reports. */
  redact?: boolean;
  /** For adapters and the proxy: holds back a suspected loop, and drops it if it does not end. */
  trim?: boolean;
  /** What a stream carries. Default `"text"`. */
  channel?: Channel;
  /** The request's text. Repetition that it holds, or a number that it names, raises limits. */
  prompt?: string;
  /** The compiled `loopbrake/kernel.wasm`, for a runtime that forbids compiling from bytes. */
  wasm?: WebAssembly.Module;
}

/** Options after checking, with the defaults filled in. A rule that is off is absent. */
export interface Settings extends Pick<Options, "onFinding" | "feedback" | "wasm"> {
  preset: PresetName;
  mode: Mode;
  redact: boolean;
  trim: boolean;
  channel: Channel;
  prompt: string;
  streamRules: Partial<StreamRules<StreamLimit>>;
  agentRules: Partial<AgentRules>;
  /** A copy of what the caller gave. The kernel lays them over the preset itself. */
  rules: Record<string, unknown>;
}

export const OPTION_NAMES = [
  "version",
  "preset",
  "rules",
  "mode",
  "onFinding",
  "feedback",
  "redact",
  "trim",
  "channel",
  "prompt",
  "wasm",
  ...AGENT_OPTION_NAMES,
] satisfies (keyof Options)[];

export const checkMode = (mode: unknown): Mode => oneOf("mode", MODES, mode);

function checkCallback<T>(name: string, value: T): T {
  if (value === undefined || typeof value === "function") return value;
  throw badOption(name, "a function", value);
}

/** Streams are opened long after the options were checked, and the caller may change its own. */
function copyOf<T>(value: T): T {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyOf(inner)])) as T;
}

export function resolveOptions(options: Options = {}): Settings {
  if (!isRecord(options as unknown)) throw badOption("options", "an object", options);
  const { version = CONFIG_VERSION, preset = "balanced", rules = {}, mode = "enforce" } = options;
  const { redact = false, trim = false } = options;
  if (version !== CONFIG_VERSION) {
    throw badOption("version", `${CONFIG_VERSION} (a later one needs a later loopbrake)`, version);
  }
  checkKeys("options", options, OPTION_NAMES);
  const stream = STREAM_PRESETS[oneOf("preset", PRESET_NAMES, preset)];
  const agent = AGENT_PRESETS[preset];
  if (!isRecord(rules)) throw badOption("rules", "an object keyed by rule name", rules);
  checkKeys("rules", rules, [...Object.keys(stream.limits), ...Object.keys(agent.limits)]);
  const settings: Settings = {
    preset,
    mode: checkMode(mode),
    redact: oneOf("redact", [true, false], redact),
    trim: oneOf("trim", [true, false], trim),
    channel: "text",
    prompt: "",
    streamRules: mergeRules(stream, rules, CHANNELS),
    agentRules: mergeRules(agent, rules),
    rules: copyOf(rules),
    onFinding: checkCallback("onFinding", options.onFinding),
    feedback: checkCallback("feedback", options.feedback),
    wasm: options.wasm,
  };
  return forStream(settings, options);
}

/** Lays the options that belong to one stream over settings that many may share. */
export function forStream(
  settings: Settings,
  { channel = settings.channel, prompt = settings.prompt }: Pick<Options, "channel" | "prompt">,
): Settings {
  if (typeof prompt !== "string") throw badOption("prompt", "a string", prompt);
  return { ...settings, channel: oneOf("channel", CHANNELS, channel), prompt };
}
