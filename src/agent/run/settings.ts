import { type Options, resolveOptions, type Settings } from "../../core/options.js";
import { askedRepeats } from "../read/asked-repeats.js";
import type { Stamps } from "../read/stamps.js";
import { parseTools, type Tools } from "../read/tools.js";

export interface AgentSettings extends Settings {
  /** As they were given, for the guard's streams. */
  options: Options;
  tools: Tools;
  stamps: Stamps;
  /** The repeats that the `prompt` option asks for. */
  promptCount: number;
}

export function resolveAgentOptions(given: Options, stamps: Stamps): AgentSettings {
  const settings = resolveOptions(given);
  const { restore: _restore, ...options } = given;
  const promptCount = askedRepeats(settings.prompt);
  return { ...settings, options, tools: parseTools(options.tools), stamps, promptCount };
}
