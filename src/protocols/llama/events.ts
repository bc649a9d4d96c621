import { fields } from "../../json/read.js";
import { events as chat } from "../chat/events.js";
import { choiceOf, indexOf, laneOf } from "../choices.js";
import { endingFor } from "../finish-reason.js";
import { addDelta, type Delta, type EventFormat } from "../protocol.js";

function read(event: unknown): Delta[] {
  const deltas: Delta[] = [];
  addDelta(deltas, laneOf(indexOf(fields(event)), "text"), "text", fields(event).content);
  return deltas;
}

export const events: EventFormat = {
  framing: "bare-sse",
  recognizes: ({ content, stop }) => typeof content === "string" && typeof stop === "boolean",
  choiceOf,
  createReader: () => ({ read, callOpen: false, called: false }),
  endingOf: (sent, choice = 0) =>
    endingFor(sent.stop && indexOf(sent) === choice && (sent.stop_type ?? "eos")),
  error: chat.error,
  errorOf: chat.errorOf,
};
