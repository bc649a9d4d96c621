/** `loopbrake/openai`: chat completions, completions and Responses in the `openai` package. */

import type OpenAI from "openai";
import type { AgentGuard } from "../../agent/guard.js";
import type { Options } from "../../core/options.js";
import { events as chat } from "../../protocols/chat/events.js";
import { history } from "../../protocols/chat/history.js";
import { events as completions } from "../../protocols/completions/events.js";
import { events as responses } from "../../protocols/responses/events.js";
import { overriding } from "../shared/overriding.js";
import { guardSdkStream, type Interpose, type Sdk } from "../shared/sdk-stream.js";

export { StreamStoppedError } from "../shared/stopped.js";

type OpenAIEvent =
  OpenAI.ChatCompletionChunk | OpenAI.Completion | OpenAI.Responses.ResponseStreamEvent;

/** Each kind of helper makes its requests in one of these, whose first argument is the client. */
const REQUESTERS = ["_createChatCompletion", "_createOrRetrieveResponse"];

/** A helper starts a moment after it is made, so there is time to give it a client that guards. */
const interpose: Interpose = (helper, guard) => {
  const guarded = <Resource extends { create(...args: never[]): unknown }>(resource: Resource) =>
    overriding(resource, {
      create: async (...args: never[]) => guard((await resource.create(...args)) as never),
    });
  for (const name of REQUESTERS) {
    const request = Reflect.get(helper, name)?.bind(helper);
    if (!request) continue;
    Reflect.set(helper, name, (client: OpenAI, ...rest: unknown[]) => {
      const chat = overriding(client.chat, { completions: guarded(client.chat.completions) });
      return request(overriding(client, { chat, responses: guarded(client.responses) }), ...rest);
    });
  }
};

const SDK: Sdk = {
  name: "guardOpenAI",
  formats: [chat, completions, responses],
  history,
  wireEvents: ["chunk", "event"],
  replyEvents: ["chatCompletion"],
  interpose,
};

/**
 * Guards what `create({ stream: true })`, `stream()` or `runTools({ stream: true })` returned, and
 * gives back the same type. A stop cancels the request and throws `StreamStoppedError`.
 */
export function guardOpenAI<S extends AsyncIterable<OpenAIEvent> & { controller: AbortController }>(
  stream: S,
  guarding?: Options | AgentGuard,
): S {
  return guardSdkStream(SDK, stream, guarding);
}
