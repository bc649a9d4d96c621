import { fields, type Json, without } from "../json.js";
import { merge } from "../merge.js";
import type { Finish, Reply, ReplyFormat } from "../protocol.js";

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

  salvage(unsent: readonly unknown[]): Json[] {
    return unsent.map(fields).map((line) => {
      const message = line.message ? { message: without(line.message, "tool_calls") } : {};
      return this.#send({ ...without(line, "done_reason"), ...message, done: false });
    });
  }

  say(text: string): Json[] {
    return [this.#send({ ...this.#line(text), done: false })];
  }

  end({ finding, reason, ordinary }: Finish): Json[] {
    const done_reason = ordinary ? "stop" : reason;
    return [this.#send({ ...this.#line(""), done: true, done_reason, loopbrake: finding })];
  }

  /** In the shape of the route that the lines so far came from. */
  #line(content: string): Json {
    const { model, created_at, message } = this.#latest;
    const text = message ? { message: { role: "assistant", content } } : { response: content };
    return { model, created_at, ...text };
  }

  #send(line: Json): Json {
    this.add(line);
    return line;
  }

  assemble(): Json {
    return this.#whole;
  }
}

export const reply: ReplyFormat = {
  createReply: (options) => new LineReply(options?.keepText),
  opening: (_id, model, content) => [
    {
      model,
      created_at: new Date().toISOString(),
      message: { role: "assistant", content },
      done: false,
    },
  ],
};
