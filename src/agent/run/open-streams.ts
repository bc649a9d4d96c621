import { CAPS } from "../../core/agent-presets.js";

export interface Evictable {
  /** What `OpenStreams.now` was when it was last used. */
  usedAt: number;
  /** Frees its memory. It may be used again afterwards, and then adds itself again. */
  evict(): void;
}

/** Bounds the memory of streams that a host opens and never closes. */
export class OpenStreams {
  /** Counts the streams added, and so stands in for a clock. */
  now = 0;
  readonly #streams = new Set<Evictable>();

  add(stream: Evictable): void {
    if (this.#streams.size >= CAPS.openStreams) {
      const idlest = [...this.#streams].reduce((a, b) => (b.usedAt < a.usedAt ? b : a));
      this.#streams.delete(idlest);
      idlest.evict();
    }
    stream.usedAt = ++this.now;
    this.#streams.add(stream);
  }

  delete(stream: Evictable): void {
    this.#streams.delete(stream);
  }
}
