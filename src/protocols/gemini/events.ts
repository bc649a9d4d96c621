import { fields, items } from "../../json/read.js";
import { choiceAt, choiceOf, indexOf, laneOf } from "../choices.js";
import { endingFor } from "../finish-reason.js";
import { addDelta, type Delta, type DeltaReader, type EventFormat } from "../protocol.js";
import { errorField } from "../upstream-error.js";
import { partsIn } from "./history.js";

/** A call comes whole, unless Vertex is asked to stream its arguments. */
class CandidateReader implements DeltaReader {
  callOpen = false;
  called = false;
  #calls = 0;

  read(event: unknown): Delta[] {
    const deltas: Delta[] = [];
    for (const candidate of items(fields(event).candidates).map(fields)) {
      const index = indexOf(candidate);
      for (const { text, thought, functionCall, executableCode } of partsIn(candidate.content)) {
        const channel = thought ? "reasoning" : "text";
        addDelta(deltas, laneOf(index, channel), channel, text);
        if (!functionCall && !executableCode) continue;
        this.called = true;
        const { args, partialArgs, willContinue } = fields(functionCall);
        const pieces = items(partialArgs).map((piece) => fields(piece).stringValue);
        for (const input of [JSON.stringify(args), ...pieces, fields(executableCode).code]) {
          addDelta(deltas, `${index}.tool.${this.#calls}`, "tool-input", input);
        }
        this.callOpen = willContinue === true;
        if (!this.callOpen) this.#calls++;
      }
      if (candidate.finishReason) this.callOpen = false;
    }
    return deltas;
  }
}

export const events: EventFormat = {
  framing: "bare-sse",
  recognizes: ({ candidates }) => {
    const { content, finishReason } = fields(items(candidates)[0]);
    return Array.isArray(fields(content).parts) || typeof finishReason === "string";
  },
  choiceOf,
  createReader: () => new CandidateReader(),
  endingOf: ({ candidates }, choice) => endingFor(choiceAt(candidates, choice).finishReason),
  error: (reason, message, code = 502) => ({
    error: { code, message, status: code < 500 ? "INVALID_ARGUMENT" : "UNAVAILABLE", reason },
  }),
  errorOf: errorField,
};
