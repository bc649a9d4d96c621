import type { Json } from "../json/read.js";
import type { TextEdit } from "../json/retext.js";
import type { Frame } from "../protocols/framing.js";
import type { Reply } from "../protocols/protocol.js";

/** The client's side of a reply: a `Relay` if it asked for a stream, or else an `Assembly`. */
export interface Receiver {
  /** What the client has been given so far. */
  readonly reply: Reply;
  /** Whether it has all that it needs, so that reading on is of no use. */
  readonly settled: boolean;
  /** `atRisk` says that the frame is part of a tool call which a stop could still cut. */
  take(frame: Frame, atRisk: boolean): void;
  /** A frame has come, and is being held back because its text may be a loop. */
  wait?(): void;
  /** For a receiver that has sent the client nothing yet: changes the text that it has taken. */
  takeBack?(edit: TextEdit): void;
  /** Gives up the events that it took and has not handed on. */
  withdraw(): unknown[];
  /** The upstream's stream is over, and `rest` is what followed its last event. */
  finish(rest?: Frame): void;
  /** Hands on events that `reply` has made. */
  send(events: readonly Json[]): void;
  /** Ends a reply that the upstream's own stream did not. */
  close(): void;
}

/** The upstream's events do not make a reply. */
export class BrokenReply extends Error {
  readonly code: "upstream_failed" | "upstream_invalid" | "upstream_too_large";

  constructor(code: BrokenReply["code"], message: string) {
    super(message);
    this.code = code;
  }
}
