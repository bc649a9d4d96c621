/** How much is kept on either side of a finding. */
const REACH_BYTES = 128 * 1024;

/** The part of a stream that lies around its finding, kept without knowing where that will come. */
export class Excerpt {
  /** The stream's offset at the first byte kept. */
  from = 0;
  /** The stream's length. */
  bytes = 0;
  #chunks: Uint8Array[] = [];
  #keptBytes = 0;
  #anchor: number | undefined;

  add(added: Uint8Array): void {
    const wanted = this.bytes < (this.#anchor ?? Infinity) + REACH_BYTES;
    if (wanted && this.#keptBytes > 2 * REACH_BYTES) this.#trim(this.#anchor ?? this.bytes);
    this.bytes += added.length;
    if (!wanted) return;
    this.#chunks.push(added);
    this.#keptBytes += added.length;
  }

  /** Holds on to the text around `offset`, which lies in the latest chunk. */
  anchor(offset: number): void {
    this.#anchor = offset;
  }

  /** Ends the excerpt, and returns the bytes that start at `from`. */
  around(offset: number): Uint8Array {
    return this.#trim(offset);
  }

  #trim(offset: number): Uint8Array {
    const whole = new Uint8Array(this.#keptBytes);
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
    }
    const centre = Math.min(offset - this.from, whole.length);
    const start = Math.max(0, centre - REACH_BYTES);
    const kept = whole.slice(start, start + 2 * REACH_BYTES);
    this.#chunks = [kept];
    this.#keptBytes = kept.length;
    this.from += start;
    return kept;
  }
}
