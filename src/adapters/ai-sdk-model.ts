/**
 * The stream guard as model middleware. It has to sit this low, because leaving `textStream` does
 * not cancel the request. A stop ends the step with a `finish` part: were the stream to fail or
 * just end, the SDK would reject `result.text` and the partial text would be lost.
 */

import type { LanguageModelMiddleware, ProviderMetadata } from "ai";
import type { AgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import type { Finding } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import { finishReason } from "../reply/ending.js";
import type { LaneStop, PassGuard } from "../reply/pass-guard.js";
import { guardOpener, openPass, stopError } from "./pass.js";
import type { StreamStoppedError } from "./stopped.js";

// `ai` does not export the provider's types, and their own package is not a peer.
type Hooks = Required<LanguageModelMiddleware>;
type Content = Awaited<ReturnType<Hooks["wrapGenerate"]>>["content"][number];
type Stream = Awaited<ReturnType<Hooks["wrapStream"]>>["stream"];
type Part = Stream extends ReadableStream<infer Item> ? Item : never;
type Finish = Extract<Part, { type: "finish" }>;

/** A stopped stream never reaches the provider's count. */
const UNKNOWN_USAGE: Finish["usage"] = {
  inputTokens: {
    total: undefined,
    noCache: undefined,
    cacheRead: undefined,
    cacheWrite: undefined,
  },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
};

/** Provider metadata goes to telemetry, so it holds the finding alone and the text is kept here. */
const stops = new WeakMap<Finding, StreamStoppedError>();

function ending(stop: LaneStop, pass: PassGuard, metadata?: ProviderMetadata) {
  stops.set(stop.finding, stopError(stop, pass.texts));
  const raw = finishReason(stop.finding);
  const loopbrake = { finding: stop.finding } as unknown as ProviderMetadata[string];
  return {
    finishReason: { unified: raw === "length" ? raw : "other", raw } as const,
    providerMetadata: { ...metadata, loopbrake },
  };
}

/** A call that the SDK or the caller would run. After a stop none is run, so none is handed on. */
const isClientCall = (part: Part | Content): boolean =>
  part.type === "tool-call" && !part.providerExecuted;

const delta = (channel: Channel, id: string | number, text: string): Delta[] => [
  { lane: `${id}.${channel}`, channel, text },
];

function contentDeltas(part: Content, index: number): Delta[] {
  if (part.type === "text" || part.type === "reasoning") return delta(part.type, index, part.text);
  return part.type === "tool-call" ? delta("tool-input", index, part.input) : [];
}

/** Follows a provider's stream parts. */
class PartReader {
  /** The parts that would close each text and reasoning block now open. */
  readonly closers = new Map<string, Part>();
  readonly #streamedCalls = new Set<string>();

  read(part: Part): Delta[] {
    switch (part.type) {
      case "text-start":
      case "reasoning-start": {
        const type = part.type === "text-start" ? "text-end" : "reasoning-end";
        this.closers.set(`${type} ${part.id}`, { type, id: part.id });
        return [];
      }
      case "text-end":
      case "reasoning-end":
        this.closers.delete(`${part.type} ${part.id}`);
        return [];
      case "text-delta":
        return delta("text", part.id, part.delta);
      case "reasoning-delta":
        return delta("reasoning", part.id, part.delta);
      case "tool-input-delta":
        this.#streamedCalls.add(part.id);
        return delta("tool-input", part.id, part.delta);
      case "tool-call":
        if (this.#streamedCalls.delete(part.toolCallId)) return [];
        return delta("tool-input", part.toolCallId, part.input);
      default:
        return [];
    }
  }
}

function guardParts(pass: PassGuard): TransformStream<Part, Part> {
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
      const stop = pass.push(reader.read(part));
      if (part.type === "finish") endPass(controller);
      if (isClientCall(part)) calls.push(part);
      else controller.enqueue(part);
      if (!stop) return;
      pass.close();
      for (const closer of reader.closers.values()) controller.enqueue(closer);
      controller.enqueue({ type: "finish", usage: UNKNOWN_USAGE, ...ending(stop, pass) });
      controller.terminate();
    },
    flush: endPass,
    cancel: () => pass.close(),
  };
  return new TransformStream(transformer);
}

/**
 * Middleware for `wrapLanguageModel`. A stop cancels a streamed request and ends the step with the
 * raw finish reason "repetition", or "length" for a budget. A reply that was not streamed gets the
 * same verdict, once it has been paid for.
 */
export function guardMiddleware(guarding?: Options | AgentGuard): LanguageModelMiddleware {
  const open = guardOpener(guarding);
  return {
    specificationVersion: "v3",

    async wrapStream({ doStream }) {
      const result = await doStream();
      return { ...result, stream: result.stream.pipeThrough(guardParts(openPass(open))) };
    },

    async wrapGenerate({ doGenerate }) {
      const result = await doGenerate();
      const pass = openPass(open);
      const stop = pass.push(result.content.flatMap(contentDeltas));
      pass.close();
      if (!stop) return result;
      const content = result.content.filter((part) => !isClientCall(part));
      return { ...result, content, ...ending(stop, pass, result.providerMetadata) };
    },
  };
}

/** Waits for a result to end, and throws `StreamStoppedError` if its last step was stopped. */
export async function throwIfStopped(result: {
  providerMetadata: PromiseLike<ProviderMetadata | undefined> | ProviderMetadata | undefined;
}): Promise<void> {
  const finding = (await result.providerMetadata)?.loopbrake?.finding as Finding | undefined;
  // A copy of the metadata, such as a cache's, has no text to go with it.
  if (finding) throw stops.get(finding) ?? stopError({ finding, lane: "" }, []);
}
