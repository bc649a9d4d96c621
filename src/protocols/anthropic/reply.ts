import type { Finding } from "../../core/verdict.js";
import { fields, items, type Json, parseJson, string, Verbatim, without } from "../../json/read.js";
import { type Fold, joined, record } from "../fold.js";
import { CUT_CALL, type Finish, type Reply, type ReplyFormat, type Seam } from "../protocol.js";
import { sumUsage } from "../rescue.js";
import { events } from "./events.js";
import { isCall, VOID_SIGNATURE } from "./history.js";

const textBlock = (index: number, text: string): Json[] => [
  { type: "content_block_start", index, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index, delta: { type: "text_delta", text } },
];

const voiding = (index: unknown): Json => ({
  ...{ type: "content_block_delta", index },
  delta: { type: "signature_delta", signature: VOID_SIGNATURE },
});

interface Block {
  whole: Fold;
  isCall: boolean;
  isThinking: boolean;
}

/** Each field of a delta adds to the block's field of that name. */
const BLOCK = record({}, joined);

function pieceOf(delta: unknown): Json {
  const { type: _, citation, ...piece } = fields(delta);
  return citation ? { citations: [citation] } : piece;
}

/** A later count replaces an earlier one, unless it is null. */
function updated(usage: unknown, later: unknown): Json {
  const counts = Object.entries(fields(later)).filter(([, count]) => count !== null);
  return { ...fields(usage), ...Object.fromEntries(counts) };
}

class BlockReply implements Reply {
  finished = false;
  readonly #keepText: boolean;
  readonly #blocks = new Map<unknown, Block>();
  readonly #open = new Set<unknown>();
  #message: Json = {};
  /** A delta holds at least one token, so this is the least that was generated. */
  #deltas = 0;
  #cut = false;

  constructor(keepText = true) {
    this.#keepText = keepText;
  }

  add(value: unknown): void {
    const event = fields(value);
    switch (event.type) {
      case "message_start":
        this.#message = { ...fields(event.message) };
        break;
      case "content_block_start": {
        const whole = BLOCK();
        whole.add(event.content_block);
        const isThinking = fields(event.content_block).type === "thinking";
        this.#blocks.set(event.index, { whole, isCall: isCall(event.content_block), isThinking });
        this.#open.add(event.index);
        break;
      }
      case "content_block_delta":
        this.#deltas++;
        if (this.#keepText) this.#blocks.get(event.index)?.whole.add(pieceOf(event.delta));
        break;
      case "content_block_stop":
        this.#open.delete(event.index);
        break;
      case "message_delta": {
        const usage = updated(this.#message.usage, event.usage);
        const extras = without(event, "type", "delta");
        this.#message = { ...this.#message, ...fields(event.delta), ...extras, usage };
        this.finished = true;
        break;
      }
      case "message_stop":
        this.finished = true;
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
    this.#cut = true;
    if (this.#open.size === 0) return [...closings, ending, { type: "message_stop" }];
    return [...closings, { ...events.error(CUT_CALL, finding.message), loopbrake: finding }];
  }

  resume(finding: Finding, newTurn: boolean): Seam {
    const spent = { ...fields(this.#message.usage), output_tokens: this.#deltas };
    const cut = [...this.#open].filter((index) => newTurn && this.#blocks.get(index)?.isThinking);
    const closing = [...this.#send(cut.map(voiding)), ...this.#closeTexts()];
    return { closing, splice: createSplice(this.#blocks.size, spent, finding) };
  }

  assemble(): Json {
    const content = [...this.#blocks]
      .filter(([index, block]) => !(this.#cut && block.isCall && this.#open.has(index)))
      .map(([, block]) => contentOf(block));
    // A call that the model's own code makes comes whole, in `message_start`.
    return { ...this.#message, content: [...items(this.#message.content), ...content] };
  }

  #isOpenText(index: unknown): boolean {
    return this.#open.has(index) && !this.#blocks.get(index)?.isCall;
  }

  #closeTexts(): Json[] {
    const open = [...this.#open].filter((index) => this.#isOpenText(index));
    return this.#send(open.map((index) => ({ type: "content_block_stop", index })));
  }

  #send(made: Json[]): Json[] {
    for (const event of made) this.add(event);
    return made;
  }
}

/** A call's input is written out as the model wrote it, so that its numbers and order are kept. */
function contentOf(block: Block): Json {
  const { partial_json: json, ...whole } = fields(block.whole.value());
  const isValid = parseJson(string(json)) !== undefined;
  return isValid ? { ...whole, input: new Verbatim(string(json)) } : whole;
}

/** Numbers the second pass's blocks on from the first's. */
function createSplice(firstIndex: number, spent: unknown, finding: Finding): Seam["splice"] {
  const indexes = new Map<unknown, number>();
  let usage: Json = {};
  return (event) => {
    if (event.type === "message_start") {
      usage = fields(fields(event.message).usage);
      return undefined;
    }
    if (event.type === "message_delta") {
      usage = updated(usage, event.usage);
      return { ...event, usage: sumUsage(spent, usage), loopbrake: finding };
    }
    if (event.type === "content_block_start") indexes.set(event.index, firstIndex + indexes.size);
    if (event.index === undefined) return event;
    // llama.cpp closes the thinking block that it was given, which it never opened.
    return indexes.has(event.index) ? { ...event, index: indexes.get(event.index) } : undefined;
  };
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
