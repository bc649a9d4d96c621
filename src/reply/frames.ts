import { parseExactly } from "../json/exact.js";
import { parseJson } from "../json/read.js";
import {
  createEndFinder,
  createEventParser,
  type EndFinder,
  type EventHandlers,
  type EventParser,
  type Frame,
  type Framing,
} from "../protocols/framing.js";
import { BrokenReply } from "./receiver.js";

const BYTE_ORDER_MARK = 0xfeff;

/** How one stream's bytes are held in strings, which is the transport's choice. */
export interface Codec {
  hold(chunk: Uint8Array): string;
  textOf(held: string): string;
}

export interface FrameSettings {
  framing: Framing;
  createCodec(): Codec;
  maxEventBytes: number;
  onInvalid?(): void;
}

/** Cuts a stream into its events, each with its own bytes, which a parser does not give back. */
export class FrameReader {
  readonly #findEnd: EndFinder;
  readonly #codec: Codec;
  readonly #parse: (data: string) => unknown;
  readonly #parser: EventParser;
  readonly #maxBytes: number;
  /** The start of a frame that has not ended. */
  #rest = "";
  /** What the parser has made of the frame that it was last fed. */
  #kind: Frame["kind"] = "empty";
  #event: unknown;

  /** `exact` is for events that will be written out again, in place of their bytes. */
  constructor({ framing, createCodec, maxEventBytes, onInvalid }: FrameSettings, exact: boolean) {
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
        onInvalid?.();
      },
    };
    this.#findEnd = createEndFinder(framing);
    this.#codec = createCodec();
    this.#parse = exact ? parseExactly : parseJson;
    this.#parser = createEventParser(framing, handlers, this.#parse);
    this.#maxBytes = maxEventBytes;
  }

  /** Calls `onFrame` for each frame that ends in `chunk`. Returns false as soon as that does. */
  push(chunk: Uint8Array, onFrame: (frame: Frame) => boolean): boolean {
    const bytes = this.#codec.hold(chunk);
    let start = 0;
    for (let end = this.#findEnd(bytes, 0); end > 0; end = this.#findEnd(bytes, end)) {
      const frame = this.#checked(this.#rest + bytes.slice(start, end));
      this.#rest = "";
      start = end;
      if (!onFrame(this.#read(frame, bytes[end - 1] !== "\n"))) return false;
    }
    this.#rest = this.#checked(this.#rest + bytes.slice(start));
    return true;
  }

  /** What followed the last whole frame: as a rule nothing, or an event that lacks its line ending. */
  rest(): Frame {
    return this.#read(this.#rest, true);
  }

  #read(bytes: string, flush: boolean): Frame {
    const text = this.#codec.textOf(bytes);
    // Most frames are one line of data, and going round the parser takes 7% off what each costs.
    const event = text.startsWith("data: {") ? this.#parse(text.slice("data: ".length)) : undefined;
    if (event) return { bytes, kind: "event", event };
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
    throw new BrokenReply("upstream_too_large", message);
  }
}
