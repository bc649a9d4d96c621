/** All that the rest of the package may ask of a wire format. Each has a folder beside this file. */

import type { HistoryEntry } from "../conversation/history.js";
import type { PromptFormat } from "../conversation/prompt.js";
import type { Channel } from "../core/stream-presets.js";
import type { Finding } from "../core/verdict.js";
import type { Edit } from "../json/edit.js";
import type { Json } from "../json/read.js";
import type { Framing } from "./framing.js";
import type { Continuation, Rescue, RescueStyle } from "./rescue.js";

export interface Protocol extends RequestFormat, EventFormat, ReplyFormat, HistoryFormat {
  name: string;
}

export interface ParsedRequest {
  /** The path and the query. */
  target: string;
  body: Readonly<Json>;
}

export interface RequestChange {
  target?: string;
  edits: Edit[];
}

/** A protocol's `request.ts`. */
export interface RequestFormat extends Omit<PromptFormat, keyof HistoryFormat> {
  /** Matches the end of a path, because hosted APIs put prefixes of their own before it. */
  route: RegExp;
  /** For a protocol that does not name it in the body's `model`. */
  modelOf?(request: ParsedRequest): string;
  /** For a protocol in which the request chooses among framings. */
  framingOf?(request: ParsedRequest): Framing;
  streams(request: ParsedRequest): boolean;
  /** What makes a request stream, unless the stream would not add up to the same reply. */
  asStream(request: ParsedRequest): RequestChange | undefined;
  /** The few facts of a request that a reader of its reply needs, and its stream does not show. */
  shapingOf?(body: Readonly<Json>): Json;
  /** What asks for the answer after a stop in reasoning, if the protocol has a form for the style. */
  continuation?(rescue: Rescue): Continuation | undefined;
  /** What has the model go on with `rescue.answer`, if this request can be made to. */
  carryOn?(rescue: Rescue, body: Readonly<Json>): Continuation | undefined;
  /** The styles whose partial message a server may answer with a new turn on this route. */
  notContinued?: readonly RescueStyle[];
}

/** A piece of generated text, whatever the protocol. */
export interface Delta {
  /** Names one choice, content block or tool call within a pass. A lane has one channel. */
  lane: string;
  channel: Channel;
  text: string;
}

/** Follows one pass's events as the server sends them. */
export interface DeltaReader {
  /** The text in an event. An event of an unknown shape has none. */
  read(event: unknown): Delta[];
  /**
   * True from the first event of a tool call until the one that completes it, in the protocols
   * whose clients would run what they have of it. Hold such events back, and a stop can drop them.
   */
  readonly callOpen: boolean;
  /** Whether a tool call has begun. One with no arguments gives no text. */
  readonly called: boolean;
}

/** How a server ended a reply: the model was done, or it had no tokens or context left. */
export type UpstreamEnding = "finished" | "token-limit";

/** A protocol's `events.ts`. */
export interface EventFormat {
  framing: Framing;
  /** Whether an event is enough to tell that it is of this protocol. */
  recognizes(event: Readonly<Json>): boolean;
  /** For a protocol with an event that only ever comes first. */
  opens?(event: Readonly<Json>): boolean;
  /** For a protocol whose replies hold alternatives: the one that a lane belongs to. */
  choiceOf?(lane: string): number;
  createReader(): DeltaReader;
  /**
   * How a choice (by default the first) ended, if this event or whole body says so and the reason is
   * no error. `shaping` is what `shapingOf` took from the request.
   */
  endingOf(sent: Readonly<Json>, choice?: number, shaping?: Json): UpstreamEnding | undefined;
  /** An error, valid both as an event and as a response's body. */
  error(code: string, message: string, status?: number): Json;
  /** The response that an event's error would have been without streaming. */
  errorOf(event: Readonly<Json>): UpstreamError | undefined;
  /** For a protocol whose plain reply, like its stream, may end without saying so. */
  endsUnannounced?: boolean;
  /** An event that says nothing, for a protocol whose clients do not take a comment as a sign of life. */
  ping?: Json;
}

export interface UpstreamError {
  status: number;
  body: Json;
  /** The server named no status, so its plain reply may have had another. */
  guessed: boolean;
}

/** How a reply that the server did not finish is to end. */
export interface Finish {
  finding: Finding;
  /** The lane that was stopped, which tells a choice from its siblings. */
  lane?: string;
  /** For a protocol that takes any word as a finish reason. The others say "cut off". */
  reason: string;
  /** Ends it as if the model had finished, whatever `reason` says. */
  ordinary?: boolean;
}

/**
 * A reply as its receiver knows it: `add` takes only the events that were handed on. The methods
 * that return events have added them already.
 */
export interface Reply {
  add(event: unknown): void;
  /** Whether the server has said how the reply ends. */
  readonly finished: boolean;
  /** The text, but not the tool calls or the finish, of events that were not handed on. */
  salvage(unsent: readonly unknown[]): Json[];
  /** Events that add to the visible text, in the choice that has `lane`. */
  say(text: string, lane?: string): Json[];
  /**
   * The last events, with the finding under `loopbrake`. If the receiver has part of a tool call,
   * they end in the protocol's error, since SDKs run a call whatever the finish reason says.
   */
  end(finish: Finish): Json[];
  /**
   * Readies the reply for a second pass, whose ending will have `finding` under `loopbrake`. With
   * `newTurn`, that pass answers messages which the client will never hold.
   */
  resume?(finding: Finding, newTurn: boolean): Seam;
  /** The body that the same request would have had without streaming. It has no cut tool call. */
  assemble(): Json;
}

/** Joins a second pass to the first, so that the receiver sees one reply. */
export interface Seam {
  /** The events that close what the first pass left open. */
  closing: Json[];
  /** An event of the second pass as the receiver is to get it, if at all. It is not added. */
  splice(event: Readonly<Json>): Json | undefined;
}

export interface ReplyOptions {
  /** False saves the memory when `assemble` is not needed. */
  keepText?: boolean;
  /** What the protocol's `shapingOf` took from the request. */
  shaping?: Readonly<Json>;
}

/** A protocol's `reply.ts`. */
export interface ReplyFormat {
  createReply(options?: ReplyOptions): Reply;
  /** The events that open a reply with `text`, for answering in the server's place. */
  opening(id: string, model: string, text: string): Json[];
}

/** A protocol's `history.ts`. */
export interface HistoryFormat {
  /** The request's field that lists its messages, if it has one. */
  messagesField?: string;
  /** What one message says. A call's `round` is left to `createHistoryReader`. */
  entries(message: unknown): HistoryEntry[];
  /**
   * Puts `feedback` at the end of a message's `nth` tool result, or of the message if that takes
   * no text or there is none. The path starts at the message. A message of its own would break Mistral's order of roles.
   */
  addFeedback?(message: Readonly<Json>, nth: number, feedback: string): Edit | undefined;
  /** Takes out of a message what a stop left in it that the upstream would refuse. */
  repair?(message: Readonly<Json>): Edit[];
  /** The messages in the body of a reply, of every choice. */
  messagesOfReply(body: Readonly<Json>): readonly unknown[];
}

/** The error code of a stop that came after part of a tool call was handed on. */
export const CUT_CALL = "loopbrake_cut_tool_call";

export function addDelta(deltas: Delta[], lane: string, channel: Channel, text: unknown): void {
  if (typeof text === "string" && text !== "") deltas.push({ lane, channel, text });
}
