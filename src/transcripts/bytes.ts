import { finished } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { detectEncoding, SAMPLE_BYTES } from "./encoding.js";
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

/** Gzip expands at most a thousandfold, so this bounds what one write can yield. */
const GZIP_STEP_BYTES = 16 * 1024;

/** Drives zlib by hand: a piped stream that fails drops the good data it had buffered. */
async function* gunzipped(source: Chunks): Chunks {
  const input = new Rewindable(source);
  const head = await input.head(2);
  if (head[0] !== 0x1f || head[1] !== 0x8b) return yield* input.rest();
  const inflated: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: 64 * 1024 }).on("data", (chunk) => inflated.push(chunk));
  // A write that fails never calls back.
  let wake: ((value?: unknown) => void) | undefined;
  gunzip.on("close", () => wake?.());
  const outcome = finished(gunzip).catch((error: unknown) => error);
  for await (const chunk of input.rest()) {
    for (let at = 0; at < chunk.length && !gunzip.destroyed; at += GZIP_STEP_BYTES) {
      await new Promise((next) => {
        wake = next;
        gunzip.write(chunk.subarray(at, at + GZIP_STEP_BYTES), next);
      });
      yield* inflated.splice(0);
    }
    if (gunzip.destroyed) break;
  }
  gunzip.end();
  const error = await outcome;
  yield* inflated;
  if (error) throw new Error(`the gzip data is cut off or damaged (${reason(error)})`);
}

const BOM = Buffer.from("\ufeff");

/** UTF-8 passes undecoded, so that a broken character does not shift the offsets after it. */
async function* asUtf8(source: Chunks): Chunks {
  const input = new Rewindable(source);
  const head = await input.head(SAMPLE_BYTES);
  const encoding = detectEncoding(head);
  if (encoding !== "utf-8") {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of input.rest())
      yield Buffer.from(decoder.decode(chunk, { stream: true }));
    return;
  }
  let skip = head.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
  for await (const chunk of input.rest()) {
    yield chunk.subarray(skip);
    skip = Math.max(0, skip - chunk.length);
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
