import { isRecord } from "../core/checks.js";
import { type Edit, editJson } from "./edit-json.js";
import { markFeedback } from "./feedback.js";
import type { Framing } from "./framing.js";
import { type HistoryEntry, readHistory } from "./history.js";
import { items, type Json, parseJson, string } from "./json.js";
import type { Protocol } from "./protocol.js";

/** A request as it goes over the wire. */
export interface RequestText {
  /** The path and the query. */
  target: string;
  body: string;
}

/** What a reply needs to know of its request. It is plain data, and small whatever the request. */
export interface RequestSummary {
  model: string | undefined;
  /** Whether the client asked for a stream. */
  streaming: boolean;
  /** Of the stream that the client asked for. */
  framing: Framing;
}

export interface Rewrite {
  /** Asks for a stream. */
  stream?: boolean;
  /** What to tell the model about the tool results that end the history. */
  feedback?: string;
}

const MAX_MODEL_CHARS = 200;

/** A request that a model generate. One whose body is no JSON object has no history or rewrite. */
export class ModelRequest {
  readonly summary: RequestSummary;
  readonly #protocol: Protocol;
  readonly #text: RequestText;
  readonly #body: Readonly<Json> | undefined;

  constructor(protocol: Protocol, text: RequestText) {
    const body = parseJson(text.body);
    this.#protocol = protocol;
    this.#text = text;
    this.#body = isRecord(body) ? body : undefined;
    const request = { target: text.target, body: this.#body ?? {} };
    const model = protocol.modelOf?.(request) ?? string(request.body.model);
    this.summary = {
      model: model.slice(0, MAX_MODEL_CHARS) || undefined,
      streaming: protocol.streams(request),
      framing: protocol.framingOf?.(request) ?? protocol.framing,
    };
  }

  /** Whether it asks for no stream, and a stream would add up to the reply that it asks for. */
  get canAssemble(): boolean {
    return !this.summary.streaming && this.#asStream() !== undefined;
  }

  history(): HistoryEntry[] {
    return readHistory(this.#protocol, this.#messages);
  }

  /** The request with these changes and no other, or `undefined` if they come to nothing. */
  rewrite({ stream, feedback }: Rewrite): RequestText | undefined {
    const streamed = stream ? this.#asStream() : undefined;
    const edits = [...(streamed?.edits ?? []), ...this.#feedbackEdits(feedback)];
    if (!this.#body || (!streamed && edits.length === 0)) return undefined;
    const { target, body } = this.#text;
    return { target: streamed?.target ?? target, body: editJson(body, this.#body, edits) };
  }

  get #messages(): readonly unknown[] {
    const field = this.#protocol.messagesField;
    return field === undefined ? [] : items(this.#body?.[field]);
  }

  #asStream() {
    return this.#body && this.#protocol.asStream({ target: this.#text.target, body: this.#body });
  }

  #feedbackEdits(feedback: string | undefined): Edit[] {
    if (feedback === undefined) return [];
    const path = [this.#protocol.messagesField ?? "", this.#messages.length - 1];
    return [{ path, follow: [{ role: "user", content: markFeedback(feedback) }] }];
  }
}
