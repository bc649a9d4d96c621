import { markFeedback } from "../conversation/feedback.js";
import { createHistoryReader, type HistoryEntry, readHistory } from "../conversation/history.js";
import {
  messagesOf,
  openReasoningIn,
  promptOf,
  startsInReasoning,
} from "../conversation/prompt.js";
import { isRecord } from "../core/checks.js";
import { type Edit, editJson } from "../json/edit.js";
import { fields, type Json, parseJson, string } from "../json/read.js";
import type { Framing } from "./framing.js";
import type { Protocol } from "./protocol.js";
import type { Rescue } from "./rescue.js";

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
  prompt: string;
  /** Whether the reply will begin inside a `<think>` that the prompt opened. */
  inReasoning: boolean;
  shaping?: Json;
}

/** What to tell the model about the tool result or the note at this index of the history. */
export interface PlacedAdvice {
  at: number;
  text: string;
}

export interface RequestRewrite {
  /** Asks for a stream. */
  stream?: boolean;
  advice?: readonly PlacedAdvice[];
  /** Makes it the second request of a rescue. Give it alone, to the request as it was first sent. */
  rescue?: Rescue;
}

const MAX_MODEL_CHARS = 200;

/** A request for a model to generate. One whose body is no JSON object has no history or rewrite. */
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
      prompt: promptOf(protocol, request.body),
      inReasoning: startsInReasoning(protocol, request.body),
      shaping: protocol.shapingOf?.(request.body),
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
  rewrite({ stream, advice = [], rescue }: RequestRewrite): RequestText | undefined {
    const streamed = stream ? this.#asStream() : undefined;
    const edits = rescue
      ? this.#rescueEdits(rescue)
      : [...(streamed?.edits ?? []), ...this.#repairs(), ...this.#feedbackEdits(advice)];
    if (!this.#body || (!streamed && edits.length === 0)) return undefined;
    const { target, body } = this.#text;
    try {
      return { target: streamed?.target ?? target, body: editJson(body, this.#body, edits) };
    } catch (error) {
      // The search recurses. The upstream is the judge of a body that is nested too deeply for it.
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  get #messages(): readonly unknown[] {
    return messagesOf(this.#protocol, this.#body ?? {});
  }

  #asStream() {
    return this.#body && this.#protocol.asStream({ target: this.#text.target, body: this.#body });
  }

  #inMessage(index: number, edit: Edit): Edit {
    return { ...edit, path: [this.#protocol.messagesField ?? "", index, ...edit.path] };
  }

  #repairs(): Edit[] {
    const { repair } = this.#protocol;
    if (!repair) return [];
    return this.#messages.flatMap((message, index) =>
      repair(fields(message)).map((edit) => this.#inMessage(index, edit)),
    );
  }

  #rescueEdits(rescue: Rescue): Edit[] {
    const { continuation, carryOn, messagesField = "" } = this.#protocol;
    const given = this.#body?.[messagesField];
    const last = [messagesField, this.#messages.length - 1];
    // A message that the model was continuing is replaced: servers refuse two of its own in a row.
    const begun = openReasoningIn(this.#protocol, this.#messages.at(-1));
    const reasoning = begun ? `${begun} ${rescue.reasoning}` : rescue.reasoning;
    const added =
      rescue.answer === undefined
        ? continuation?.({ ...rescue, reasoning })
        : carryOn?.(rescue, this.#body ?? {});
    if (!added) return [];
    const flags = Object.entries(added.fields ?? {}).map(([name, set]) => ({ path: [name], set }));
    // A string in the list's place is short for one message from the user.
    if (typeof given === "string") {
      const set = [{ role: "user", content: given }, ...added.messages];
      return [{ path: [messagesField], set }, ...flags];
    }
    if (this.#messages.length === 0) return [];
    if (begun === undefined) return [{ path: last, follow: added.messages }, ...flags];
    const [set, ...follow] = added.messages;
    return [{ path: last, set }, ...(follow.length > 0 ? [{ path: last, follow }] : []), ...flags];
  }

  #feedbackEdits(advice: readonly PlacedAdvice[]): Edit[] {
    if (advice.length === 0) return [];
    const { addFeedback } = this.#protocol;
    const read = createHistoryReader(this.#protocol);
    const texts = new Map(advice.map(({ at, text }) => [at, text]));
    let at = 0;
    return this.#messages.flatMap((message, index) => {
      const places = read(message)
        .map(({ kind }) => ({ kind, text: texts.get(at++) }))
        .filter(({ kind }) => kind === "result" || kind === "note");
      return places.flatMap(({ text }, nth) => {
        const edit = text && addFeedback?.(fields(message), nth, markFeedback(text));
        return edit ? this.#inMessage(index, edit) : [];
      });
    });
  }
}
