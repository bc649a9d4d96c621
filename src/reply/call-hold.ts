import type { Frame } from "../protocols/framing.js";

export interface HoldLimits {
  seconds: number;
  bytes: number;
}

/**
 * Keeps a tool call's frames from the client until the call is whole, so that a stop can drop it.
 * A call that takes too long or grows too large goes out as it comes, lest the client time out.
 */
export class CallHold {
  readonly frames: Frame[] = [];
  readonly #limits: HoldLimits;
  #since: number | undefined;
  #bytes = 0;

  constructor(limits: HoldLimits) {
    this.#limits = limits;
  }

  /** Whether it took the frame. */
  take(frame: Frame, callOpen: boolean): boolean {
    if (!callOpen) {
      this.#since = undefined;
      this.#bytes = 0;
      return false;
    }
    const { seconds, bytes } = this.#limits;
    const now = performance.now();
    this.#since ??= now;
    this.#bytes += frame.bytes.length;
    if (now - this.#since >= seconds * 1000 || this.#bytes > bytes) return false;
    this.frames.push(frame);
    return true;
  }
}
