/** `loopbrake/anthropic`: messages in the `@anthropic-ai/sdk` package. */

import type Anthropic from "@anthropic-ai/sdk";
import type { AgentGuard } from "../../agent/guard.js";
import type { Options } from "../../core/options.js";
import { guardSdkStream, type Sdk } from "../shared/sdk-stream.js";

export { StreamStoppedError } from "../shared/stopped.js";

type Event = Anthropic.RawMessageStreamEvent | Anthropic.Beta.BetaRawMessageStreamEvent;

const SDK: Sdk = { name: "guardAnthropic", wireEvents: ["streamEvent"], replyEvents: [] };

/**
 * Guards what `messages.create({ stream: true })` or `messages.stream()` returned, and gives back
 * the same type. A stop cancels the request and throws `StreamStoppedError`.
 */
export function guardAnthropic<S extends AsyncIterable<Event> & { controller: AbortController }>(
  stream: S,
  guarding?: Options | AgentGuard,
): S {
  return guardSdkStream(SDK, stream, guarding);
}
