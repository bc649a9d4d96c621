import { badOption, isRecord, oneOf } from "../core/checks.js";
import { type Options, resolveOptions } from "../core/options.js";
import { AGENT_MODES, type RequestRules } from "../history/request-plan.js";
import { RESCUE_STYLES, type RescueStyle } from "../protocols/rescue.js";
import { FINISH_REASONS } from "../reply/ending.js";

export interface FetchOptions extends Options {
  /** What sends the requests. Default: the global `fetch`. */
  fetch?: typeof fetch;
  /** How to ask this server for the answer after a loop. Default: no second request. */
  rescue?: RescueStyle;
  /** What the agent rules do with a request's history. Default `"observe"`: they tell `onFinding`. */
  agentRules?: RequestRules["agentRules"];
  /** Replaces `"repetition"`, for a client that knows only the standard reasons. */
  finishReason?: (typeof FINISH_REASONS)[number];
  /** Passes requests that are not streamed as they are, unguarded. Default `false`. */
  streamedOnly?: boolean;
}

export interface FetchSettings extends RequestRules, Pick<FetchOptions, "rescue" | "finishReason"> {
  fetch: typeof fetch;
  /** For the guards. */
  options: Options;
}

export function readFetchOptions(given: FetchOptions = {}): FetchSettings {
  // One `fetch` serves many conversations, so it takes no agent guard.
  if (!isRecord(given as unknown) || given instanceof Promise || "beforeTool" in given) {
    throw badOption("options", "a plain object", given);
  }
  const { fetch: own, rescue, finishReason, ...rest } = given;
  const { agentRules = "observe", streamedOnly = false, ...options } = rest;
  const send = own ?? globalThis.fetch;
  if (typeof send !== "function") throw badOption("fetch", "a function", send);
  resolveOptions(options);
  const isHeard = oneOf("agentRules", AGENT_MODES, agentRules) === "enforce" || options.onFinding;
  return {
    // Taken now, so that this one may replace the global. A browser's refuses to be a method.
    fetch: (input, init) => send(input, init),
    options,
    rescue: rescue === undefined ? undefined : oneOf("rescue", RESCUE_STYLES, rescue),
    finishReason:
      finishReason === undefined ? undefined : oneOf("finishReason", FINISH_REASONS, finishReason),
    agentRules: isHeard ? agentRules : "off",
    streamedOnly: oneOf("streamedOnly", [true, false], streamedOnly),
  };
}
