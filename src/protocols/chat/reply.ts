import { fields, items, type Json, without } from "../json.js";
import { merge } from "../merge.js";
import {
  CUT_CALL,
  type Finish,
  type Reply,
  type ReplyFormat,
  type ReplyOptions,
} from "../protocol.js";
import { CallNumbers, ChoiceReader, choiceOf, events, indexOf } from "./events.js";
import { callsOf } from "./history.js";

interface Choice {
  whole: Json;
  numbers?: CallNumbers;
  finished: boolean;
}

const withoutCalls = (message: unknown): Json => without(message, "tool_calls", "function_call");

export class ChoiceReply implements Reply {
  readonly #isChat: boolean;
  readonly #keepText: boolean;
  readonly #choices = new Map<number, Choice>();
  readonly #whole: Json = {};
  /** The latest chunk, whose id and model the ending repeats. */
  #latest: Readonly<Json> = {};
  /** A piece holds about one token or more, so this is near the least that was generated. */
  #pieces = 0;

  /** `field` is where a chunk's choices have what they add. */
  constructor(field: "delta" | "text", { keepText = true }: ReplyOptions = {}) {
    this.#isChat = field === "delta";
    this.#keepText = keepText;
  }

  get finished(): boolean {
    return this.#choices.size > 0 && [...this.#choices.values()].every(({ finished }) => finished);
  }

  add(event: unknown): void {
    const chunk = fields(event);
    if (this.#keepText) merge(this.#whole, without(chunk, "choices", "obfuscation"));
    for (const item of items(chunk.choices)) {
      this.#latest = chunk;
      this.#pieces++;
      this.#addChoice(fields(item));
    }
  }

  #addChoice(piece: Readonly<Json>): void {
    let choice = this.#choices.get(indexOf(piece));
    if (!choice) {
      choice = { whole: {}, finished: false };
      this.#choices.set(indexOf(piece), choice);
    }
    if (piece.finish_reason) choice.finished = true;
    const delta = fields(piece.delta);
    if (callsOf(delta).length > 0) choice.numbers ??= new CallNumbers();
    if (!this.#keepText) return;
    const { numbers } = choice;
    const calls = items(delta.tool_calls).map((call) => ({
      ...fields(call),
      index: numbers?.of(call),
    }));
    merge(
      choice.whole,
      calls.length > 0 ? { ...piece, delta: { ...delta, tool_calls: calls } } : piece,
    );
  }

  salvage(unsent: readonly unknown[]): Json[] {
    if (!this.#latest.choices) this.#latest = fields(unsent[0]);
    const chunks = unsent.flatMap((event) => this.#textOnly(event));
    for (const chunk of chunks) this.add(chunk);
    return chunks;
  }

  say(text: string, lane = "0"): Json[] {
    const piece = this.#isChat ? { delta: { content: text } } : { text };
    const chunk = this.#chunk([{ index: choiceOf(lane), ...piece, finish_reason: null }]);
    this.add(chunk);
    return [chunk];
  }

  end({ finding, lane, reason, ordinary }: Finish): Json[] {
    const open = [...this.#choices].filter(([, choice]) => !choice.finished);
    // The other choices of the request are cut short with it, but did not repeat themselves.
    const looped = lane === undefined ? undefined : choiceOf(lane);
    const loopedReason = ordinary ? "stop" : reason;
    const indexes = open.length > 0 ? open.map(([index]) => index) : [looped ?? 0];
    const choices = indexes.map((index) => ({
      index,
      // The SDK's stream helper refuses a choice that was never given a role.
      ...(this.#isChat ? { delta: { role: "assistant" } } : { text: "" }),
      logprobs: null,
      finish_reason: index === (looped ?? index) ? loopedReason : "length",
    }));
    const ending = { ...this.#chunk(choices), loopbrake: finding };
    // Clients take the usage of a reply that was not streamed for granted.
    const tokens = this.#pieces;
    this.#whole.usage ??= { prompt_tokens: 0, completion_tokens: tokens, total_tokens: tokens };
    this.add(ending);
    for (const [, { whole }] of open) whole.delta &&= withoutCalls(whole.delta);
    const cut = open.some(([, choice]) => choice.numbers);
    return [cut ? { ...ending, ...events.error(CUT_CALL, finding.message) } : ending];
  }

  #chunk(choices: Json[]): Json {
    const { id, object, created, model, system_fingerprint } = this.#latest;
    return { id, object, created, model, system_fingerprint, choices };
  }

  #textOnly(event: unknown): Json[] {
    const choices = items(fields(event).choices)
      .map(fields)
      .map((choice): Json => {
        const delta = choice.delta ? { delta: withoutCalls(choice.delta) } : {};
        return { ...choice, ...delta, finish_reason: null };
      });
    const chunk = { ...fields(event), choices };
    const isNew = (choice: Json) => !this.#choices.has(indexOf(choice));
    for (const choice of choices.filter(isNew)) this.#addChoice({ index: indexOf(choice) });
    return new ChoiceReader().read(chunk).length > 0 ? [chunk] : [];
  }

  assemble(): Json {
    const choices = [...this.#choices]
      .sort(([first], [second]) => first - second)
      .map(([, choice]) => (this.#isChat ? withMessage(choice) : choice.whole));
    return {
      ...this.#whole,
      object: this.#isChat ? "chat.completion" : "text_completion",
      choices,
    };
  }
}

function withMessage({ whole }: Choice): Json {
  const message: Json = { role: "assistant", content: null, ...fields(whole.delta) };
  const calls = items(message.tool_calls).map((call) => ({
    type: "function",
    ...without(call, "index"),
  }));
  if (calls.length > 0) message.tool_calls = calls;
  return { ...without(whole, "delta"), message };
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
