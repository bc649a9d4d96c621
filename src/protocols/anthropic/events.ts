import type { Channel } from "../../core/stream-presets.js";
import { fields, idOf, string } from "../../json/read.js";
import { endingFor } from "../finish-reason.js";
import { addDelta, type Delta, type DeltaReader, type EventFormat } from "../protocol.js";
import { errorResponse, statusOf } from "../upstream-error.js";
import { isCall } from "./history.js";

const TEXT_FIELDS: [field: string, channel: Channel][] = [
  ["text", "text"],
  ["thinking", "reasoning"],
  ["partial_json", "tool-input"],
];

class BlockReader implements DeltaReader {
  called = false;
  #calls = new Set<unknown>();

  get callOpen(): boolean {
    return this.#calls.size > 0;
  }

  read(event: unknown): Delta[] {
    const { type, index, delta, content_block: block } = fields(event);
    const deltas: Delta[] = [];
    if (type === "content_block_delta" || type === "content_block_start") {
      if (isCall(block)) this.#calls.add(index);
      this.called ||= this.callOpen;
      const piece = fields(delta ?? block);
      for (const [field, channel] of TEXT_FIELDS) {
        if (piece[field]) addDelta(deltas, `${idOf(index)}.${channel}`, channel, piece[field]);
      }
    } else if (type === "content_block_stop") this.#calls.delete(index);
    else if (type === "message_stop") this.#calls.clear();
    return deltas;
  }
}

const STATUSES = new Map<unknown, number>([
  ["invalid_request_error", 400],
  ["authentication_error", 401],
  ["billing_error", 402],
  ["permission_error", 403],
  ["not_found_error", 404],
  ["request_too_large", 413],
  ["rate_limit_error", 429],
  ["api_error", 500],
  ["timeout_error", 504],
  ["overloaded_error", 529],
]);

export const events: EventFormat = {
  framing: "named-sse",
  recognizes: ({ type }) => /^(message|content_block)_(start|delta|stop)$/.test(string(type)),
  opens: ({ type }) => type === "message_start",
  createReader: () => new BlockReader(),
  endingOf: (sent) => endingFor(fields(sent.delta ?? sent).stop_reason),
  error: (type, message) => ({ type: "error", error: { type, message } }),
  errorOf(event) {
    if (event.type !== "error" && !event.error) return undefined;
    const status = statusOf(event.error) ?? STATUSES.get(fields(event.error).type);
    return errorResponse(event, { status });
  },
  ping: { type: "ping" },
};
