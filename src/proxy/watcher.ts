import { createEventParser, type EventHandlers, type EventParser } from "../protocols/framing.js";
import type { DeltaReader, Protocol } from "../protocols/protocol.js";
import { type LaneStop, ReplyGuard } from "../protocols/reply-guard.js";
import { createStreamGuard } from "../stream/guard.js";
import { createEnvelopeParser } from "./envelope.js";
import type { Exchange } from "./exchange.js";
import { decodeFrame, FrameSplitter } from "./frames.js";
import type { Reporter } from "./reporter.js";

/** One event as it came. */
export interface Frame {
  /** As latin1. */
  bytes: string;
  /** `done` is OpenAI's `[DONE]`; `empty` is a comment or a blank line. */
  kind: "event" | "done" | "invalid" | "empty";
  event: unknown;
}

/** Reads one reply from the upstream's bytes, and runs its text past the stream guards. */
export class Watcher {
  /** The stop, and the event that met its rule. That event and those after it are not handed on. */
  stop: (LaneStop & { event: unknown }) | undefined;
  readonly #exchange: Exchange;
  readonly #reporter: Reporter;
  readonly #frames: FrameSplitter;
  readonly #parser: EventParser;
  readonly #reader: DeltaReader;
  readonly #guard: ReplyGuard;
  #guarding = true;
  /** What the parser has made of the frame that it was last fed. */
  #kind: Frame["kind"] = "empty";
  #event: unknown;

  constructor(exchange: Exchange, protocol: Protocol, reporter: Reporter) {
    const { options, dumpDir, maxBodyBytes, maxEventBytes } = exchange.settings;
    this.#exchange = exchange;
    this.#reporter = reporter;
    this.#frames = new FrameSplitter(protocol.framing, maxEventBytes);
    this.#reader = protocol.createReader();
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
        reporter.invalidEvent();
      },
    };
    this.#parser = createEventParser(protocol.framing, handlers, createEnvelopeParser());
    this.#guard = new ReplyGuard(
      (channel, lane) =>
        createStreamGuard({
          ...options,
          channel,
          onFinding: (finding) =>
            reporter.finding(exchange, finding, { lane, lanes: this.#guard.texts }),
        }),
      { keepChars: dumpDir === undefined || options.redact ? 0 : maxBodyBytes },
    );
  }

  /** Whether a stop could still cut a tool call that has begun. */
  get callAtRisk(): boolean {
    return (
      this.#guarding && this.#reader.callOpen && this.#exchange.settings.options.mode !== "observe"
    );
  }

  /** Calls `onFrame` for each frame that ends in `chunk`, up to a stop. */
  push(chunk: Buffer, onFrame: (frame: Frame) => void): void {
    this.#frames.push(chunk.toString("latin1"), (bytes) => {
      const frame = this.#read(bytes, !bytes.endsWith("\n"));
      if (!this.stop) onFrame(frame);
      return !this.stop;
    });
  }

  /** What followed the last whole frame: as a rule nothing, or an event that lacks its line ending. */
  rest(): Frame {
    return this.#read(this.#frames.rest, true);
  }

  close(): void {
    this.#guard.close();
  }

  #read(bytes: string, flush: boolean): Frame {
    this.#parser.feed(decodeFrame(bytes));
    if (flush) this.#parser.flush();
    const frame: Frame = { bytes, kind: this.#kind, event: this.#event };
    this.#kind = "empty";
    this.#event = undefined;
    if (frame.kind === "event" && this.#guarding) this.#judge(frame.event);
    return frame;
  }

  #judge(event: unknown): void {
    try {
      const stop = this.#guard.push(this.#reader.read(event));
      if (stop) this.stop = { ...stop, event };
    } catch (error) {
      // Fail open: a reply that cannot be guarded is still worth more than an error.
      this.#guarding = false;
      this.#reporter.unguarded(this.#exchange, error);
    }
  }
}
