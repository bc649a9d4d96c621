import { CAPS } from "../../core/agent-presets.js";
import { readRequest } from "../../core/asked-count.js";
import { type Options, resolveOptions, type Settings } from "../../core/options.js";
import type { Stamps } from "../read/stamps.js";
import { checkTools, type Tools } from "../read/tools.js";

export interface AgentSettings extends Settings {
  /** As they were given, for the guard's streams. */
  options: Options;
  tools: Tools;
  stamps: Stamps;
  /** The count that the `prompt` option asks for. */
  promptCount: number;
}

/** The count that a person's words ask for, as far as it may raise a limit. */
export function countIn(text: unknown): number {
  if (typeof text !== "string") return 0;
  const { copies, items } = readRequest(text);
  return Math.max(Math.min(copies, CAPS.askedCopies), Math.min(items, CAPS.askedItems));
}

export function resolveAgentOptions(given: Options, stamps: Stamps): AgentSettings {
  const settings = resolveOptions(given);
  const { restore: _restore, ...options } = given;
  const promptCount = countIn(settings.prompt);
  return { ...settings, options, tools: checkTools(options.tools), stamps, promptCount };
}
