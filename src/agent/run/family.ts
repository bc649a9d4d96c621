import { Callbacks } from "../../core/callbacks.js";
import type { Options } from "../../core/options.js";
import type { Stamps } from "../read/stamps.js";
import { OpenStreams } from "./open-streams.js";
import { type AgentSettings, resolveAgentOptions } from "./settings.js";

/** What a guard shares with its children and its streams. */
export interface Family {
  settings: AgentSettings;
  callbacks: Callbacks;
  streams: OpenStreams;
}

export function newFamily(options: Options, stamps: Stamps): Family {
  const settings = resolveAgentOptions(options, stamps);
  return { settings, callbacks: new Callbacks(settings), streams: new OpenStreams() };
}
