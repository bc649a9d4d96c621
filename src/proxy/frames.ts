import type { Framing } from "../protocols/protocol.js";
import { Failure } from "./failure.js";

/** Two line endings in a row, each of them CRLF, LF or CR. */
const BLANK_LINE = /\n(?:\r\n?|\n)|\r\r\n?/g;
const LINE_END = /\n/g;

/**
 * Cuts a stream into its events' own bytes, which a parser does not give back. The proxy hands on
 * only whole frames, so an ending or an error can always follow what the client has.
 *
 * Bytes are held as latin1 strings, one a character: these are sliced and joined without copying.
 */
export class FrameSplitter {
  /** The start of a frame that has not ended. */
  rest = "";
  readonly #end: RegExp;
  readonly #maxBytes: number;
  /** The last byte of `rest`, kept apart because reading it there would flatten the string. */
  #lastByte = "";

  constructor(framing: Framing, maxBytes: number) {
    this.#end = framing === "ndjson" ? LINE_END : BLANK_LINE;
    this.#maxBytes = maxBytes;
  }

  /** Calls `onFrame` for each frame that ends in `bytes`, for as long as it returns true. */
  push(bytes: string, onFrame: (frame: string) => boolean): void {
    const text = this.#lastByte + bytes;
    let start = this.#lastByte.length;
    for (let end = this.#endAfter(text, 0); end > 0; end = this.#endAfter(text, end)) {
      const frame = this.#checked(this.rest + text.slice(start, end));
      this.rest = "";
      start = end;
      if (!onFrame(frame)) return;
    }
    this.rest = this.#checked(this.rest + text.slice(start));
    this.#lastByte = this.rest === "" ? "" : text.slice(-1);
  }

  #endAfter(text: string, from: number): number {
    this.#end.lastIndex = from;
    return this.#end.test(text) ? this.#end.lastIndex : 0;
  }

  #checked(frame: string): string {
    if (frame.length <= this.#maxBytes) return frame;
    const message = `the upstream sent an event over ${this.#maxBytes} bytes (--max-event)`;
    throw new Failure("upstream_too_large", message);
  }
}

const NOT_ASCII = /[\x80-\xff]/;

/** A frame's text. Only the first can have a byte-order mark, but dropping any does no harm. */
export const decodeFrame = (frame: string): string =>
  NOT_ASCII.test(frame)
    ? Buffer.from(frame, "latin1")
        .toString()
        .replace(/^\uFEFF/, "")
    : frame;
