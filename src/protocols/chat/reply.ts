import type { Finding } from "../../core/verdict.js";
import { fields, items, type Json, parseJson, without } from "../../json/read.js";
import { choiceOf, indexOf } from "../choices.js";
import type { Fold } from "../fold.js";
import {
  CUT_CALL,
  type Finish,
  type Reply,
  type ReplyFormat,
  type ReplyOptions,
  type Seam,
} from "../protocol.js";
import { sumUsage } from "../rescue.js";
import { COMPLETION } from "./chunks.js";
import { ChoiceReader, events } from "./events.js";
import { callsOf } from "./history.js";

interface ChoiceState {
  finished: boolean;
  hasCalls: boolean;
  /** Whether a stop ended it. */
  cut: boolean;
}

const withoutCalls = (message: unknown): Json => without(message, "tool_calls", "function_call");

const choicesOf = (chunk: unknown) => items(fields(chunk).choices).map(fields);

export class ChoiceReply implements Reply {
  readonly #isChat: boolean;
  readonly #shaping: Readonly<Json>;
  readonly #whole: Fold | undefined;
  readonly #choices = new Map<number, ChoiceState>();
  /** The latest chunk, whose id and model the ending repeats. */
  #latest: Readonly<Json> = {};
  #usage: unknown;
  /** A piece holds about one token or more, so this is near the least that was generated. */
  #pieces = 0;

  /** `field` is where a chunk's choices have what they add. */
  constructor(field: "delta" | "text", { keepText = true, shaping }: ReplyOptions = {}) {
    this.#isChat = field === "delta";
    this.#shaping = fields(shaping);
    this.#whole = keepText ? COMPLETION() : undefined;
  }

  get finished(): boolean {
    return this.#choices.size > 0 && [...this.#choices.values()].every(({ finished }) => finished);
  }

  add(event: unknown): void {
    const chunk = fields(event);
    this.#whole?.add(chunk);
    if (chunk.usage) this.#usage = chunk.usage;
    for (const item of items(chunk.choices)) {
      const piece = fields(item);
      const choice = this.#choice(indexOf(piece));
      if (piece.finish_reason) choice.finished = true;
      if (callsOf(fields(piece.delta)).length > 0) choice.hasCalls = true;
      this.#latest = chunk;
      this.#pieces++;
    }
  }

