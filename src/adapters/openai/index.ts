/** `loopbrake/openai`: chat completions, completions and Responses in the `openai` package. */

import type OpenAI from "openai";
import type { AgentGuard } from "../../agent/guard.js";
import type { Options } from "../../core/options.js";
import { guardSdkStream, type Sdk } from "../shared/sdk-stream.js";

export { StreamStoppedError } from "../shared/stopped.js";

type Event = OpenAI.ChatCompletionChunk | OpenAI.Completion | OpenAI.Responses.ResponseStreamEvent;

const SDK: Sdk = {
  name: "guardOpenAI",
  wireEvents: ["chunk", "event"],
  replyEvents: ["chatCompletion"],
};

/**
 * Guards what `create({ stream: true })`, `stream()` or `runTools({ stream: true })` returned, and
 * gives back the same type. A stop cancels the request and throws `StreamStoppedError`.
 */
export function guardOpenAI<S extends AsyncIterable<Event> & { controller: AbortController }>(
  stream: S,
  guarding?: Options | AgentGuard,
): S {
  return guardSdkStream(SDK, stream, guarding);
}
