import type { Finding } from "../../core/verdict.js";
import { fields, items, type Json, string } from "../../json/read.js";
import type { Finish, Reply, ReplyFormat, Seam } from "../protocol.js";
import { sumUsage } from "../rescue.js";
import { type DeltaKind, itemKey, KINDS } from "./events.js";
import {
  CUT_OFF,
  closing,
  cutShort,
  type Item,
  type ItemClosing,
  messageEvents,
  ORDINARY,
  withoutEcho,
} from "./items.js";

const TERMINAL = new Set<unknown>(["response.completed", "response.incomplete", "response.failed"]);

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
      this.#items.set(key, { item: fields(event.item), index, done, parts: [] });
    } else if (string(event.type).endsWith("_part.done")) {
      delete this.#items.get(itemKey(event))?.open;
    }
  }

  #addDelta(event: Readonly<Json>, kind: DeltaKind): void {
    this.#deltas++;
    const item = this.#items.get(itemKey(event));
    if (!item || !kind.part) return;
    if (item.open?.type !== kind.part.type) {
      item.open = { ...kind.part, text: "", first: event };
      item.parts.push(item.open);
    }
    item.open.text += string(event.delta);
  }

  salvage(unsent: readonly unknown[]): Json[] {
    const texts = unsent.map(fields).filter((event) => KINDS.get(event.type)?.part);
    for (const event of texts) this.add(event);
    return texts;
  }

  say(text: string): Json[] {
    const index = this.#items.size;
    const id = `msg_${string(this.#response.id)}_${index}`;
    return [...this.#close(ORDINARY), ...this.#send(messageEvents(id, index, text))];
  }

  end({ finding, ordinary }: Finish): Json[] {
    const manner = ordinary ? ORDINARY : CUT_OFF;
    const closings = this.#close(manner);
    const response = {
      ...this.#response,
      status: manner.status,
      // No valid reason names a loop; this is the one that says "cut off".
      incomplete_details: ordinary ? null : { reason: "max_output_tokens" },
      output: this.#output(manner),
      usage: this.#spent,
      loopbrake: finding,
    };
    const ending = { type: `response.${manner.status}`, response, loopbrake: finding };
    return [...closings, ...this.#send([ending])];
  }

  resume(finding: Finding, newTurn: boolean): Seam {
    const { id, created_at } = this.#response;
    const spent = this.#spent;
    const firstIndex = this.#items.size;
    const manner = newTurn ? ORDINARY : CUT_OFF;
    const opened = new Set<string>();
    const splice = (event: Readonly<Json>): Json | undefined => {
      const { type, output_index: index, response } = event;
      if (type === "response.output_item.added") opened.add(itemKey(event));
      // llama.cpp gives back the reasoning item that it was sent, without opening it.
      if (fields(event.item).type === "reasoning" && !opened.has(itemKey(event))) return undefined;
      const spliced: Json = { ...event, sequence_number: this.#sequence + 1 };
      if (typeof index === "number") spliced.output_index = firstIndex + index;
      if (!response) return withoutEcho(spliced, this.#items.get(itemKey(spliced)));
      if (!TERMINAL.has(type)) return undefined;
      const usage = sumUsage(spent, fields(response).usage);
      // A server that stores responses has the answer under the second id, for `previous_response_id`.
      const identity = fields(response).store === true ? {} : { id, created_at };
      const whole = { ...fields(response), ...identity, output: this.#output(manner), usage };
      return { ...spliced, response: { ...whole, loopbrake: finding }, loopbrake: finding };
    };
    return { closing: this.#close(manner), splice };
  }

  assemble(): Json {
    const whole = this.finished && items(this.#response.output).length > 0;
    return whole ? this.#response : { ...this.#response, output: this.#output() };
  }

  get #spent(): Json {
    return {
      ...{ input_tokens: 0, input_tokens_details: { cached_tokens: 0 } },
      ...{ output_tokens: this.#deltas, output_tokens_details: { reasoning_tokens: 0 } },
      total_tokens: this.#deltas,
    };
  }

  #close(manner: ItemClosing): Json[] {
    return this.#send([...this.#items.values()].flatMap((item) => closing(item, manner)));
  }

  #send(made: Json[]): Json[] {
    return made.map((event) => {
      const numbered = { ...event, sequence_number: this.#sequence + 1 };
      this.add(numbered);
      return numbered;
    });
  }

  #output(manner = CUT_OFF): Json[] {
    return [...this.#items.values()].flatMap((item) =>
      item.done ? [item.item] : cutShort(item, manner),
    );
  }
}

function opening(id: string, model: string, text: string): Json[] {
  const created_at = Math.floor(Date.now() / 1000);
  const response = { id, object: "response", created_at, model, status: "in_progress", output: [] };
  return [{ type: "response.created", response }, ...messageEvents(`msg_${id}`, 0, text)].map(
    (event, sequence_number) => ({ ...event, sequence_number }),
  );
}

export const reply: ReplyFormat = { createReply: () => new ItemReply(), opening };
