/** The items of a response's output: how one is opened, and how one is closed before its time. */
import { fields, items, type Json, string } from "../../json/read.js";
import type { PartPlace } from "./events.js";

interface ItemPart extends PartPlace {
  text: string;
  /** Its first delta, which says where it is. */
  first: Readonly<Json>;
}

export interface Item {
  item: Readonly<Json>;
  index: unknown;
  done: boolean;
  parts: ItemPart[];
  /** The part that deltas are still filling. */
  open?: ItemPart;
}

/** How unfinished items end. One that is not kept, such as a call, is never marked done. */
export interface ItemClosing {
  status: string;
  kept: unknown[];
}

export const CUT_OFF: ItemClosing = { status: "incomplete", kept: ["message", "reasoning"] };
/** A client sends a finished reply's items back, and the API refuses reasoning that was cut. */
export const ORDINARY: ItemClosing = { status: "completed", kept: ["message"] };

const partJson = ({ type, field, text }: ItemPart): Json => ({
  type,
  [field]: text,
  ...(type === "output_text" ? { annotations: [] } : {}),
});

/** An unfinished item with its text so far, if it is of a type that is kept. */
export function cutShort({ item, parts }: Item, { status, kept }: ItemClosing): Json[] {
  if (!kept.includes(item.type)) return [];
  const cut: Json = { ...item, status };
  for (const list of new Set(parts.map((part) => part.list))) {
    cut[list] = parts.filter((part) => part.list === list).map(partJson);
  }
  return [cut];
}

/** The events that close an item's open part and then the item. */
export function closing(item: Item, manner: ItemClosing): Json[] {
  const [cut] = item.done ? [] : cutShort(item, manner);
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

/** The events that open a message item and give it its text. */
export function messageEvents(id: string, output_index: number, text: string): Json[] {
  const item = { id, type: "message", role: "assistant", status: "in_progress", content: [] };
  const place = { item_id: id, output_index, content_index: 0 };
  const part = { type: "output_text", text: "", annotations: [] };
  return [
    { type: "response.output_item.added", output_index, item },
    { type: "response.content_part.added", ...place, part },
    { type: "response.output_text.delta", ...place, delta: text },
  ];
}

/** llama.cpp closes a message that it continued with the text that it was given in front. */
export function withoutEcho(event: Json, item: Item | undefined): Json {
  const [only, other] = item?.parts ?? [];
  if (!only || other || !string(event.type).endsWith(".done")) return event;
  const trim = (holder: Readonly<Json>): Json =>
    string(holder.text).endsWith(only.text) ? { ...holder, text: only.text } : holder;
  if (event.part) return { ...event, part: trim(fields(event.part)) };
  const { content } = fields(event.item);
  if (!content) return trim(event);
  return {
    ...event,
    item: { ...fields(event.item), content: items(content).map(fields).map(trim) },
  };
}
