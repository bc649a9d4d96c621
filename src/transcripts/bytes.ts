import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { decoderFor } from "./encoding.js";
import { reason } from "./errors.js";

export type Chunks = AsyncIterable<Buffer>;

/** Reads a source once, yet can start again from its first byte while it holds all that it read. */
export class Rewindable {
  readBytes = 0;
  readonly #source: AsyncIterator<Buffer>;
  #held: Buffer[] = [];
  #keepBytes = Infinity;

  constructor(source: Chunks) {
    this.#source = source[Symbol.asyncIterator]();
  }

  get canRewind(): boolean {
    return this.readBytes <= this.#keepBytes;
  }

  /** Lets go of everything once more than this has been read. */
  keep(bytes: number): void {
    this.#keepBytes = bytes;
  }

  async *fromStart(): Chunks {
    yield* this.#held;
    for (let next = await this.#source.next(); !next.done; next = await this.#source.next()) {
      this.readBytes += next.value.length;
      if (this.canRewind) this.#held.push(next.value);
      else this.#held = [];
      yield next.value;
    }
  }

  /** The first `bytes`, or all there is. */
  async head(bytes: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.fromStart()) {
      chunks.push(chunk);
      if (this.readBytes >= bytes) break;
    }
    return Buffer.concat(chunks).subarray(0, bytes);
  }

  /** From the start, for the last time. */
  async *rest(): Chunks {
    this.keep(0);
    try {
      yield* this.fromStart();
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#source.return?.();
  }
}

const GZIP_MARK = Buffer.of(0x1f, 0x8b);

export async function* gunzipped(source: Chunks): Chunks {
  const input = new Rewindable(source);
  if (!GZIP_MARK.equals(await input.head(2))) return yield* input.rest();
  const gunzip = pipeline(input.rest(), createGunzip({ chunkSize: 64 * 1024 }), () => {});
  try {
    yield* gunzip;
  } catch (error) {
    // A stream that fails still holds what it had ready.
    while (gunzip.readableLength > 0) yield gunzip.read();
    throw new Error(`the gzip data is cut off or damaged (${reason(error)})`);
  }
}

export async function* asUtf8(source: Chunks): Chunks {
  const input = new Rewindable(source);
  const decoder = decoderFor(await input.head(2));
  for await (const chunk of input.rest()) {
    yield Buffer.from(decoder.decode(chunk, { stream: true }));
  }
}

const CR = 0x0d;
export const LF = 0x0a;

async function* withLineFeeds(source: Chunks): Chunks {
  let afterCr = false;
  for await (const chunk of source) {
    if (chunk.length === 0) continue;
    const rest: Buffer = afterCr && chunk[0] === LF ? chunk.subarray(1) : chunk;
    afterCr = rest.at(-1) === CR;
    yield rest.includes(CR)
      ? Buffer.from(rest.toString("latin1").replace(/\r\n?/g, "\n"), "latin1")
      : rest;
  }
}

/** A file as a clean one would be: not compressed, UTF-8, no byte-order mark, LF line ends. */
export const cleanBytes = (source: Chunks): Chunks => withLineFeeds(asUtf8(gunzipped(source)));
