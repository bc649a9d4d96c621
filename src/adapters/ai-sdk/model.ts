/**
 * The stream guard as model middleware. It has to sit this low, because leaving `textStream` does
 * not cancel the request. A stop ends the step with a `finish` part: were the stream to fail or
 * just end, the SDK would reject `result.text` and the partial text would be lost.
 */
import type { LanguageModelMiddleware, ProviderMetadata } from "ai";
import type { AgentGuard } from "../../agent/guard.js";
import { markFeedback } from "../../conversation/feedback.js";
import type { Options } from "../../core/options.js";
import type { Finding } from "../../core/verdict.js";
import { promptIn } from "../../history/formats/index.js";
import { fields } from "../../json/read.js";
import type { LaneStop, PassGuard } from "../../reply/pass-guard.js";
import {
  checkGuarding,
  type Guarding,
  guardOpener,
  isAgentGuard,
  openPass,
  stopError,
} from "../shared/pass.js";
import { findingIn, findingOfReason, stopByServer } from "../shared/server-stop.js";
import type { StreamStoppedError } from "../shared/stopped.js";
import {
  contentDeltas,
  ending,
  isClientCall,
  type Model,
  type Params,
  type Part,
  PartReader,
  saying,
  UNKNOWN_USAGE,
  withoutCarriers,
} from "./parts.js";

/** Provider metadata goes to telemetry, so it holds the finding alone and the text is kept here. */
const stops = new WeakMap<Finding, StreamStoppedError>();

/** Ends a pass that was stopped, and gives its finding. */
function conclude(pass: PassGuard, stop: LaneStop): Finding {
  pass.close();
  stops.set(stop.finding, stopError(stop, pass.texts));
  return stop.finding;
}

function guardParts(pass: PassGuard, guarding: Guarding, { includeRawChunks }: Params) {
  type Controller = TransformStreamDefaultController<Part>;
  const reader = new PartReader();
  // Calls wait for the finish, or a later stop would leave them in the history with no result.
  const calls: Part[] = [];

  function endPass(controller: Controller) {
    pass.close();
    for (const call of calls.splice(0)) controller.enqueue(call);
  }

  const transformer = {
    transform(part: Part, controller: Controller) {
      const stop =
        part.type === "raw"
          ? stopByServer(part.rawValue, pass, guarding)
          : pass.push(reader.read(part));
      if (part.type === "finish") endPass(controller);
      if (isClientCall(part)) calls.push(part);
      else if (part.type !== "raw" || includeRawChunks) controller.enqueue(part);
      if (!stop) return;
      for (const last of reader.end(conclude(pass, stop))) controller.enqueue(last);
      controller.terminate();
    },
    flush: endPass,
    cancel: () => pass.close(),
  };
  return new TransformStream<Part, Part>(transformer);
}

const streamOf = (parts: Part[]) =>
  new ReadableStream<Part>({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });

/** A model's two ways to reply, guarded. While an agent guard is halted it answers in their place. */
export function guardReplies(
  model: Model,
  guarding: Guarding,
): Pick<Model, "doStream" | "doGenerate"> {
  const halt = isAgentGuard(guarding) ? guarding.halted : undefined;
  const open = ({ prompt }: Params) => openPass(guardOpener(guarding, promptIn(prompt)));
  return {
    async doStream(params) {
      if (halt) return { stream: streamOf(saying(halt, markFeedback(halt.message))) };
      const prompt = withoutCarriers(params.prompt);
      // Only the raw chunks hold the finding of a proxy.
      const result = await model.doStream({ ...params, prompt, includeRawChunks: true });
      const stream = result.stream.pipeThrough(guardParts(open(params), guarding, params));
      return { ...result, stream };
    },

    async doGenerate(params) {
      if (halt) {
        const content = [{ type: "text", text: markFeedback(halt.message) } as const];
        return { content, usage: UNKNOWN_USAGE, warnings: [], ...ending(halt) };
      }
      const result = await model.doGenerate({ ...params, prompt: withoutCarriers(params.prompt) });
      const pass = open(params);
      const stop =
        pass.push(result.content.flatMap(contentDeltas)) ??
        stopByServer(result.response?.body, pass, guarding);
      pass.close();
      if (!stop) return result;
      const content = result.content.filter((part) => !isClientCall(part));
      return { ...result, content, ...ending(conclude(pass, stop), result.providerMetadata) };
    },
  };
}

/**
 * Middleware for `wrapLanguageModel`. A stop cancels a streamed request and ends the step with the
 * raw finish reason "repetition", or "length" for a budget. A reply that was not streamed gets the
 * same verdict, once it has been paid for.
 */
export function guardMiddleware(guarding?: Options | AgentGuard): LanguageModelMiddleware {
  checkGuarding(guarding);
  return {
    specificationVersion: "v3",
    wrapStream: async ({ model, params }) => guardReplies(model, guarding).doStream(params),
    wrapGenerate: async ({ model, params }) => guardReplies(model, guarding).doGenerate(params),
  };
}

type Awaitable<T> = PromiseLike<T | undefined> | T | undefined;

/** Waits for a result to end, and throws `StreamStoppedError` if its last step was stopped or halted. */
export async function throwIfStopped(result: {
  providerMetadata: Awaitable<ProviderMetadata>;
  rawFinishReason?: Awaitable<string>;
  response?: Awaitable<object>;
}): Promise<void> {
  const own = (await result.providerMetadata)?.loopbrake?.finding as Finding | undefined;
  // With no middleware, what the SDK has kept of the reply may still show a proxy's stop.
  const finding =
    own ??
    findingIn(fields(await result.response).body) ??
    findingOfReason(await result.rawFinishReason);
  // A copy of the metadata, such as a cache's, has no text to go with it.
  if (finding) throw stops.get(finding) ?? stopError({ finding, lane: "" }, []);
}
