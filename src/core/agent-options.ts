import type { AgentRules } from "./agent-presets.js";

export interface ToolCall {
  name: string;
  /** Any value, or JSON text. */
  args: unknown;
  /** Calls that share a round were issued together, and count as one attempt. */
  round?: string | number;
  /** Copied into evidence. The guard never reads a clock. */
  timestamp?: string | number;
}

export interface ToolResult {
  /** `undefined` says that the result was not seen, and so it equals no other. */
  output: unknown;
  /** With neither `isError` nor `exitCode`, failure is judged from the output. */
  isError?: boolean;
  exitCode?: number;
  /** The file read or written, with any hash of its content, when the host knows. */
  file?: { path: string; hash?: string; hashBefore?: string };
  /** Copied into evidence, in place of the call's. */
  timestamp?: string | number;
}

/** The rules that judge calls. */
export type CallRule = Exclude<keyof AgentRules, "baseline" | "turn-budget" | "repeated-stop">;

/** By rule: `false`, or settings that merge over the run's own. */
export type ToolLimits = {
  [Rule in CallRule]?: false | Partial<Record<keyof AgentRules[Rule], number>>;
};

export interface ToolSettings {
  /** `"exploration"`, `"action"`, `"plan"`, `"wait"`, or a name of your own. */
  category?: string | ((call: ToolCall) => string | undefined);
  limits?: ToolLimits;
  /** In each turn, this many of these calls count against no rule. */
  allowCalls?: number;
  /** What makes two calls the same: the arguments named, or what the function returns. */
  identity?: string[] | ((call: ToolCall) => unknown);
}

/** A guard's whole state as JSON. Store it as it is: any change to `state` voids the checksum. */
export interface AgentSnapshot {
  version: number;
  checksum: string;
  state: object;
}

/** The options that only the agent guard reads. */
export interface AgentOptions {
  /** By a tool's name, or by a glob on an argument too: `Bash(./migrate.sh *)`. */
  tools?: Record<string, ToolSettings | ((call: ToolCall) => ToolSettings | undefined)>;
  /** What `snapshot()` returned, or its JSON text. */
  restore?: AgentSnapshot | string;
}

export const AGENT_OPTION_NAMES = ["tools", "restore"] satisfies (keyof AgentOptions)[];
