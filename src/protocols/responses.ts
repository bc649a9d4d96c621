/**
 * OpenAI Responses: output items that hold parts. A client runs a tool call only once its item is
 * done, so a cut call needs no holding back: the ending leaves it undone and out of the output.
 */
import type { Channel } from "../core/stream-presets.js";
import { chat } from "./chat.js";
import { fields, idOf, items, type Json, string } from "./json.js";
import { addDelta, type Delta, type Protocol, type Reply, type Stop } from "./protocol.js";
import { responsesEntries } from "./responses-history.js";

/** Where text goes: a part of this type, under this field, in this list of the item. */
interface Place {
  type: string;
  field: string;
  list: "content" | "summary";
}

interface Kind {
  channel: Channel;
  part?: Place;
}

const TOOL_INPUT: Kind = { channel: "tool-input" };

const KINDS = new Map<unknown, Kind>([
  [
    "response.output_text.delta",
    { channel: "text", part: { type: "output_text", field: "text", list: "content" } },
  ],
  [
    "response.refusal.delta",
    { channel: "text", part: { type: "refusal", field: "refusal", list: "content" } },
  ],
  [
    "response.reasoning_text.delta",
    { channel: "reasoning", part: { type: "reasoning_text", field: "text", list: "content" } },
  ],
  [
    "response.reasoning_summary_text.delta",
    { channel: "reasoning", part: { type: "summary_text", field: "text", list: "summary" } },
  ],
  ["response.function_call_arguments.delta", TOOL_INPUT],
  ["response.custom_tool_call_input.delta", TOOL_INPUT],
  ["response.mcp_call_arguments.delta", TOOL_INPUT],
  ["response.code_interpreter_call_code.delta", TOOL_INPUT],
]);

const TERMINAL = new Set<unknown>(["response.completed", "response.incomplete", "response.failed"]);

/** llama.cpp sends no indexes, only ids. */
const itemKey = (event: Readonly<Json>): string =>
  idOf(event.output_index ?? event.item_id ?? fields(event.item).id) ?? "0";

const laneOf = (event: Readonly<Json>, { channel, part }: Kind): string =>
  part
    ? `${itemKey(event)}.${part.type}.${idOf(event.content_index ?? event.summary_index) ?? 0}`
    : `${itemKey(event)}.${channel}`;

function read(value: unknown): Delta[] {
  const event = fields(value);
  const kind = KINDS.get(event.type);
  const deltas: Delta[] = [];
  if (kind) addDelta(deltas, laneOf(event, kind), kind.channel, event.delta);
  return deltas;
}

interface Part extends Place {
  text: string;
  /** Its first delta, which says where it is. */
  first: Readonly<Json>;
}

interface Item {
  item: Readonly<Json>;
  index: unknown;
  done: boolean;
  parts: Map<string, Part>;
  /** The part that deltas are still filling. */
  open?: Part;
}

const partJson = ({ type, field, text }: Part): Json => ({
  type,
  [field]: text,
  ...(type === "output_text" ? { annotations: [] } : {}),
});

/** Always keeps the text, because this protocol's ending repeats it. */
class ItemReply implements Reply {
  finished = false;
  readonly #items = new Map<string, Item>();
  #response: Readonly<Json> = {};
  #sequence = -1;
  /** A delta holds at least one token, so this is the least that was generated. */
  #deltas = 0;

  add(value: unknown): void {
    const event = fields(value);
    if (typeof event.sequence_number === "number") this.#sequence = event.sequence_number;
    const kind = KINDS.get(event.type);
    if (kind) this.#addDelta(event, kind);
    else if (event.response) {
      this.#response = fields(event.response);
      this.finished = TERMINAL.has(event.type);
    } else if (event.item) {
      const key = itemKey(event);
      const index = event.output_index;
      const done = event.type === "response.output_item.done";
      this.#items.set(key, { item: fields(event.item), index, done, parts: new Map() });
    } else if (string(event.type).endsWith("_part.done")) {
      delete this.#items.get(itemKey(event))?.open;
    }
  }

