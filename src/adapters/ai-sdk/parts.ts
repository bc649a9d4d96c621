/** The parts of an AI SDK provider's reply: what they hold, and those that end it at a stop. */
import type { LanguageModelMiddleware, ProviderMetadata } from "ai";
import type { Channel } from "../../core/stream-presets.js";
import type { Finding } from "../../core/verdict.js";
import { fields, type Json } from "../../json/read.js";
import type { Delta, DeltaReader, UpstreamEnding } from "../../protocols/protocol.js";
import { finishReason } from "../../reply/ending.js";

// `ai` does not export the provider's types, and their own package is not a peer.
type Hooks = Required<LanguageModelMiddleware>;
export type ProviderModel = Parameters<Hooks["wrapStream"]>[0]["model"];
export type Params = Parameters<ProviderModel["doStream"]>[0];
export type ProviderResult = Awaited<ReturnType<ProviderModel["doGenerate"]>>;
export type ResultPart = ProviderResult["content"][number];
type PartStream = Awaited<ReturnType<ProviderModel["doStream"]>>["stream"];
export type StreamPart = PartStream extends ReadableStream<infer Item> ? Item : never;
type Closer = Extract<StreamPart, { type: "text-end" | "reasoning-end" }>;

/** A stopped stream never reaches the provider's count. */
export const UNKNOWN_USAGE: Extract<StreamPart, { type: "finish" }>["usage"] = {
  inputTokens: {
    total: undefined,
    noCache: undefined,
    cacheRead: undefined,
    cacheWrite: undefined,
  },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
};

export function ending(finding: Finding, metadata?: ProviderMetadata) {
  const raw = finishReason(finding);
  const loopbrake = { finding } as unknown as ProviderMetadata[string];
  return {
    finishReason: { unified: raw === "length" ? raw : "other", raw } as const,
    providerMetadata: { ...metadata, loopbrake },
  };
}

/** A call that the SDK or the caller would run. After a stop none is run, so none is handed on. */
export const isClientCall = (part: StreamPart | ResultPart): boolean =>
  part.type === "tool-call" && !part.providerExecuted;

const delta = (channel: Channel, id: string | number, text: string): Delta[] =>
  text === "" ? [] : [{ lane: `${id}.${channel}`, channel, text }];

export function contentDeltas(part: ResultPart, index: number): Delta[] {
  if (part.type === "text" || part.type === "reasoning") return delta(part.type, index, part.text);
  return part.type === "tool-call" ? delta("tool-input", index, part.input) : [];
}

/** Of a stream's part, or of a whole result. */
export function endingOf({ type, finishReason }: Readonly<Json>): UpstreamEnding | undefined {
  if (fields(finishReason).unified === "length") return "token-limit";
  return finishReason || type === "error" ? "finished" : undefined;
}

/** Follows a provider's stream parts. */
export class PartReader implements DeltaReader {
  /** The middleware holds calls back by itself. */
  readonly callOpen = false;
  readonly called = false;
  /** The parts that would close each text and reasoning block now open. */
  readonly #closers = new Map<string, Closer>();
  readonly #streamedCalls = new Set<string>();

  read(part: StreamPart): Delta[] {
    switch (part.type) {
      case "text-start":
      case "reasoning-start": {
        const type = part.type === "text-start" ? "text-end" : "reasoning-end";
        this.#closers.set(`${type} ${part.id}`, { type, id: part.id });
        return [];
      }
      case "text-end":
      case "reasoning-end":
        this.#closers.delete(`${part.type} ${part.id}`);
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

  /** The parts that end the stream here. */
  end(finding: Finding): StreamPart[] {
    return this.#closers.size > 0
      ? finishing(finding, [...this.#closers.values()])
      : saying(finding, "");
  }
}

/** The UI message stream has no place for a step's metadata, so the blocks carry the finding too. */
function finishing(finding: Finding, closers: Closer[]): StreamPart[] {
  const { finishReason, providerMetadata } = ending(finding);
  return [
    ...closers.map((closer) => ({ ...closer, providerMetadata })),
    { type: "finish", usage: UNKNOWN_USAGE, finishReason, providerMetadata },
  ];
}

/** A last block of text, and the finish. */
export function saying(finding: Finding, text: string): StreamPart[] {
  const id = "loopbrake";
  return [
    { type: "text-start", id },
    { type: "text-delta", id, delta: text },
    ...finishing(finding, [{ type: "text-end", id }]),
  ];
}

/** A block that only carried a finding comes back from a chat page, and providers refuse empty text. */
export function withoutCarriers(prompt: Params["prompt"]): Params["prompt"] {
  return prompt.flatMap((message): Params["prompt"] => {
    if (message.role !== "assistant") return [message];
    const content = message.content.filter(
      (part) => !(part.type === "text" && part.text === "" && part.providerOptions?.loopbrake),
    );
    if (content.length === message.content.length) return [message];
    return content.length > 0 ? [{ ...message, content }] : [];
  });
}
