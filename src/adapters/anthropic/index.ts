/** `loopbrake/anthropic`: messages in the `@anthropic-ai/sdk` package. */

import type Anthropic from "@anthropic-ai/sdk";
import { createParser } from "eventsource-parser";
import type { AgentGuard } from "../../agent/guard.js";
import type { Options } from "../../core/options.js";
import { fields, type Json, parseJson } from "../../json/read.js";
import { events } from "../../protocols/anthropic/events.js";
import { history } from "../../protocols/anthropic/history.js";
import { formatEvent } from "../../protocols/framing.js";
import { guardSdkStream, type Interpose, type Sdk } from "../shared/sdk-stream.js";

export { StreamStoppedError } from "../shared/stopped.js";

type AnthropicEvent = Anthropic.RawMessageStreamEvent | Anthropic.Beta.BetaRawMessageStreamEvent;

async function* eventsIn(body: ReadableStream<BufferSource>): AsyncGenerator<Json> {
  const read: Json[] = [];
  const { feed } = createParser({
    onEvent: ({ event, data }) => read.push({ type: event, ...fields(parseJson(data)) }),
  });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      feed(next.value);
      yield* read.splice(0);
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** A helper has sent its request by now, but reads the response's body only once it has connected. */
const interpose: Interpose = (helper, guard) => {
  helper.on("connect", () => {
    const response: Response | null | undefined = Reflect.get(helper, "response");
    if (!response?.body) return;
    // A body from node-fetch is a Node stream, which this makes a web stream of.
    const guarded = guard(eventsIn(new Response(response.body).body as ReadableStream));
    async function* standIn(): AsyncGenerator<string> {
      // The helper has it now. node-fetch needs the real body back, to abort it.
      Reflect.deleteProperty(response as Response, "body");
      for await (const event of guarded) yield formatEvent(events.framing, fields(event));
    }
    Object.defineProperty(response, "body", { value: standIn(), configurable: true });
  });
};

const SDK: Sdk = {
  name: "guardAnthropic",
  formats: [events],
  history,
  wireEvents: ["streamEvent"],
  replyEvents: [],
  interpose,
};

/**
 * Guards what `messages.create({ stream: true })` or `messages.stream()` returned, and gives back
 * the same type. A stop cancels the request and throws `StreamStoppedError`.
 */
export function guardAnthropic<
  S extends AsyncIterable<AnthropicEvent> & { controller: AbortController },
>(stream: S, guarding?: Options | AgentGuard): S {
  return guardSdkStream(SDK, stream, guarding);
}
