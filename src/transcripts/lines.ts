import { type Chunks, LF } from "./bytes.js";

/** The most that is held at once: one line, or one JSON value that spans lines. */
export const MAX_RECORD_BYTES = 128 * 1024 * 1024;

export interface Line {
  /** Counted from 1. */
  line: number;
  /** Absent for a line over the limit, which is reported as soon as it is, and never held. */
  text?: string;
}

export async function* lines(source: Chunks, maxBytes: number): AsyncIterable<Line> {
  let line = 1;
  let pieces: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(LF, start);
      const piece = chunk.subarray(start, found < 0 ? chunk.length : found);
      const fitted = bytes <= maxBytes;
      bytes += piece.length;
      if (bytes <= maxBytes) pieces.push(piece);
      else if (fitted) {
        pieces = [];
        yield { line };
      }
      if (found < 0) break;
      if (bytes <= maxBytes) yield { line, text: Buffer.concat(pieces).toString() };
      [line, pieces, bytes, start] = [line + 1, [], 0, found + 1];
    }
  }
  if (pieces.length > 0) yield { line, text: Buffer.concat(pieces).toString() };
}
