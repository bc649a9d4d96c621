/** The events of a run, which wrap those of the model's protocol and repeat their text. */
import type { ModelResponse, RunStreamEvent } from "@openai/agents";
import { fields, items } from "../../json/read.js";
import { events as chat } from "../../protocols/chat/events.js";
import { addDelta, type Delta, type DeltaReader } from "../../protocols/protocol.js";
import { events as responses } from "../../protocols/responses/events.js";
import type { TextFormat } from "../../reply/event-guard.js";
import { formatAmong } from "../shared/inspect.js";

const formatOf = formatAmong(chat, responses);

/** The protocol's own event, if this wraps one. */
export function wireEventIn(event: unknown): unknown {
  const data = fields(fields(event).data);
  return data.type === "model" ? data.event : undefined;
}

/** The whole reply, if this is the event that ends one. */
export function outputIn(event: unknown): ModelResponse["output"] | undefined {
  const { type, response } = fields(fields(event).data);
  return type === "response_done" ? (response as ModelResponse).output : undefined;
}

const isRefusal = (wire: unknown): boolean =>
  fields(wire).type === "response.refusal.delta" ||
  Boolean(fields(fields(items(fields(wire).choices)[0]).delta).refusal);

/** The answer is read from the SDK's own events, which every model has and a reader shows. */
function createReader(): DeltaReader {
  let wireReader: DeltaReader | undefined;
  function read(event: RunStreamEvent): Delta[] {
    const { type, delta } = fields(fields(event).data);
    const wire = wireEventIn(event);
    wireReader ??= formatOf(wire)?.createReader();
    const deltas = (wireReader?.read(wire) ?? []).filter(
      ({ channel }) => channel !== "text" || isRefusal(wire),
    );
    if (type === "output_text_delta") addDelta(deltas, "text", "text", delta);
    return deltas;
  }
  return { read, callOpen: false, called: false };
}

export const RUN_EVENTS: TextFormat = {
  createReader,
  endingOf(event) {
    const wire = fields(wireEventIn(event));
    return formatOf(wire)?.endingOf(wire) ?? (outputIn(event) ? "finished" : undefined);
  },
};
