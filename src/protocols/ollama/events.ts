import { inputText } from "../../conversation/history.js";
import { fields } from "../../json/read.js";
import { callsOf, readCall } from "../chat/history.js";
import { addDelta, type Delta, type DeltaReader, type EventFormat } from "../protocol.js";
import { statusOf } from "../upstream-error.js";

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
  error: (code, message) => ({ error: message, code }),
  errorOf: (line) => (line.error ? { status: statusOf(line, 500), body: line } : undefined),
};
