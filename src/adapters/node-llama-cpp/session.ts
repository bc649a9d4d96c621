import type { AgentGuard } from "../../agent/guard.js";
import { badOption } from "../../core/checks.js";
import type { Delta } from "../../protocols/protocol.js";
import type { PassGuard } from "../../reply/pass-guard.js";
import {
  type EngineOptions,
  EngineReply,
  REASONING,
  readEngineOptions,
} from "../shared/engine/reply.js";
import { guardOpener, trims } from "../shared/pass.js";
import { type ChunkCallbacks, TrimmingReader } from "./reader.js";

interface PromptOptions extends ChunkCallbacks {
  signal?: AbortSignal;
  budgets?: { thoughtTokens?: number };
  onFunctionCallParamsChunk?(chunk: {
    callIndex: number;
    paramsChunk: string;
    done: boolean;
  }): void;
}

interface Session {
  sequence: { contextSize: number };
  getChatHistory(): { type: string; text?: unknown }[];
  prompt(prompt: string, options?: object): Promise<string>;
  promptWithMeta(
    prompt: string,
    options?: object,
  ): Promise<{ responseText: string; stopReason?: string }>;
}

/** The engine's own default, which it applies only where no budget is given. */
const usualThoughtTokens = (contextSize: number) =>
  Math.ceil(contextSize * (contextSize < 8192 ? 0.5 : 0.75));

function requestText(session: Session, prompt: string): string {
  const earlier = session.getChatHistory().map(({ text }) => text);
  return [...earlier.filter((text) => typeof text === "string"), prompt].join("\n");
}

/** Gives a chat session's two ways to prompt, guarded. A stop rejects with `StreamStoppedError`. */
export function guardSession<S extends Session>(
  session: S,
  given?: Omit<EngineOptions, "markers"> | AgentGuard,
): Pick<S, "prompt" | "promptWithMeta"> {
  if (typeof session?.promptWithMeta !== "function") {
    throw badOption("the session", "a LlamaChatSession", session);
  }
  const { guarding, channel, rescue, markers } = readEngineOptions(given);
  if (markers) throw badOption("markers", "left to the session's chat wrapper", markers);

  async function promptWithMeta(prompt: string, options: PromptOptions = {}) {
    const reply = new EngineReply(guardOpener(guarding, requestText(session, prompt)), rescue);
    const stopping = new AbortController();
    const reader = trims(guarding) ? new TrimmingReader(options) : undefined;
    let endsReasoning = false;

    /** The engine only logs what a callback throws, so errors leave by the signal too. */
    function passes(delta: Delta, onJudged?: (pass: PassGuard) => void): boolean {
      try {
        if (reply.push(delta, onJudged)) endsReasoning = true;
        if (reply.stop) stopping.abort(reply.stop);
      } catch (error) {
        stopping.abort(error);
      }
      return !stopping.signal.aborted;
    }

    const guarded: PromptOptions = {
      ...options,
      signal: AbortSignal.any([stopping.signal, options.signal ?? []].flat()),
      onResponseChunk(chunk) {
        const lane = chunk.segmentType === "thought" ? REASONING : { lane: channel, channel };
        const delta = { ...lane, text: chunk.text };
        if (reader) passes(delta, (pass) => reader.take(chunk, delta, pass));
        else if (passes(delta)) options.onResponseChunk?.(chunk);
        if (chunk.segmentEndTime) endsReasoning = false;
      },
      onFunctionCallParamsChunk(chunk) {
        reader?.release();
        const lane = `call ${chunk.callIndex}`;
        if (!passes({ lane, channel: "tool-input", text: chunk.paramsChunk })) return;
        if (chunk.done) reply.nextPass();
        options.onFunctionCallParamsChunk?.(chunk);
      },
    };
    if (reader) guarded.onTextChunk = undefined;
    if (rescue) {
      // The engine ends reasoning that is over budget in its model's own syntax. It copies the
      // budget at the start but compares it after each token, so only `valueOf` can lower it.
      const budget =
        options.budgets?.thoughtTokens ?? usualThoughtTokens(session.sequence.contextSize);
      const thoughtTokens = { valueOf: () => (endsReasoning ? 0 : budget) } as number;
      guarded.budgets = { ...options.budgets, thoughtTokens };
    }

    try {
      const response = await session.promptWithMeta(prompt, guarded);
      stopping.signal.throwIfAborted();
      const loop = response.stopReason === "maxTokens" && reply.pass.cutOff();
      if (!loop || !reader) return response;
      return { ...response, responseText: reader.cutOff(response.responseText, loop, reply.pass) };
    } finally {
      reply.close();
      reader?.release();
    }
  }

  const prompt = async (text: string, options?: PromptOptions) =>
    (await promptWithMeta(text, options)).responseText;
  return { prompt, promptWithMeta };
}
