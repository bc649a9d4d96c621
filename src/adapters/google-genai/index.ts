/**
 * `loopbrake/google-genai`: the `@google/genai` package. Leaving its stream does not end the
 * request, and only an `abortSignal` does, so the adapter takes the client and not the stream.
 */
import type {
  GenerateContentResponse as Chunk,
  GenerateContentParameters,
  GoogleGenAI,
  Models,
} from "@google/genai";
import type { AgentGuard } from "../../agent/guard.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import { describe } from "../../core/errors.js";
import type { Options } from "../../core/options.js";
import { fields } from "../../json/read.js";
import { events } from "../../protocols/gemini/events.js";
import { history } from "../../protocols/gemini/history.js";
import { formatAmong, inspected } from "../shared/inspect.js";
import { Inspector } from "../shared/inspector.js";
import { overriding } from "../shared/overriding.js";
import { checkGuarding } from "../shared/pass.js";

export { StreamStoppedError } from "../shared/stopped.js";

type ChunkStream = Awaited<ReturnType<Models["generateContentStream"]>>;

/** The SDK takes text, a part or a whole content, alone or in a list. */
function promptOf({ contents, config }: GenerateContentParameters): string {
  const system = config?.systemInstruction;
  const asPart = (part: unknown) => (typeof part === "string" ? { text: part } : part);
  const messages = [contents]
    .flat()
    .map((content) =>
      fields(content).parts ? content : { role: "user", parts: [asPart(content)] },
    );
  const instructions = { role: "system", content: fields(system).parts ?? [system].flat() };
  return promptOfConversation(history, [instructions, ...messages]);
}

async function* guarded(
  stream: ChunkStream,
  inspector: Inspector<Chunk>,
  request: AbortController,
): ChunkStream {
  try {
    yield* inspected(stream, inspector);
  } finally {
    request.abort();
  }
}

/**
 * Gives a client whose `models.generateContentStream` and whose chats' `sendMessageStream` are
 * guarded. A stop cancels the request and throws `StreamStoppedError`.
 */
export function guardGoogleGenAI(
  client: GoogleGenAI,
  guarding?: Options | AgentGuard,
): GoogleGenAI {
  if (typeof client?.models?.generateContentStream !== "function") {
    const why = "a request can be cancelled only if it was made through the guard";
    throw new TypeError(`guardGoogleGenAI takes the client, not ${describe(client)}: ${why}`);
  }
  checkGuarding(guarding);

  async function generateContentStream(params: GenerateContentParameters): Promise<ChunkStream> {
    const request = new AbortController();
    const own = params.config?.abortSignal;
    const abortSignal = own ? AbortSignal.any([own, request.signal]) : request.signal;
    const config = { ...params.config, abortSignal };
    const inspector = new Inspector<Chunk>(guarding, {
      formatOf: formatAmong(events),
      prompt: () => promptOf(params),
      cancel: () => request.abort(),
      // When the SDK calls functions itself, their results part one pass from the next.
      partsPasses: (chunk) => chunk.candidates?.[0]?.content?.role === "user",
    });
    return guarded(
      await client.models.generateContentStream({ ...params, config }),
      inspector,
      request,
    );
  }

  const models = overriding(client.models, { generateContentStream });
  return overriding(client, { models, chats: overriding(client.chats, { modelsModule: models }) });
}
