import { isAscii } from "node:buffer";
import { parseExactly } from "../json/exact.js";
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

const BYTE_ORDER_MARK = 0xfeff;
const LINE_FEED = 0x0a;

const decode = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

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
    const bytes = chunk.toString("latin1");
    // One look at the chunk costs less than a search of each of its frames.
    const ascii = isAscii(chunk);
    let start = 0;
    for (let end = this.#findEnd(bytes, 0); end > 0; end = this.#findEnd(bytes, end)) {
      const frame = this.#checked(this.#rest + bytes.slice(start, end));
      let text = frame;
      if (this.#rest !== "") text = decode(frame);
      else if (!ascii) text = chunk.toString("utf8", start, end);
      this.#rest = "";
      start = end;
      if (!onFrame(this.#read(frame, text, chunk[end - 1] !== LINE_FEED))) return false;
    }
    this.#rest = this.#checked(this.#rest + bytes.slice(start));
    return true;
  }

  /** What followed the last whole frame: as a rule nothing, or an event that lacks its line ending. */
  rest(): Frame {
    return this.#read(this.#rest, decode(this.#rest), true);
  }

  #read(bytes: string, text: string, flush: boolean): Frame {
    // Only the first frame can have a byte-order mark, but dropping any does no harm.
    this.#parser.feed(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text);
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