  salvage(unsent: readonly unknown[]): Json[] {
    if (!this.#latest.choices) this.#latest = fields(unsent[0]);
    return unsent.flatMap((event) => {
      const choices = choicesOf(event).map((choice): Json => {
        const delta = choice.delta ? { delta: withoutCalls(choice.delta) } : {};
        return { ...choice, ...delta, finish_reason: null };
      });
      // A choice that has only a call so far is still owed an ending.
      for (const choice of choices) this.#choice(indexOf(choice));
      const chunk = { ...fields(event), choices };
      return new ChoiceReader().read(chunk).length > 0 ? this.#send(chunk) : [];
    });
  }

  say(text: string, lane = "0"): Json[] {
    const piece = this.#isChat ? { delta: { content: text } } : { text };
    const choices = [{ index: choiceOf(lane), ...piece, finish_reason: null }];
    return this.#send({ ...this.#identity, choices });
  }

  end({ finding, lane, reason, ordinary }: Finish): Json[] {
    // The other choices of the request are cut short with it, but did not repeat themselves.
    const looped = lane === undefined ? undefined : choiceOf(lane);
    const loopedReason = ordinary ? "stop" : reason;
    const open = [...this.#choices].flatMap(([index, { finished }]) => (finished ? [] : index));
    const choices = (open.length > 0 ? open : [looped ?? 0]).map((index) => ({
      index,
      // The SDK's stream helper refuses a choice that was never given a role.
      ...(this.#isChat ? { delta: { role: "assistant" } } : { text: "" }),
      logprobs: null,
      finish_reason: index === (looped ?? index) ? loopedReason : "length",
    }));
    const ending = { ...this.#identity, choices, loopbrake: finding };
    // Clients take the usage of a reply that was not streamed for granted.
    this.#whole?.add({ usage: this.#spent });
    this.add(ending);
    for (const index of open) this.#choice(index).cut = true;
    const cutsCall = open.some((index) => this.#choice(index).hasCalls);
    return [cutsCall ? { ...ending, ...events.error(CUT_CALL, finding.message) } : ending];
  }

  resume(finding: Finding): Seam {
    const { id, created } = this.#latest;
    const spent = this.#spent;
    this.#usage = undefined;
    const splice = (chunk: Readonly<Json>): Json => {
      // A client that joins a delta's strings would double the role.
      const choices = choicesOf(chunk).map(
        (choice): Json => ({ ...choice, delta: without(choice.delta, "role") }),
      );
      return {
        ...{ ...chunk, id, created, choices },
        ...(chunk.usage ? { usage: sumUsage(spent, chunk.usage) } : {}),
        ...(choices.some((choice) => choice.finish_reason) ? { loopbrake: finding } : {}),
      };
    };
    return { closing: [], splice };
  }

  assemble(): Json {
    const whole = fields(this.#whole?.value());
    // llama.cpp, which is known by its `timings`, has null for no text only in a stream.
    const noText = whole.timings ? "" : null;
    const choices = choicesOf(whole)
      .sort((first, second) => indexOf(first) - indexOf(second))
      .map((choice) => (this.#isChat ? this.#withMessage(choice, noText) : choice));
    return { ...whole, object: this.#isChat ? "chat.completion" : "text_completion", choices };
  }

  get #identity(): Json {
    const { id, object, created, model, system_fingerprint } = this.#latest;
    return { id, object, created, model, system_fingerprint };
  }

  get #spent(): unknown {
    const tokens = this.#pieces;
    return this.#usage ?? { prompt_tokens: 0, completion_tokens: tokens, total_tokens: tokens };
  }

  #choice(index: number): ChoiceState {
    let choice = this.#choices.get(index);
    if (!choice) {
      choice = { finished: false, hasCalls: false, cut: false };
      this.#choices.set(index, choice);
    }
    return choice;
  }

  #send(chunk: Json): Json[] {
    this.add(chunk);
    return [chunk];
  }

  #withMessage(choice: Readonly<Json>, noText: unknown): Json {
    const delta = this.#choice(indexOf(choice)).cut ? withoutCalls(choice.delta) : choice.delta;
    const message: Json = { role: "assistant", content: null, ...fields(delta) };
    message.content ??= noText;
    const calls = items(message.tool_calls).map(fields);
    if (calls.length > 0) {
      message.tool_calls = calls.map((call) => ({ ...call, type: call.type ?? "function" }));
    }
    // Perplexity has a `message` beside each delta.
    const members = Object.entries(without(choice, "message"));
    const renamed = members.map(([key, value]) => [key === "delta" ? "message" : key, value]);
    const whole: Json = { ...Object.fromEntries(renamed), message };
    if (calls.length > 0) whole.finish_reason = this.#plainReason(whole.finish_reason, calls);
    return whole;
  }

  /** The finish reason that a plain reply has beside these calls, where its stream had `reason`. */
  #plainReason(reason: unknown, calls: Json[]): unknown {
    const { forcedCall, requiredCall, maxTokens } = this.#shaping;
    // Gemini's streams say `stop` beside calls. OpenAI says so too, streamed or not, of a forced one.
    if (reason === "stop" && !forcedCall) return "tool_calls";
    if (reason !== "tool_calls") return reason;
    // vLLM's streams say `tool_calls` even when the token limit cut the calls short.
    const args = fields(calls.at(-1)?.function).arguments;
    const isBroken = typeof args === "string" && parseJson(args) === undefined;
    const isAtLimit = Number(fields(this.#usage).completion_tokens) >= Number(maxTokens);
    // A required call is always JSON if it is finished, though one with no arguments may be empty.
    return isBroken && (isAtLimit || (requiredCall && args !== "")) ? "length" : reason;
  }
}

export const firstChunk = (object: string, id: string, model: string, choice: Json): Json => ({
  ...{ id, object, created: Math.floor(Date.now() / 1000), model },
  choices: [{ index: 0, ...choice, finish_reason: null }],
});

export const reply: ReplyFormat = {
  createReply: (options) => new ChoiceReply("delta", options),
  opening: (id, model, content) => [
    firstChunk("chat.completion.chunk", id, model, { delta: { role: "assistant", content } }),
  ],
};
