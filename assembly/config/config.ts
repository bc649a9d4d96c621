import { Shared } from "../memory/shared";
import {
  Channel,
  FIRST_SETTINGS,
  HEEDS_PROMPT,
  LIMITS,
  RULE_NAMES,
  RULES_OFF,
  SETTING_NAMES,
  SETTINGS,
  TAKES_SHORTCUTS,
} from "./presets";

const LIMITS_PER_PRESET = SETTINGS * Channel.Count;

/** The compiler stores equal literals once, so a name is known by its address. */
function indexOf(names: StaticArray<string>, name: string, from: i32): i32 {
  for (let at = from; at < names.length; at++) {
    if (changetype<usize>(names[at]) === changetype<usize>(name)) return at;
  }
  return unreachable();
}

/** A preset, and what the caller has laid over it. The limits that were given follow the record. */
@unmanaged
export class Config extends Shared {
  preset: i32;
  channel: Channel;
  redact: bool;
  /** The rules that the caller has named, and of those the ones that are off: a bit each. */
  named: u32;
  off: u32;

  static open(): Config {
    const bytes = <i32>offsetof<Config>() + LIMITS_PER_PRESET * sizeof<f64>();
    const config = changetype<Config>(Shared.allocate(bytes));
    memory.fill(changetype<usize>(config) + offsetof<Shared>(), 0, bytes - offsetof<Shared>());
    return config;
  }

  get heedsPrompt(): bool {
    return HEEDS_PROMPT[this.preset];
  }

  get takesShortcuts(): bool {
    return TAKES_SHORTCUTS[this.preset];
  }

  isOn(rule: string): bool {
    const off = this.off | (RULES_OFF[this.preset] & ~this.named);
    return !((off >> indexOf(RULE_NAMES, rule, 0)) & 1);
  }

  switchRule(rule: i32, isOn: bool): void {
    this.named |= 1 << rule;
    this.off = (this.off & ~(1 << rule)) | (u32(!isOn) << rule);
  }

  limit(rule: string, name: string, channel: Channel): f64 {
    const setting = indexOf(SETTING_NAMES, name, FIRST_SETTINGS[indexOf(RULE_NAMES, rule, 0)]);
    // No limit may be 0, so that stands for one that was not given.
    const given = load<f64>(this.given(setting, channel));
    return given || LIMITS[this.preset * LIMITS_PER_PRESET + setting * Channel.Count + channel];
  }

  setLimit(setting: i32, channel: Channel, value: f64): void {
    store<f64>(this.given(setting, channel), value);
  }

  private given(setting: i32, channel: Channel): usize {
    const limits = changetype<usize>(this) + offsetof<Config>();
    return limits + (setting * Channel.Count + channel) * sizeof<f64>();
  }
}
