import { type Frame, type Framing, formatClose, formatEvent } from "../protocols/framing.js";
import type { Json } from "../protocols/json.js";
import type { Protocol, Reply } from "../protocols/protocol.js";
import { CallHold, type HoldLimits } from "./call-hold.js";
import { BrokenReply, type Receiver } from "./receiver.js";

/** Takes what a client is to be sent, in order. */
export interface Sink {
  /** A frame's `bytes`, untouched. */
  forward(bytes: string): void;
  write(text: string): void;
}

const isCutOff = ({ kind, bytes }: Frame): boolean =>
  kind === "invalid" || (kind === "empty" && /^[^:\s]/.test(bytes.trimStart()));

/** Hands a stream on byte for byte, in whole frames, so that an ending or an error can follow. */
export class Relay implements Receiver {
  readonly reply: Reply;
  readonly settled = false;
  readonly #framing: Framing;
  readonly #sink: Sink;
  readonly #hold: CallHold;
  #begun = false;

  constructor(protocol: Protocol, framing: Framing, sink: Sink, hold: HoldLimits) {
    this.reply = protocol.createReply({ keepText: false });
    this.#framing = framing;
    this.#sink = sink;
    this.#hold = new CallHold(hold);
  }

  take(frame: Frame, atRisk: boolean): void {
    if (this.#hold.take(frame, atRisk && frame.kind !== "done")) return;
    const { frames } = this.#hold;
    if (frames.length > 0) for (const held of frames.splice(0)) this.#forward(held);
    this.#forward(frame);
  }

  withdraw(): unknown[] {
    return this.#hold.frames
      .splice(0)
      .flatMap(({ kind, event }) => (kind === "event" ? [event] : []));
  }

  finish(last: Frame): void {
    if (isCutOff(last) && !this.reply.finished) {
      const message = "the upstream's stream ended in the middle of an event";
      throw new BrokenReply("upstream_failed", message);
    }
    this.take(last, false);
  }

  endWith(events: readonly Json[]): void {
    for (const event of events) this.#write(event);
    this.#sink.write(formatClose(this.#framing));
  }

  /** Ends the stream with an error event. A tool call that was held is dropped. */
  fail(error: Json): void {
    this.#write(error);
    this.#sink.write(formatClose(this.#framing, true));
  }

  #forward({ kind, event, bytes }: Frame): void {
    if (kind === "event") this.reply.add(event);
    this.#begun = true;
    this.#sink.forward(bytes);
  }

  #write(event: Readonly<Json>): void {
    this.#sink.write(formatEvent(this.#framing, event, !this.#begun));
    this.#begun = true;
  }
}
