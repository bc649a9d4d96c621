import { fields, items, type Json, parseJson, string, without } from "../json.js";
import { CUT_CALL, type Finish, type Reply, type ReplyFormat } from "../protocol.js";
import { events } from "./events.js";
import { isCall } from "./history.js";

const textBlock = (index: number, text: string): Json[] => [
  { type: "content_block_start", index, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index, delta: { type: "text_delta", text } },
];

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

  salvage(unsent: readonly unknown[]): Json[] {
    return unsent.map(fields).flatMap((event) => {
      const opensText = event.type === "content_block_start" && !isCall(event.content_block);
      const fits = opensText ? event.index === this.#blocks.size : this.#isOpenText(event.index);
      return fits ? this.#send([event]) : [];
    });
  }

  say(text: string): Json[] {
    return [...this.#closeTexts(), ...this.#send(textBlock(this.#blocks.size, text))];
  }

  end({ finding, ordinary }: Finish): Json[] {
    const closings = this.#closeTexts();
    const ending = {
      type: "message_delta",
      // No valid stop reason names a loop; `max_tokens` is the one that says "cut off".
      delta: { stop_reason: ordinary ? "end_turn" : "max_tokens", stop_sequence: null },
      usage: { output_tokens: this.#deltas },
      loopbrake: finding,
    };
    this.add(ending);
    if (this.#open.size === 0) return [...closings, ending, { type: "message_stop" }];
    return [...closings, { ...events.error(CUT_CALL, finding.message), loopbrake: finding }];
  }

  #isOpenText(index: unknown): boolean {
    return this.#open.has(index) && !isCall(this.#blocks.get(index));
  }

  #closeTexts(): Json[] {
    const open = [...this.#open].filter((index) => this.#isOpenText(index));
    return this.#send(open.map((index) => ({ type: "content_block_stop", index })));
  }

  #send(made: Json[]): Json[] {
    for (const event of made) this.add(event);
    return made;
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

export const reply: ReplyFormat = {
  createReply: (options) => new BlockReply(options?.keepText),
  opening: (id, model, text) => [
    {
      type: "message_start",
      message: {
        ...{ id, type: "message", role: "assistant", model, content: [] },
        ...{ stop_reason: null, stop_sequence: null, usage: { input_tokens: 0, output_tokens: 0 } },
      },
    },
    ...textBlock(0, text),
  ],
};
