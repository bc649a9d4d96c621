import { stringifyExactly } from "../json/exact.js";
import { fields } from "../json/read.js";
import { retext, type TextEdit } from "../json/retext.js";
import type { Frame } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Protocol, Reply, UpstreamError } from "../protocols/protocol.js";
import { BrokenReply, type Receiver } from "./receiver.js";

export interface WholeReply {
  status: number;
  body: string;
}

/** Reads a stream into the one body that the client asked for. A part is never passed off as whole. */
export class Assembly implements Receiver {
  readonly reply: Reply;
  readonly #protocol: Protocol;
  readonly #maxBytes: number;
  readonly #edits: TextEdit[] = [];
  #error: UpstreamError | undefined;
  #closed = false;
  /** No less than the reply's size. */
  #bytes = 0;

  constructor(protocol: Protocol, { shaping }: RequestSummary, maxBytes: number) {
    this.reply = protocol.createReply({ shaping });
    this.#protocol = protocol;
    this.#maxBytes = maxBytes;
  }

  get settled(): boolean {
    return this.#error !== undefined;
  }

  take({ kind, event, bytes }: Frame): void {
    if (kind === "invalid") {
      throw new BrokenReply("upstream_invalid", "the upstream sent an event that is not JSON");
    }
    if (kind === "done") this.#closed = true;
    if (kind !== "event") return;
    this.#error ??= this.#protocol.errorOf(fields(event));
    this.reply.add(event);
    // A stream is many times the size of its reply, so the reply is measured only when it may be over.
    this.#bytes += bytes.length;
    if (this.#bytes > this.#maxBytes) this.#measure();
  }

  takeBack(edit: TextEdit): void {
    this.#edits.push(edit);
  }

  withdraw(): unknown[] {
    return [];
  }

  finish(rest?: Frame): void {
    if (rest) this.take(rest);
    if (this.#error || this.#closed || this.reply.finished) return;
    if (this.#protocol.endsUnannounced && this.#bytes > 0) return;
    throw new BrokenReply("upstream_failed", "the upstream's stream ended before its reply did");
  }

  send(): void {}

  close(): void {}

  /** Call it once the session has ended. */
  whole(): WholeReply {
    const { status, body } = this.#error ?? { status: 200, body: this.reply.assemble() };
    const edited = this.#edits.reduce((json, edit) => retext(json, edit), body);
    return { status, body: stringifyExactly(edited) };
  }

  #measure(): void {
    const maxBytes = this.#maxBytes;
    const { length } = new TextEncoder().encode(this.whole().body);
    if (length > maxBytes) {
      const message = `the reply is over ${maxBytes} bytes (--max-body)`;
      throw new BrokenReply("upstream_too_large", message);
    }
    // Leaves an eighth free, so as to measure seldom.
    this.#bytes = Math.min(length, (maxBytes * 7) / 8);
  }
}
