/** How much is kept on either side of a finding. */
const REACH_BYTES = 128 * 1024;

/** The part of a stream that lies around its finding, kept without knowing where that will come. */
export class Excerpt {
  /** The stream's offset at the first byte kept. */
  from = 0;
  /** The stream's length. */
  bytes = 0;
  #chunks: Buffer[] = [];
  #keptBytes = 0;
  #anchor: number | undefined;

  add(chunk: string | Buffer): void {
    const added = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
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
  around(offset: number): Buffer {
    return this.#trim(offset);
  }

  #trim(offset: number): Buffer {
    const whole = Buffer.concat(this.#chunks);
    const centre = Math.min(offset - this.from, whole.length);
    const start = Math.max(0, centre - REACH_BYTES);
    const kept = Buffer.from(whole.subarray(start, start + 2 * REACH_BYTES));
    this.#chunks = [kept];
    this.#keptBytes = kept.length;
    this.from += start;
    return kept;
  }
}
