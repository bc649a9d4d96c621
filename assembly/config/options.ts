// Checks one option and lays it over a config. Its name is a path, such as
// `rules.period.stopCopies`, and its value is JSON. The errors are word for word those of
// src/core/options.ts, which checks options where no kernel is loaded; a test holds the two together.

import { beginError, raise } from "../host/errors";
import { Input } from "../host/input";
import { say, sayBytes, sayNumbers, spells } from "../host/output";
import { Config } from "./config";
import {
  CHANNELS,
  Channel,
  CONFIG_VERSION,
  FIRST_SETTINGS,
  MODES,
  OPTION_NAMES,
  PRESET_NAMES,
  RANGES,
  RULE_NAMES,
  SETTING_NAMES,
  STREAM_RULES,
} from "./presets";

const DOT = 0x2e;
const QUOTE = 0x22;
const ZERO = 0x30;
/** An error quotes no more of a key, and of a value, than this. */
const KEY_BYTES: usize = 40;
const VALUE_BYTES: usize = 256;

// The option in hand. Its name ends where its value begins, and has been read up to `keyEnd`.
let name: usize = 0;
let keyEnd: usize = 0;
let value: usize = 0;
let valueEnd: usize = 0;

export function setOption(config: Config, input: Input, nameBytes: i32): void {
  name = input.start;
  keyEnd = name - 1;
  value = name + nameBytes;
  valueEnd = input.end;

  readKey(OPTION_NAMES, 0, OPTION_NAMES.length);
  if (optionIs("rules")) setRule(config);
  else if (optionIs("preset")) config.preset = readChoice(PRESET_NAMES);
  else if (optionIs("channel")) config.channel = readChoice(CHANNELS);
  else if (optionIs("mode")) readChoice(MODES);
  else if (optionIs("redact")) {
    config.redact = valueIs("true");
    if (!config.redact && !valueIs("false")) refuse("true or false");
  } else if (optionIs("version") && readWhole() !== CONFIG_VERSION) {
    refuse("# (a later one needs a later loopbrake)", CONFIG_VERSION);
  }
}

function setRule(config: Config): void {
  if (keyEnd === value) {
    if (!valueIs("{}")) refuse("an object keyed by rule name");
    return;
  }
  const rule = readKey(RULE_NAMES, 0, RULE_NAMES.length);
  if (rule >= STREAM_RULES) return;
  const isOff = keyEnd === value && valueIs("false");
  if (keyEnd < value) {
    setLimit(config, readKey(SETTING_NAMES, FIRST_SETTINGS[rule], FIRST_SETTINGS[rule + 1]));
  } else if (!isOff && !valueIs("{}")) refuse("false or an object of settings");
  config.switchRule(rule, !isOff);
}

function setLimit(config: Config, setting: i32): void {
  if (keyEnd === value && valueIs("{}")) return;
  const only = keyEnd < value ? readKey(CHANNELS, 0, Channel.Count) : -1;
  const limit = readWhole();
  const least = RANGES[2 * setting];
  const most = RANGES[2 * setting + 1];
  if (limit < least || limit > most) {
    refuse(
      most < Infinity ? "a whole number from # to #" : "a whole number of # or more",
      least,
      most,
    );
  }
  for (let channel = 0; channel < Channel.Count; channel++) {
    if (only < 0 || only === channel) config.setLimit(setting, channel, limit);
  }
}

/** Reads the next part of the name, which must be one of `names` in `from`..`to`. */
function readKey(names: StaticArray<string>, from: i32, to: i32): i32 {
  const key = ++keyEnd;
  while (keyEnd < value && load<u8>(keyEnd) !== DOT) keyEnd++;
  for (let at = from; at < to; at++) if (spells(key, keyEnd, names[at])) return at;

  beginError("BAD_OPTION");
  if (key === name) say("options");
  else sayBytes(name, key - 1);
  say(' has no "');
  sayBytes(key, min(keyEnd, key + KEY_BYTES));
  say('"; it takes ');
  sayList(names, from, to, ", ");
  return raise();
}

function readChoice(choices: StaticArray<string>): i32 {
  const isString = keyEnd === value && load<u8>(value) === QUOTE;
  for (let at = 0; at < choices.length; at++) {
    if (isString && spells(value + 1, valueEnd - 1, choices[at])) return at;
  }
  beginRefusal('"');
  sayList(choices, 0, choices.length, '" or "');
  say('"');
  return endRefusal();
}

/** The value as a whole number, or -1 if it is none. */
function readWhole(): f64 {
  if (valueIs("Infinity")) return Infinity;
  let whole: f64 = keyEnd === value && value < valueEnd ? 0 : -1;
  for (let at = value; at < valueEnd && whole >= 0; at++) {
    const digit = <u32>load<u8>(at) - ZERO;
    whole = digit < 10 ? 10 * whole + digit : -1;
  }
  return whole;
}

function optionIs(option: string): bool {
  return spells(name, keyEnd, option);
}

function valueIs(json: string): bool {
  return keyEnd === value && spells(value, valueEnd, json);
}

function sayList(names: StaticArray<string>, from: i32, to: i32, separator: string): void {
  for (let at = from; at < to; at++) {
    if (at > from) say(separator);
    say(names[at]);
  }
}

function refuse(expected: string, first: f64 = 0, second: f64 = 0): void {
  beginRefusal("");
  sayNumbers(expected, first, second);
  endRefusal();
}

function beginRefusal(expected: string): void {
  beginError("BAD_OPTION");
  sayBytes(name, keyEnd);
  say(" must be ");
  say(expected);
}

function endRefusal(): i32 {
  say(", not ");
  // A name that goes on past a plain option makes an object of it.
  if (keyEnd < value || valueIs("{}")) say("a value of type Object");
  else sayBytes(value, min(valueEnd, value + VALUE_BYTES));
  return raise();
}
