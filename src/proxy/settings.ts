import type { Config } from "../core/models.js";
import type { RequestRules } from "../history/request-plan.js";
import type { RescueStyle } from "../protocols/rescue.js";
import type { FINISH_REASONS } from "../reply/ending.js";

export const MiB = 1024 * 1024;

/** A body above this size gives way to the others, for memory and for threads. */
export const LARGE_BODY_BYTES = MiB;

/** With `mode: "observe"` in a request's options nothing is stopped, whatever `agentRules` says. */
export interface ProxySettings extends RequestRules, Config {
  upstream: URL;
  /** The HTTP proxy through which the upstream is reached. */
  tunnel?: URL;
  host: string;
  port: number;
  /** Whether a request's header may lay options over those for its model. */
  allowOverrides?: boolean;
  /** If it is set, every client gets it, known or not. */
  finishReason?: (typeof FINISH_REASONS)[number];
  rescue?: RescueStyle;
  dumpDir?: string;
  /** Lets the log quote the text that a finding is about. */
  logText?: boolean;
  /** For a request that is read, a reply that is assembled, and the text kept for a dump. */
  maxBodyBytes: number;
  /** For the bodies of all requests together, and how long one waits for room. */
  maxTotalBodyBytes: number;
  queueSeconds: number;
  /** For one event, and for the events of a tool call that are held back. */
  maxEventBytes: number;
  holdCallsSeconds: number;
  idleSeconds: number;
  shutdownSeconds: number;
  /** Takes each log record, and returns false if it had to drop it. */
  log(record: object): unknown;
}

export const DEFAULTS = {
  host: "127.0.0.1",
  port: 8787,
  options: {},
  models: {},
  agentRules: "observe",
  streamedOnly: false,
  maxBodyBytes: 64 * MiB,
  maxTotalBodyBytes: 128 * MiB,
  queueSeconds: 120,
  maxEventBytes: 16 * MiB,
  holdCallsSeconds: 30,
  idleSeconds: 600,
  shutdownSeconds: 120,
} satisfies Partial<ProxySettings>;
