/** Anthropic messages: numbered content blocks, each opened, filled by deltas and closed. */
import type { Channel } from "../core/stream-presets.js";
import { type HistoryEntry, outputOf, partsOf, textEntries, userEntries } from "./history.js";
import { fields, idOf, items, type Json, parseJson, string, without } from "./json.js";
import {
  addDelta,
  CUT_CALL,
  type Delta,
  type DeltaReader,
  type Protocol,
  type Reply,
  type Stop,
} from "./protocol.js";

/** Also `server_tool_use` and `mcp_tool_use`. */
const isCall = (block: unknown): boolean => string(fields(block).type).endsWith("tool_use");

const error = (type: string, message: string): Json => ({
  type: "error",
  error: { type, message },
});

const TEXT_FIELDS: [field: string, channel: Channel][] = [
  ["text", "text"],
  ["thinking", "reasoning"],
  ["partial_json", "tool-input"],
];

class BlockReader implements DeltaReader {
  #calls = new Set<unknown>();

  get callOpen(): boolean {
    return this.#calls.size > 0;
  }

  read(event: unknown): Delta[] {
    const { type, index, delta, content_block: block } = fields(event);
    const deltas: Delta[] = [];
    if (type === "content_block_delta" || type === "content_block_start") {
      if (isCall(block)) this.#calls.add(index);
      const piece = fields(delta ?? block);
      for (const [field, channel] of TEXT_FIELDS) {
        if (piece[field]) addDelta(deltas, `${idOf(index)}.${channel}`, channel, piece[field]);
      }
    } else if (type === "content_block_stop") this.#calls.delete(index);
    else if (type === "message_stop") this.#calls.clear();
    return deltas;
  }
}

class BlockReply implements Reply {
  finished = false;
  readonly #keepText: boolean;
  readonly #blocks = new Map<unknown, Json>();
  readonly #open = new Set<unknown>();
  #message: Json = {};
  /** A delta holds at least one token, so this is the least that was generated. */
  #deltas = 0;

  constructor(keepText = true) {
    this.#keepText = keepText;
  }

  add(value: unknown): void {
    const event = fields(value);
    switch (event.type) {
      case "message_start":
        this.#message = { ...fields(event.message) };
        break;
      case "content_block_start":
        this.#blocks.set(event.index, { ...fields(event.content_block) });
        this.#open.add(event.index);
        break;
      case "content_block_delta":
        this.#deltas++;
        if (this.#keepText) extend(this.#blocks.get(event.index) ?? {}, fields(event.delta));
        break;
      case "content_block_stop":
        this.#open.delete(event.index);
        break;
      case "message_delta": {
        const counts = Object.entries(fields(event.usage)).filter(([, count]) => count !== null);
        const usage = { ...fields(this.#message.usage), ...Object.fromEntries(counts) };
        const extras = without(event, "type", "delta");
        this.#message = { ...this.#message, ...fields(event.delta), ...extras, usage };
        this.finished = true;
      }
    }
  }

  stop({ finding }: Stop, unsent: readonly unknown[] = []): Json[] {
    const events: Json[] = [];
    const send = (event: Json) => {
      this.add(event);
      events.push(event);
    };
    const isText = (index: unknown) => this.#open.has(index) && !isCall(this.#blocks.get(index));
    for (const event of unsent.map(fields)) {
      const opensText = event.type === "content_block_start" && !isCall(event.content_block);
      const fits = opensText ? event.index === this.#blocks.size : isText(event.index);
      if (fits) send(event);
    }
    for (const index of [...this.#open].filter(isText)) send({ type: "content_block_stop", index });
    // No valid stop reason names a loop; `max_tokens` is the one that says "cut off".
    const ending = {
      type: "message_delta",
      delta: { stop_reason: "max_tokens", stop_sequence: null },
      usage: { output_tokens: this.#deltas },
      loopbrake: finding,
    };
    this.add(ending);
    if (this.#open.size === 0) return [...events, ending, { type: "message_stop" }];
    return [...events, { ...error(CUT_CALL, finding.message), loopbrake: finding }];
  }

  assemble(): Json {
    const content = [...this.#blocks]
      .filter(([index, block]) => !(isCall(block) && this.#open.has(index)))
      .map(([, { partial_json: json, ...block }]) =>
        json ? { ...block, input: parseJson(string(json)) ?? block.input } : block,
      );
    return { ...this.#message, content };
  }
}

function extend(block: Json, delta: Readonly<Json>): void {
  for (const [field, value] of Object.entries(without(delta, "type", "__proto__"))) {
    if (field === "citation") block.citations = [...items(block.citations), value];
    else block[field] = typeof value === "string" ? string(block[field]) + value : value;
  }
}

/** Hosts attach notes of their own to tool results, each wrapped in a tag such as `<reminder>`. */
function isHostNote(block: unknown): boolean {
  const text = string(fields(block).text).trim();
  const tag = /^<([\w-]+)>/.exec(text)?.[1];
  return tag !== undefined && text.endsWith(`</${tag}>`);
}

const isResult = (block: unknown): boolean => string(fields(block).type).endsWith("tool_result");

function blockEntries(value: unknown): HistoryEntry[] {
  const block = fields(value);
  if (isCall(block)) {
    return [{ kind: "call", id: idOf(block.id), name: string(block.name), args: block.input }];
  }
  if (isResult(block)) {
    const isError = typeof block.is_error === "boolean" ? { isError: block.is_error } : {};
    const output = outputOf(block.content);
    return [{ kind: "result", id: idOf(block.tool_use_id), output, ...isError }];
  }
  return [...textEntries("reasoning", block.thinking), ...textEntries("text", block.text)];
}

function entries(message: unknown): HistoryEntry[] {
  const { role, content } = fields(message);
  const blocks = partsOf(content);
  if (role === "assistant") return blocks.flatMap(blockEntries);
  if (role !== "user") return [];
  const results = blocks.filter(isResult);
  const rest = blocks.filter((block) => !isResult(block) && !(results[0] && isHostNote(block)));
  return [...results.flatMap(blockEntries), ...userEntries(rest)];
}

export const anthropic: Protocol = {
  name: "anthropic",
  framing: "named-sse",
  createReader: () => new BlockReader(),
  createReply: (options) => new BlockReply(options?.keepText),
  opening: (id, model, text) => [
    {
      type: "message_start",
      message: {
        ...{ id, type: "message", role: "assistant", model, content: [] },
        ...{ stop_reason: null, stop_sequence: null, usage: { input_tokens: 0, output_tokens: 0 } },
      },
    },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
  ],
  error,
  messagesField: "messages",
  entries,
};
