/**
 * The stream guard as model middleware. It has to sit this low, because leaving `textStream` does
 * not cancel the request. A stop ends the step with a `finish` part: were the stream to fail or
 * just end, the SDK would reject `result.text` and the partial text would be lost.
 */
import type { LanguageModelMiddleware, ProviderMetadata } from "ai";
import type { AgentGuard } from "../../agent/guard.js";
import { markFeedback } from "../../conversation/feedback.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import type { Options } from "../../core/options.js";
import type { Finding } from "../../core/verdict.js";
import { aiSdk } from "../../history/formats/ai-sdk.js";
import { fields, string } from "../../json/read.js";
import { isSigned } from "../../reply/hold-back.js";
import { trimmedText } from "../../reply/partial.js";
import type { LaneStop, PassGuard } from "../../reply/pass-guard.js";
import { sourceLane } from "../../reply/think-tags.js";
import { Inspector } from "../shared/inspector.js";
import {
  checkGuarding,
  type Guarding,
  guardOpener,
  isAgentGuard,
  openPass,
  stopError,
  trims,
} from "../shared/pass.js";
import { findingIn, findingOfReason, stopByServer } from "../shared/server-stop.js";
import type { StreamStoppedError } from "../shared/stopped.js";
import {
  contentDeltas,
  ending,
  endingOf,
  isClientCall,
  type Params,
  PartReader,
  type ProviderModel,
  type ProviderResult,
  type ResultPart,
  type StreamPart,
  saying,
  UNKNOWN_USAGE,
  withoutCarriers,
} from "./parts.js";

/** Provider metadata goes to telemetry, so it holds the finding alone and the text is kept here. */
const stops = new WeakMap<Finding, StreamStoppedError>();

function remembered(error: StreamStoppedError): Finding {
  stops.set(error.finding, error);
  return error.finding;
}

const promptOf = ({ prompt }: Params): string => promptOfConversation(aiSdk, prompt);

function guardParts(guarding: Guarding, params: Params) {
  type Controller = TransformStreamDefaultController<StreamPart>;
  const reader = new PartReader();
  const inspector = new Inspector<StreamPart>(guarding, {
    formatOf: () => ({ createReader: () => reader, endingOf }),
    prompt: () => promptOf(params),
    sentIn: (part) => part.type === "raw" && part.rawValue,
    keepsStopping: true,
  });
  // Calls wait for the finish, or a later stop would leave them in the history with no result.
  const calls: StreamPart[] = [];

  function handOn(parts: StreamPart[], controller: Controller) {
    for (const part of parts) {
      if (part.type === "finish") for (const call of calls.splice(0)) controller.enqueue(call);
      if (isClientCall(part)) calls.push(part);
      else if (part.type !== "raw" || params.includeRawChunks) controller.enqueue(part);
    }
  }

  const transformer = {
    transform(part: StreamPart, controller: Controller) {
      const parts = inspector.inspect(part);
      const { stopped } = inspector;
      if (part.type === "finish") parts.push(...inspector.close());
      handOn(parts, controller);
      if (!stopped) return;
      for (const last of reader.end(remembered(stopped))) controller.enqueue(last);
      controller.terminate();
    },
    flush(controller: Controller) {
      handOn(inspector.close(), controller);
      for (const call of calls) controller.enqueue(call);
    },
    cancel: () => void inspector.close(),
  };
  return new TransformStream<StreamPart, StreamPart>(transformer);
}

/** Only the part that looped is cut, so an answer that follows a loop in reasoning is kept. */
function trimmedContent(content: ResultPart[], pass: PassGuard, loop: LaneStop): ResultPart[] {
  return content.map((part, index) => {
    if ((part.type !== "text" && part.type !== "reasoning") || isSigned(part)) return part;
    const lane = contentDeltas(part, index)[0]?.lane;
    if (lane !== sourceLane(loop.lane)) return part;
    return { ...part, text: trimmedText(pass.stretchesOf(lane, part.text), loop) };
  });
}

function guardResult(result: ProviderResult, guarding: Guarding, params: Params): ProviderResult {
  const pass = openPass(guardOpener(guarding, promptOf(params)));
  try {
    const stop =
      pass.push(result.content.flatMap(contentDeltas)) ??
      stopByServer(result.response?.body, pass, guarding);
    const loop = stop ?? (endingOf(result) === "token-limit" ? pass.cutOff() : undefined);
    const content =
      loop && trims(guarding) ? trimmedContent(result.content, pass, loop) : result.content;
    if (!stop) return { ...result, content };
    pass.close();
    const finding = remembered(stopError(stop, pass.texts));
    const uncalled = content.filter((part) => !isClientCall(part));
    return { ...result, content: uncalled, ...ending(finding, result.providerMetadata) };
  } finally {
    pass.close();
  }
}

const streamOf = (parts: StreamPart[]) =>
  new ReadableStream<StreamPart>({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });

/** Older versions of the SDK have other parts and hooks, so a guard would miss loops or break replies. */
export const tooOld = (adapter: string): TypeError =>
  new TypeError(`${adapter} needs ai 6 or later, and a provider made for it; use loopbrake/fetch`);

export const isOld = (model: unknown): boolean =>
  /^v[12]$/.test(string(fields(model).specificationVersion));

/** A model's two ways to reply, guarded. While an agent guard is halted it answers in their place. */
export function guardReplies(
  model: ProviderModel,
  guarding: Guarding,
): Pick<ProviderModel, "doStream" | "doGenerate"> {
  const halt = isAgentGuard(guarding) ? guarding.halted : undefined;
  return {
    async doStream(params) {
      if (halt) return { stream: streamOf(saying(halt, markFeedback(halt.message))) };
      const prompt = withoutCarriers(params.prompt);
      // Only the raw chunks hold the finding of a proxy.
      const result = await model.doStream({ ...params, prompt, includeRawChunks: true });
      const stream = result.stream.pipeThrough(guardParts(guarding, params));
      return { ...result, stream };
    },

    async doGenerate(params) {
      if (halt) {
        const content = [{ type: "text", text: markFeedback(halt.message) } as const];
        return { content, usage: UNKNOWN_USAGE, warnings: [], ...ending(halt) };
      }
      const result = await model.doGenerate({ ...params, prompt: withoutCarriers(params.prompt) });
      return guardResult(result, guarding, params);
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
  function guarded(model: ProviderModel) {
    if (isOld(model)) throw tooOld("guardMiddleware");
    return guardReplies(model, guarding);
  }
  return {
    specificationVersion: "v3",
    wrapStream: async ({ model, params }) => guarded(model).doStream(params),
    wrapGenerate: async ({ model, params }) => guarded(model).doGenerate(params),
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
