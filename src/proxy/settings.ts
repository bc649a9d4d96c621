import type { Options } from "../core/options.js";

export const AGENT_MODES = ["observe", "enforce", "off"] as const;
export const FINISH_REASONS = ["repetition", "length", "content_filter", "stop"] as const;

export const MiB = 1024 * 1024;

export interface ProxySettings {
  upstream: URL;
  host: string;
  port: number;
  /** For both guards. With `mode: "observe"` nothing is stopped, whatever `agentRules` says. */
  options: Options;
  agentRules: (typeof AGENT_MODES)[number];
  finishReason: (typeof FINISH_REASONS)[number];
  /** Passes requests that are not streamed as they are, unguarded. */
  streamedOnly: boolean;
  dumpDir?: string;
  /** For a request that is read, a reply that is assembled, and the text kept for a dump. */
  maxBodyBytes: number;
  /** For one event, and for the events of a tool call that are held back. */
  maxEventBytes: number;
  holdCallsSeconds: number;
  idleSeconds: number;
  shutdownSeconds: number;
  /** Takes each log record. */
  log(record: object): void;
}

export const DEFAULTS = {
  host: "127.0.0.1",
  port: 8787,
  options: {},
  agentRules: "observe",
  finishReason: "repetition",
  streamedOnly: false,
  maxBodyBytes: 64 * MiB,
  maxEventBytes: 16 * MiB,
  holdCallsSeconds: 30,
  idleSeconds: 600,
  shutdownSeconds: 120,
} satisfies Partial<ProxySettings>;
