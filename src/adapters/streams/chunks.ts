/** A stream of strings or UTF-8 bytes, as an inspector needs to know it. */
import { describe, LoopbrakeError } from "../../core/errors.js";
import type { Channel } from "../../core/stream-presets.js";
import type { Source } from "../shared/inspector.js";

export type StreamChunk = string | Uint8Array;

const createDecoder = () => new TextDecoder("utf-8", { ignoreBOM: true });

/** Bytes of the same class as `model`, which may be Node's `Buffer`. */
const bytesLike = (model: Uint8Array, bytes: ArrayLike<number>): Uint8Array =>
  (model.constructor as Uint8ArrayConstructor).from(bytes);

export function chunkSource(channel: Channel): Source<StreamChunk> {
  const decoder = createDecoder();

  function textOf(chunk: unknown): string {
    if (typeof chunk === "string") return chunk;
    if (ArrayBuffer.isView(chunk)) return decoder.decode(chunk as Uint8Array, { stream: true });
    const problem = `a chunk must be a string or a Uint8Array, not ${describe(chunk)}`;
    throw new LoopbrakeError("BAD_CHUNK", problem);
  }

  const read = (chunk: unknown) => [{ lane: channel, channel, text: textOf(chunk) }];
  return {
    formatOf: () => ({
      createReader: () => ({ read, callOpen: false, called: false }),
      endingOf: () => undefined,
    }),
    rewrite(chunk, edit) {
      if (typeof chunk === "string") return edit(chunk);
      return bytesLike(chunk, new TextEncoder().encode(edit(createDecoder().decode(chunk))));
    },
  };
}

/** One chunk with the content of all of these. */
export function joined(chunks: StreamChunk[]): StreamChunk[] {
  const [first] = chunks;
  if (first === undefined || chunks.length === 1) return chunks;
  if (chunks.every((chunk) => typeof chunk === "string")) return [chunks.join("")];
  const encoded = chunks.map((chunk) =>
    typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk,
  );
  const bytes = encoded.flatMap((chunk) => [...chunk]);
  return [bytesLike(encoded[0] as Uint8Array, bytes)];
}

/** Where the character begins that `bytes` end in the middle of, or else their length. */
function wholeLength(bytes: Uint8Array): number {
  for (let back = 1; back <= 3; back++) {
    const leadingOnes = Math.clz32(~((bytes.at(-back) ?? 0) << 24));
    if (leadingOnes !== 1) return leadingOnes > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** Moves the start of a split character on to the next chunk, so that a cut leaves no half of one. */
export class CharacterAligner {
  #rest: StreamChunk[] = [];

  push(chunk: StreamChunk): StreamChunk[] {
    if (!(chunk instanceof Uint8Array)) return [...this.flush(), chunk];
    const [bytes] = joined([...this.flush(), chunk]) as [Uint8Array];
    const end = wholeLength(bytes);
    if (end === bytes.length) return [bytes];
    this.#rest = [bytes.subarray(end)];
    return end > 0 ? [bytes.subarray(0, end)] : [];
  }

  flush(): StreamChunk[] {
    return this.#rest.splice(0);
  }
}
