import type { Channel } from "../core/stream-presets.js";
import type { Finding } from "../core/verdict.js";
import type { HistoryEntry } from "./history.js";
import type { Json } from "./json.js";

export type ProtocolName = "chat" | "completions" | "responses" | "anthropic" | "ollama";

/** Server-sent events that close with `[DONE]`, ones named after their `type`, or JSON lines. */
export type Framing = "sse" | "named-sse" | "ndjson";

/** A piece of generated text, whatever the protocol. */
export interface Delta {
  /** Names one choice, content block or tool call within a reply. A lane has one channel. */
  lane: string;
  channel: Channel;
  text: string;
}

/** Follows one reply's events as the server sends them. */
export interface DeltaReader {
  /** The text in an event. An event of an unknown shape has none. */
  read(event: unknown): Delta[];
  /**
   * True from the first event of a tool call until the one that completes it, in the protocols
   * whose clients would run what they have of it. Hold such events back, and a stop can drop them.
   */
  readonly callOpen: boolean;
}

export interface Stop {
  finding: Finding;
  /** The lane that was stopped, which tells a choice from its siblings. */
  lane?: string;
  /** Replaces `"repetition"`, for a client that knows only the standard reasons. */
  finishReason?: string;
}

/** A reply as its receiver knows it: `add` takes only the events that were handed on. */
export interface Reply {
  add(event: unknown): void;
  /** Whether the server has said how the reply ends. */
  readonly finished: boolean;
  /**
   * Ends the reply, and returns the events that tell the receiver so, with the finding under
   * `loopbrake`. They begin with the text, but not the tool calls or the finish, of `unsent`: the
   * events held back and the one that met the rule. If the receiver has part of a tool call, they
   * end in the protocol's error, since SDKs run a call whatever the finish reason says.
   */
  stop(stop: Stop, unsent?: readonly unknown[]): Json[];
  /** The body that the same request would have had without streaming. It has no cut tool call. */
  assemble(): Json;
}

export interface ReplyOptions {
  /** False saves the memory when only `stop` is needed, and not `assemble`. */
  keepText?: boolean;
}

export interface Protocol {
  name: ProtocolName;
  framing: Framing;
  createReader(): DeltaReader;
  createReply(options?: ReplyOptions): Reply;
  /** The events that open a reply with `text`, for answering in the server's place. */
  opening(id: string, model: string, text: string): Json[];
  /** An error, valid both as an event and as a response's body. */
  error(code: string, message: string): Json;
  /** The request's field that lists its messages, if it has one. */
  messagesField?: string;
  /** What one message says. A call's `round` is left to `createHistoryReader`. */
  entries(message: unknown): HistoryEntry[];
}

/** The finish reason for a stop, as vLLM words it. A budget is no accusation of repeating. */
export function finishReason({ finding, finishReason = "repetition" }: Stop): string {
  return finding.rule.endsWith("-budget") ? "length" : finishReason;
}

/** The error code of a stop that came after part of a tool call was handed on. */
export const CUT_CALL = "loopbrake_cut_tool_call";

export function addDelta(deltas: Delta[], lane: string, channel: Channel, text: unknown): void {
  if (typeof text === "string" && text !== "") deltas.push({ lane, channel, text });
}
