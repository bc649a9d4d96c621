/** Ollama's /api/chat and /api/generate: a JSON object a line, with tool calls sent whole. */
import { callsOf, chatEntries, readCall } from "./chat-history.js";
import { fields, type Json, without } from "./json.js";
import { merge } from "./merge.js";
import {
  addDelta,
  type Delta,
  type DeltaReader,
  finishReason,
  type Protocol,
  type Reply,
  type Stop,
} from "./protocol.js";

function createReader(): DeltaReader {
  let calls = 0;
  return {
    callOpen: false,
    read(event) {
      const line = fields(event);
      const message = fields(line.message);
      const deltas: Delta[] = [];
      addDelta(deltas, "reasoning", "reasoning", message.thinking ?? line.thinking);
      addDelta(deltas, "text", "text", message.content ?? line.response);
      for (const call of callsOf(message)) {
        const { args } = readCall(call);
        const text = typeof args === "string" ? args : JSON.stringify(args);
        addDelta(deltas, `tool.${calls++}`, "tool-input", text);
      }
      return deltas;
    },
  };
}

class LineReply implements Reply {
  finished = false;
  readonly #keepText: boolean;
  readonly #whole: Json = {};
  #latest: Readonly<Json> = {};

  constructor(keepText = true) {
    this.#keepText = keepText;
  }

  add(event: unknown): void {
    this.#latest = fields(event);
    if (this.#latest.done === true) this.finished = true;
    if (this.#keepText) merge(this.#whole, this.#latest);
  }

  stop(stop: Stop, unsent: readonly unknown[] = []): Json[] {
    const texts = unsent.map(fields).map((line): Json => {
      const message = line.message ? { message: without(line.message, "tool_calls") } : {};
      return { ...without(line, "done_reason"), ...message, done: false };
    });
    const { model, created_at, message } = texts.at(-1) ?? this.#latest;
    const empty = message ? { message: { role: "assistant", content: "" } } : { response: "" };
    const ending = { model, created_at, ...empty, done: true, done_reason: finishReason(stop) };
    const events = [...texts, { ...ending, loopbrake: stop.finding }];
    for (const event of events) this.add(event);
    return events;
  }

  assemble(): Json {
    return this.#whole;
  }
}

export const ollama: Protocol = {
  name: "ollama",
  framing: "ndjson",
  createReader,
  createReply: (options) => new LineReply(options?.keepText),
  opening: (_id, model, content) => [
    {
      model,
      created_at: new Date().toISOString(),
      message: { role: "assistant", content },
      done: false,
    },
  ],
  error: (code, message) => ({ error: message, code }),
  messagesField: "messages",
  entries: chatEntries,
};
