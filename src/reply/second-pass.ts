import { fields } from "../json/read.js";
import type { Frame } from "../protocols/framing.js";
import type { Protocol, Reply, Seam } from "../protocols/protocol.js";

/** Follows the second pass of a rescue, and makes its events part of the first one's reply. */
export class SecondPass {
  /** Whether it has given an error, or ended with no answer. */
  failed = false;
  readonly #protocol: Protocol;
  readonly #seam: Seam;
  /** The pass by itself, as the upstream sent it. */
  readonly #own: Reply;

  constructor(protocol: Protocol, seam: Seam) {
    this.#protocol = protocol;
    this.#seam = seam;
    this.#own = protocol.createReply({ keepText: false });
  }

  get succeeded(): boolean {
    return !this.failed && this.#own.finished;
  }

  /** The frame as the client is to get it, if at all. `answered` is as of this frame. */
  splice(frame: Frame, answered: boolean): Frame | undefined {
    const { kind, event } = frame;
    if (kind === "invalid" || this.#protocol.errorOf(fields(event))) {
      this.failed = !this.succeeded;
      return undefined;
    }
    if (kind !== "event") return undefined;
    this.#own.add(event);
    this.failed = this.#own.finished && !answered;
    const spliced = this.failed ? undefined : this.#seam.splice(fields(event));
    return spliced && { ...frame, event: spliced, changed: true };
  }
}
