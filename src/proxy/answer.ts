import type { IncomingMessage } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { holdsEvents } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Transport, UpstreamAnswer } from "../reply/delivery.js";

/** The upstream's response to a request on a guarded route. */
export interface HttpAnswer extends UpstreamAnswer {
  message: IncomingMessage;
  request: RequestSummary;
  /** Whether the upstream was asked for a stream that the client did not ask for. */
  assembling: boolean;
  /** If it is, and there is no `source`, its encoding is unknown. */
  isStream: boolean;
  askAgain?: Transport["askAgain"];
}

/** For an upstream that compresses although it was asked not to. */
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** The message's bytes, unless their encoding is unknown. */
function decoded(message: IncomingMessage): AsyncIterable<Buffer> | undefined {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity") return message;
  const decoder = DECODERS.get(encoding)?.();
  // An error destroys the decoder, and so reaches whoever reads it.
  return decoder && pipeline(message, decoder, () => {});
}

export function answerOf(
  message: IncomingMessage,
  request: RequestSummary,
  assembling: boolean,
): HttpAnswer {
  const { statusCode: status = 0, headers } = message;
  const asked = request.streaming || assembling;
  const isStream =
    status === 200 && holdsEvents(request.framing, headers["content-type"] ?? "", asked);
  const source = isStream ? decoded(message) : undefined;
  return {
    message,
    request,
    assembling,
    isStream,
    status,
    source,
    cancel: () => message.destroy(),
  };
}
