import { fields, type Json } from "../../json/read.js";
import { choiceOf, indexOf } from "../choices.js";
import { type Fold, joined, omitted, record } from "../fold.js";
import type { Finish, Reply, ReplyFormat, ReplyOptions } from "../protocol.js";

const RESULT = record({
  content: joined,
  tokens: joined,
  completion_probabilities: joined,
  prompt_progress: omitted,
});

class PieceReply implements Reply {
  readonly #whole: Fold | undefined;
  readonly #wantsTokens: boolean;
  /** The latest piece of each choice. */
  readonly #latest = new Map<number, Readonly<Json>>();

  constructor({ keepText = true, shaping }: ReplyOptions = {}) {
    this.#whole = keepText ? RESULT() : undefined;
    this.#wantsTokens = shaping?.tokens === true;
  }

  get finished(): boolean {
    return this.#latest.size > 0 && [...this.#latest.values()].every(({ stop }) => stop);
  }

  add(event: unknown): void {
    this.#latest.set(indexOf(fields(event)), fields(event));
    this.#whole?.add(event);
  }

  salvage(unsent: readonly unknown[]): Json[] {
    return unsent.map((piece) => this.#send({ ...fields(piece), stop: false }));
  }

  say(content: string, lane = "0"): Json[] {
    return [this.#send(this.#piece(choiceOf(lane), content))];
  }

  end({ finding, lane = "0", ordinary }: Finish): Json[] {
    const looped = choiceOf(lane);
    const others = [...this.#latest].filter(([index, { stop }]) => index !== looped && !stop);
    // No valid type names a loop; `limit` is the one that says "cut off".
    const ending = (index: number) => ({
      ...this.#piece(index, ""),
      stop: true,
      stop_type: "limit",
    });
    return [
      ...others.map(([index]) => ending(index)),
      { ...ending(looped), ...(ordinary ? { stop_type: "eos" } : {}), loopbrake: finding },
    ].map((piece) => this.#send(piece));
  }

  /** A stream has the ids of its tokens whether or not they were asked for. */
  assemble(): Json {
    const whole = { ...fields(this.#whole?.value()) };
    if (!this.#wantsTokens) whole.tokens &&= [];
    whole.generation_settings &&= { ...fields(whole.generation_settings), stream: false };
    return whole;
  }

  #piece(index: number, content: string): Json {
    const { id_slot, tokens_predicted, tokens_evaluated } = this.#latest.get(index) ?? {};
    return { index, content, tokens: [], stop: false, id_slot, tokens_predicted, tokens_evaluated };
  }

  #send(piece: Json): Json {
    this.add(piece);
    return piece;
  }
}

export const reply: ReplyFormat = {
  createReply: (options) => new PieceReply(options),
  opening: (_id, _model, content) => [{ index: 0, content, tokens: [], stop: false }],
};
