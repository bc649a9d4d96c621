import type { Finding } from "../../core/verdict.js";
import { fields, type Json, without } from "../../json/read.js";
import { type Fold, joined, record } from "../fold.js";
import type { Finish, Reply, ReplyFormat, Seam } from "../protocol.js";
import { sumUsage } from "../rescue.js";

const MESSAGE = record({ content: joined, thinking: joined, tool_calls: joined, images: joined });
const LINES = record({ message: MESSAGE, response: joined, thinking: joined, logprobs: joined });

class LineReply implements Reply {
  finished = false;
  readonly #whole: Fold | undefined;
  /** A line holds about one token. */
  #lines = 0;
  #latest: Readonly<Json> = {};

  constructor(keepText = true) {
    this.#whole = keepText ? LINES() : undefined;
  }

  add(event: unknown): void {
    this.#latest = fields(event);
    if (this.#latest.done === true) this.finished = true;
    this.#whole?.add(event);
    this.#lines++;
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

  resume(finding: Finding): Seam {
    const spent = { eval_count: this.#lines };
    return {
      closing: [],
      splice: (line) => (line.done ? { ...sumUsage(spent, line), loopbrake: finding } : line),
    };
  }

  assemble(): Json {
    return fields(this.#whole?.value());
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
