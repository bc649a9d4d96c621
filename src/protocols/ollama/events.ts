import { inputText } from "../../conversation/history.js";
import { fields } from "../../json/read.js";
import { callsOf, readCall } from "../chat/history.js";
import { endingFor } from "../finish-reason.js";
import { addDelta, type Delta, type DeltaReader, type EventFormat } from "../protocol.js";
import { errorResponse } from "../upstream-error.js";

function createReader(): DeltaReader {
  let calls = 0;
  return {
    callOpen: false,
    get called() {
      return calls > 0;
    },
    read(event) {
      const line = fields(event);
      const message = fields(line.message);
      const deltas: Delta[] = [];
      addDelta(deltas, "reasoning", "reasoning", message.thinking ?? line.thinking);
      addDelta(deltas, "text", "text", message.content ?? line.response);
      for (const call of callsOf(message)) {
        addDelta(deltas, `tool.${calls++}`, "tool-input", inputText(readCall(call).args));
      }
      return deltas;
    },
  };
}

export const events: EventFormat = {
  framing: "ndjson",
  recognizes: (line) =>
    typeof line.done === "boolean" && Boolean(line.message || "response" in line),
  createReader,
  endingOf: ({ done, done_reason }) => endingFor(done && (done_reason || "stop")),
  error: (code, message) => ({ error: message, code }),
  errorOf: (line) => (line.error ? errorResponse(line, line, 500) : undefined),
  // Older versions do so when they meet their own limit on repeats.
  endsUnannounced: true,
};
