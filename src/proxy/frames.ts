import { parseExactly } from "../protocols/exact-json.js";
import {
  createEndFinder,
  createEventParser,
  type EndFinder,
  type EventHandlers,
  type EventParser,
  type Frame,
  type Framing,
} from "../protocols/framing.js";
import { createEnvelopeParser } from "./envelope.js";
import { Failure } from "./failure.js";

const NOT_ASCII = /[\x80-\xff]/;

/** A frame's text. Only the first can have a byte-order mark, but dropping any does no harm. */
const decode = (bytes: string): string =>
  NOT_ASCII.test(bytes)
    ? Buffer.from(bytes, "latin1")
        .toString()
        .replace(/^\uFEFF/, "")
    : bytes;

export interface FrameOptions {
  framing: Framing;
  /** For events that will be written out again, in place of their bytes. */
  exact: boolean;
  maxBytes: number;
  onInvalid(): void;
}

/**
 * Cuts a stream into its events, each with its own bytes, which a parser does not give back.
 *
 * Bytes are held as latin1 strings, one a character: these are sliced and joined without copying.
 */
export class FrameReader {
  readonly #findEnd: EndFinder;
  readonly #parser: EventParser;
  readonly #maxBytes: number;
  /** The start of a frame that has not ended. */
  #rest = "";
  /** What the parser has made of the frame that it was last fed. */
  #kind: Frame["kind"] = "empty";
  #event: unknown;

  constructor({ framing, exact, maxBytes, onInvalid }: FrameOptions) {
    const handlers: EventHandlers = {
      onEvent: (event) => {
        this.#kind = "event";
        this.#event = event;
      },
      onDone: () => {
        this.#kind = "done";
      },
      onInvalid: () => {
        this.#kind = "invalid";
        onInvalid();
      },
    };
    this.#findEnd = createEndFinder(framing);
    const parse = createEnvelopeParser();
    const parseExact = (data: string) => parseExactly(data, parse);
    this.#parser = createEventParser(framing, handlers, exact ? parseExact : parse);
    this.#maxBytes = maxBytes;
  }

  /** Calls `onFrame` for each frame that ends in `chunk`. Returns false as soon as that does. */
  push(chunk: Buffer, onFrame: (frame: Frame) => boolean): boolean {
    const text = chunk.toString("latin1");
    let start = 0;
    for (let end = this.#findEnd(text, 0); end > 0; end = this.#findEnd(text, end)) {
      const bytes = this.#checked(this.#rest + text.slice(start, end));
      this.#rest = "";
      start = end;
      if (!onFrame(this.#read(bytes, !bytes.endsWith("\n")))) return false;
    }
    this.#rest = this.#checked(this.#rest + text.slice(start));
    return true;
  }

  /** What followed the last whole frame: as a rule nothing, or an event that lacks its line ending. */
  rest(): Frame {
    return this.#read(this.#rest, true);
  }

  #read(bytes: string, flush: boolean): Frame {
    this.#parser.feed(decode(bytes));
    if (flush) this.#parser.flush();
    const frame: Frame = { bytes, kind: this.#kind, event: this.#event };
    this.#kind = "empty";
    this.#event = undefined;
    return frame;
  }

  #checked(bytes: string): string {
    if (bytes.length <= this.#maxBytes) return bytes;
    const message = `the upstream sent an event over ${this.#maxBytes} bytes (--max-event)`;
    throw new Failure("upstream_too_large", message);
  }
}
