import { EventEmitter, once } from "node:events";
import { LARGE_BODY_BYTES } from "./settings.js";

/** The part of the budget that large bodies leave free, so that ordinary ones go past them. */
const KEPT_FREE = 1 / 4;

/** What one request's body holds of the budget. */
export interface Share {
  /** The length that the client announced, or 0. */
  readonly declared: number;
  bytes: number;
}

/**
 * Bounds the bytes of all request bodies in memory. They are counted as they arrive, so a client
 * that announces a large body and sends nothing holds nothing. Half-read bodies could then wait for
 * each other for ever, so one at a time is let past the limit.
 */
export class BodyBudget {
  readonly #maxBytes: number;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #usedBytes = 0;
  /** The one that is past the limit. Its bytes are not among those used. */
  #excused: Share | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** How many bodies are waiting for room. */
  get queued(): number {
    return this.#events.listenerCount("room");
  }

  /** Adds to a share, if there is room. */
  take(share: Share, bytes: number): boolean {
    const isLarge = Math.max(share.declared, share.bytes) > LARGE_BODY_BYTES;
    const room = this.#maxBytes * (isLarge ? 1 - KEPT_FREE : 1) - this.#usedBytes;
    if (share !== this.#excused) {
      if (bytes <= room) this.#usedBytes += bytes;
      else if (this.#excused) return false;
      else this.#excuse(share);
    }
    share.bytes += bytes;
    return true;
  }

  /** Adds to a share as soon as there is room. Those who have waited longest try first. */
  async queue(share: Share, bytes: number, signal: AbortSignal): Promise<void> {
    while (!this.take(share, bytes)) await once(this.#events, "room", { signal });
  }

  /** It may be called twice. */
  release(share: Share): void {
    if (share.bytes === 0) return;
    if (share === this.#excused) this.#excused = undefined;
    else this.#usedBytes -= share.bytes;
    share.bytes = 0;
    this.#events.emit("room");
  }

  #excuse(share: Share): void {
    this.#excused = share;
    this.#usedBytes -= share.bytes;
    this.#events.emit("room");
  }
}
