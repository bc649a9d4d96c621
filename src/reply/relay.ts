import { fields, type Json } from "../json/read.js";
import {
  type Frame,
  type Framing,
  formatClose,
  formatEvent,
  formatFiller,
} from "../protocols/framing.js";
import type { Protocol, Reply } from "../protocols/protocol.js";
import { CallHold, type HoldLimits } from "./call-hold.js";
import { BrokenReply, type Receiver } from "./receiver.js";

/** Takes what a client is to be sent, in order. */
export interface Sink {
  /** A frame's `bytes`, untouched. */
  forward(bytes: string): void;
  write(text: string): void;
}

/** Well within the time for which clients wait on a silent stream. */
export const KEEP_ALIVE_SECONDS = 5;

const isCutOff = ({ kind, bytes }: Frame): boolean =>
  kind === "invalid" || (kind === "empty" && /^[^:\s]/.test(bytes.trimStart()));

/** Hands a stream on byte for byte, in whole frames, so that an ending or an error can follow. */
export class Relay implements Receiver {
  readonly reply: Reply;
  readonly settled = false;
  readonly #framing: Framing;
  readonly #sink: Sink;
  readonly #hold: CallHold;
  readonly #ping: Json | undefined;
  #isFirst = true;
  /** A frame ends at the CR of its last CRLF if a read does, and Google's SDK needs the LF too. */
  #owesLineFeed = false;
  #silentSince: number | undefined;

  constructor(protocol: Protocol, framing: Framing, sink: Sink, hold: HoldLimits) {
    this.reply = protocol.createReply({ keepText: false });
    this.#framing = framing;
    this.#sink = sink;
    this.#ping = protocol.ping;
    this.#hold = new CallHold(hold);
  }

  take(frame: Frame, atRisk: boolean): void {
    this.#silentSince = undefined;
    if (this.#hold.take(frame, atRisk)) return;
    this.#release();
    this.#forward(frame);
  }

  withdraw(): unknown[] {
    return this.#hold.frames
      .splice(0)
      .flatMap(({ kind, event }) => (kind === "event" ? [event] : []));
  }

  finish(rest?: Frame): void {
    if (rest && isCutOff(rest) && !this.reply.finished) {
      const message = "the upstream's stream ended in the middle of an event";
      throw new BrokenReply("upstream_failed", message);
    }
    this.#release();
    if (rest) this.#forward(rest);
  }

  send(events: readonly Json[]): void {
    for (const event of events) this.#write(event);
  }

  close(): void {
    this.#sink.write(formatClose(this.#framing));
  }

  wait(): void {
    const now = performance.now();
    this.#silentSince ??= now;
    if (now - this.#silentSince < KEEP_ALIVE_SECONDS * 1000) return;
    this.#silentSince = now;
    this.#showLife();
  }

  /** Shows that the stream is alive, if it is silent because a tool call is being held. */
  keepAlive(): void {
    if (this.#hold.frames.length > 0) this.#showLife();
  }

  /** Ends the stream with an error event. A tool call that was held is dropped. */
  fail(error: Json): void {
    this.#write(error);
    this.#sink.write(formatClose(this.#framing, true));
  }

  #showLife(): void {
    if (this.#ping) this.#write(this.#ping);
    else this.#sink.write(formatFiller(this.#framing));
  }

  #release(): void {
    const { frames } = this.#hold;
    if (frames.length > 0) for (const frame of frames.splice(0)) this.#forward(frame);
  }

  #forward({ kind, event, bytes, changed }: Frame): void {
    if (kind === "event") this.reply.add(event);
    if (changed) this.#write(fields(event));
    else {
      this.#isFirst = false;
      this.#owesLineFeed = bytes.endsWith("\n\r");
      this.#sink.forward(bytes);
    }
  }

  #write(event: Readonly<Json>): void {
    const rest = this.#owesLineFeed ? "\n" : "";
    this.#sink.write(rest + formatEvent(this.#framing, event, this.#isFirst));
    this.#isFirst = this.#owesLineFeed = false;
  }
}
