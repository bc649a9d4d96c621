import { Callbacks } from "../../core/callbacks.js";
import { type Options, resolveOptions, type Settings } from "../../core/options.js";
import { askedRepeats } from "../read/asked-repeats.js";
import type { Stamps } from "../read/stamps.js";
import { parseTools, type Tools } from "../read/tools.js";
import { OpenStreams } from "./open-streams.js";

export interface AgentSettings extends Settings {
  /** As they were given, for the guard's streams. */
  options: Options;
  tools: Tools;
  stamps: Stamps;
  /** The repeats that the `prompt` option asks for. */
  promptCount: number;
}

/** What a guard shares with its children and its streams. */
export type Family = ReturnType<typeof newFamily>;

export function newFamily(given: Options, stamps: Stamps) {
  const common = resolveOptions(given);
  const { restore: _restore, ...options } = given;
  const [tools, promptCount] = [parseTools(options.tools), askedRepeats(common.prompt)];
  const settings: AgentSettings = { ...common, options, tools, stamps, promptCount };
  return { settings, callbacks: new Callbacks(settings), streams: new OpenStreams() };
}
