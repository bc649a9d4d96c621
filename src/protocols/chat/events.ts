/** The text in the chunks of OpenAI chat completions and completions, by choice and tool call. */

import { fields, items, type Json, parseJson, string } from "../../json/read.js";
import { choiceAt, choiceOf, indexOf, laneOf } from "../choices.js";
import { endingFor } from "../finish-reason.js";
import {
  addDelta,
  type Delta,
  type DeltaReader,
  type EventFormat,
  type UpstreamError,
} from "../protocol.js";
import { errorField, errorResponse } from "../upstream-error.js";
import { callsOf, contentEntries, readCall, reasoningOf } from "./history.js";

/**
 * Numbers one choice's tool calls. Some providers omit `index` or always send 0, and Gemini's may
 * have no id either: then a call that came whole is followed by another.
 */
export class CallNumbers {
  #byIndex = new Map<unknown, { id: unknown; number: number; cameWhole: boolean }>();
  #count = 0;

  of(call: unknown): number {
    const { index, id } = fields(call);
    const known = this.#byIndex.get(index);
    const { name, args } = readCall(call);
    const isNext = name && (id ? id !== known?.id : known?.cameWhole && args);
    if (known && !isNext) return known.number;
    const cameWhole = string(args).endsWith("}") && parseJson(string(args)) !== undefined;
    this.#byIndex.set(index, { id, number: this.#count, cameWhole });
    return this.#count++;
  }
}

export class ChoiceReader implements DeltaReader {
  called = false;
  /** The choices that have begun a tool call and not finished. */
  #calling = new Map<number, CallNumbers>();

  get callOpen(): boolean {
    return this.#calling.size > 0;
  }

  read(event: unknown): Delta[] {
    const deltas: Delta[] = [];
    for (const item of items(fields(event).choices)) {
      const choice = fields(item);
      const index = indexOf(choice);
      const delta = fields(choice.delta);
      const reasoning = reasoningOf(delta);
      if (reasoning) addDelta(deltas, laneOf(index, "reasoning"), "reasoning", reasoning);
      const text = delta.content || delta.refusal || choice.text;
      if (typeof text === "string") addDelta(deltas, laneOf(index, "text"), "text", text);
      else if (text) {
        for (const part of contentEntries(text)) {
          if (part.kind !== "text") continue;
          addDelta(deltas, `${index}.${part.channel}`, part.channel, part.text);
        }
      }
      for (const call of callsOf(delta)) {
        const numbers = this.#calling.get(index) ?? new CallNumbers();
        this.#calling.set(index, numbers);
        this.called = true;
        addDelta(deltas, `${index}.tool.${numbers.of(call)}`, "tool-input", readCall(call).args);
      }
      if (choice.finish_reason) this.#calling.delete(index);
    }
    return deltas;
  }
}

/** Groq and OpenRouter put an error in an ordinary chunk, and older vLLM makes it the whole event. */
function errorOf(event: Readonly<Json>): UpstreamError | undefined {
  if (event.object === "error") return errorResponse(event, event);
  const [choice] = items(event.choices);
  const error = event.error || fields(event.x_groq).error || fields(choice).error;
  const isBare = typeof error === "string" && !event.error;
  return errorField({ error: isBare ? { message: error } : error });
}

export const events: EventFormat = {
  framing: "sse",
  recognizes: ({ choices }) => Boolean(fields(items(choices)[0]).delta),
  choiceOf,
  createReader: () => new ChoiceReader(),
  endingOf: ({ choices }, choice) => endingFor(choiceAt(choices, choice).finish_reason),
  error: (code, message) => ({ error: { message, type: code, param: null, code } }),
  errorOf,
};
