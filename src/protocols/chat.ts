/** OpenAI chat completions, and the older completions, whose choices hold `text` for `delta`. */
import { CallNumbers, ChoiceReader, choiceOf, indexOf } from "./chat-deltas.js";
import { callsOf, chatEntries } from "./chat-history.js";
import { fields, items, type Json, without } from "./json.js";
import { merge } from "./merge.js";
import { CUT_CALL, finishReason, type Protocol, type Reply, type Stop } from "./protocol.js";

const error = (code: string, message: string): Json => ({
  error: { message, type: code, param: null, code },
});

interface Choice {
  whole: Json;
  numbers?: CallNumbers;
  finished: boolean;
}

const withoutCalls = (message: unknown): Json => without(message, "tool_calls", "function_call");

class ChoiceReply implements Reply {
  readonly #isChat: boolean;
  readonly #keepText: boolean;
  readonly #choices = new Map<number, Choice>();
  readonly #whole: Json = {};
  /** The latest chunk, whose id and model the ending repeats. */
  #latest: Readonly<Json> = {};
  /** A piece holds about one token or more, so this is near the least that was generated. */
  #pieces = 0;

  constructor(isChat: boolean, keepText = true) {
    this.#isChat = isChat;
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

  stop(stop: Stop, unsent: readonly unknown[] = []): Json[] {
    const texts = unsent.flatMap((event) => this.#textOnly(event));
    for (const chunk of texts) this.add(chunk);
    const open = [...this.#choices].filter(([, choice]) => !choice.finished);
    // The other choices of the request are cut short with it, but did not repeat themselves.
    const looped = stop.lane === undefined ? undefined : choiceOf(stop.lane);
    const { id, object, created, model, system_fingerprint } = {
      ...fields(unsent[0]),
      ...this.#latest,
    };
    const ending: Json = {
      ...{ id, object, created, model, system_fingerprint },
      choices: (open.length > 0 ? open.map(([index]) => index) : [looped ?? 0]).map((index) => ({
        index,
        // The SDK's stream helper refuses a choice that was never given a role.
        ...(this.#isChat ? { delta: { role: "assistant" } } : { text: "" }),
        logprobs: null,
        finish_reason: index === (looped ?? index) ? finishReason(stop) : "length",
      })),
      loopbrake: stop.finding,
    };
    // Clients take the usage of a reply that was not streamed for granted.
    const tokens = this.#pieces;
    this.#whole.usage ??= { prompt_tokens: 0, completion_tokens: tokens, total_tokens: tokens };
    this.add(ending);
    for (const [, { whole }] of open) whole.delta &&= withoutCalls(whole.delta);
    const cut = open.some(([, choice]) => choice.numbers);
    return [...texts, cut ? { ...ending, ...error(CUT_CALL, stop.finding.message) } : ending];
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

const chunk = (object: string, id: string, model: string, choice: Json): Json => ({
  ...{ id, object, created: Math.floor(Date.now() / 1000), model },
  choices: [{ index: 0, ...choice, finish_reason: null }],
});

export const chat: Protocol = {
  name: "chat",
  framing: "sse",
  createReader: () => new ChoiceReader(),
  createReply: (options) => new ChoiceReply(true, options?.keepText),
  opening: (id, model, content) => [
    chunk("chat.completion.chunk", id, model, { delta: { role: "assistant", content } }),
  ],
  error,
  messagesField: "messages",
  entries: chatEntries,
};

export const completions: Protocol = {
  name: "completions",
  framing: "sse",
  createReader: () => new ChoiceReader(),
  createReply: (options) => new ChoiceReply(false, options?.keepText),
  opening: (id, model, text) => [chunk("text_completion", id, model, { text })],
  error,
  entries: () => [],
};
