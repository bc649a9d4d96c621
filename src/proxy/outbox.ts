import type { Sink } from "../reply/relay.js";

/** All the frames of one read go out in one write, which costs far less than one write each. */
export class Outbox implements Sink {
  /** As latin1. */
  #bytes = "";

  forward(bytes: string): void {
    this.#bytes += bytes;
  }

  write(text: string): void {
    this.#bytes += Buffer.from(text).toString("latin1");
  }

  take(): string {
    const bytes = this.#bytes;
    this.#bytes = "";
    return bytes;
  }
}
