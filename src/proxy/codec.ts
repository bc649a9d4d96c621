import { isAscii } from "node:buffer";
import type { Codec } from "../reply/frames.js";

/** Holds bytes as latin1, one a character: such strings are sliced and joined without copying. */
export function createCodec(): Codec {
  let ascii = false;
  return {
    hold(chunk: Buffer) {
      // One look at the chunk costs less than a search of each of its frames.
      ascii = isAscii(chunk);
      return chunk.toString("latin1");
    },
    textOf(held, chunk?: Buffer, start = 0) {
      if (!chunk) return Buffer.from(held, "latin1").toString();
      return ascii ? held : chunk.toString("utf8", start, start + held.length);
    },
  };
}
