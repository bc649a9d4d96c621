import type { Codec } from "../reply/frames.js";

/** Holds bytes as latin1, one a character: such strings are sliced and joined without copying. */
export const createCodec = (): Codec => ({
  hold: (chunk: Buffer) => chunk.toString("latin1"),
  // ASCII reads the same in both, and its length in UTF-8 tells it sooner than a pattern does.
  textOf: (held) =>
    Buffer.byteLength(held) === held.length ? held : Buffer.from(held, "latin1").toString(),
});