  #addDelta(event: Readonly<Json>, kind: Kind): void {
    this.#deltas++;
    const item = this.#items.get(itemKey(event));
    if (!item || !kind.part) return;
    const lane = laneOf(event, kind);
    item.open = item.parts.get(lane) ?? { ...kind.part, text: "", first: event };
    item.open.text += string(event.delta);
    item.parts.set(lane, item.open);
  }

  stop({ finding }: Stop, unsent: readonly unknown[] = []): Json[] {
    const events = unsent.map(fields).filter((event) => KINDS.get(event.type)?.part);
    for (const event of events) this.add(event);
    const send = (event: Json) => {
      const numbered = { ...event, sequence_number: this.#sequence + 1 };
      this.add(numbered);
      events.push(numbered);
    };
    for (const item of [...this.#items.values()]) closing(item).forEach(send);
    const usage = {
      ...{ input_tokens: 0, input_tokens_details: { cached_tokens: 0 } },
      ...{ output_tokens: this.#deltas, output_tokens_details: { reasoning_tokens: 0 } },
      total_tokens: this.#deltas,
    };
    send({
      type: "response.incomplete",
      response: {
        ...this.#response,
        status: "incomplete",
        // No valid reason names a loop; this is the one that says "cut off".
        incomplete_details: { reason: "max_output_tokens" },
        output: this.#output(),
        usage,
        loopbrake: finding,
      },
      loopbrake: finding,
    });
    return events;
  }

  #output(): Json[] {
    return [...this.#items.values()].flatMap((item) => (item.done ? [item.item] : cutShort(item)));
  }

  assemble(): Json {
    const whole = this.finished && items(this.#response.output).length > 0;
    return whole ? this.#response : { ...this.#response, output: this.#output() };
  }
}

/** An unfinished message or reasoning item with its text so far; nothing for a tool call. */
function cutShort({ item, parts }: Item): Json[] {
  if (item.type !== "message" && item.type !== "reasoning") return [];
  const cut: Json = { ...item, status: "incomplete" };
  for (const list of new Set([...parts.values()].map((part) => part.list))) {
    cut[list] = [...parts.values()].filter((part) => part.list === list).map(partJson);
  }
  return [cut];
}

/** The events that close an item's open part and then the item. */
function closing(item: Item): Json[] {
  const [cut] = item.done ? [] : cutShort(item);
  if (!cut) return [];
  const events: Json[] = [];
  if (item.open) {
    const { first, field, text, list } = item.open;
    const { item_id, output_index, content_index, summary_index } = first;
    const place = { item_id, output_index, content_index, summary_index };
    const partDone = list === "summary" ? "reasoning_summary_part" : "content_part";
    events.push(
      { type: string(first.type).replace(/delta$/, "done"), ...place, [field]: text },
      { type: `response.${partDone}.done`, ...place, part: partJson(item.open) },
    );
  }
  return [...events, { type: "response.output_item.done", output_index: item.index, item: cut }];
}

function opening(id: string, model: string, text: string): Json[] {
  const created_at = Math.floor(Date.now() / 1000);
  const response = { id, object: "response", created_at, model, status: "in_progress", output: [] };
  const item = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    status: "in_progress",
    content: [],
  };
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  const part = { type: "output_text", text: "", annotations: [] };
  return [
    { type: "response.created", response },
    { type: "response.output_item.added", output_index: 0, item },
    { type: "response.content_part.added", ...place, part },
    { type: "response.output_text.delta", ...place, delta: text },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

export const responses: Protocol = {
  name: "responses",
  framing: "named-sse",
  createReader: () => ({ read, callOpen: false }),
  createReply: () => new ItemReply(),
  opening,
  // The documented event is flat, but the SDK raises only what is under `error`.
  error: (code, message) => ({
    ...{ type: "error", code, message, param: null },
    ...chat.error(code, message),
  }),
  messagesField: "input",
  entries: responsesEntries,
};
