// The options and the presets, as tables. The build fills them in from src/core, so that
// TypeScript's types and the kernel come from one list.

export declare const CONFIG_VERSION: f64;
export declare const OPTION_NAMES: StaticArray<string>;
export declare const MODES: StaticArray<string>;
export declare const CHANNELS: StaticArray<string>;
export declare const PRESET_NAMES: StaticArray<string>;

/** The stream rules come first. The rest are the agent guard's, which a config file may name. */
export declare const RULE_NAMES: StaticArray<string>;
export declare const STREAM_RULES: i32;

/** Every stream rule's settings, end to end. */
export declare const SETTING_NAMES: StaticArray<string>;
export declare const SETTINGS: i32;
/** By stream rule, where its settings start; and last, where they all end. */
export declare const FIRST_SETTINGS: StaticArray<u8>;
/** By setting, its least value and its greatest. */
export declare const RANGES: StaticArray<f64>;

/** By preset, then setting, then channel. */
export declare const LIMITS: StaticArray<f64>;
/** By preset, a bit for each rule. */
export declare const RULES_OFF: StaticArray<u32>;
export declare const HEEDS_PROMPT: StaticArray<bool>;
export declare const TAKES_SHORTCUTS: StaticArray<bool>;

/** As they stand in CHANNELS. */
export enum Channel {
  Text,
  Reasoning,
  ToolInput,
  Count,
}
