import type { IncomingMessage } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { holdsEvents } from "../protocols/framing.js";
import type { RequestSummary } from "../protocols/model-request.js";
import type { Rescue } from "../protocols/rescue.js";

/** The upstream's response to a request on a guarded route. */
export interface Answer {
  message: IncomingMessage;
  /** Its bytes, if it is a stream in a known encoding. */
  source: AsyncIterable<Buffer> | undefined;
  request: RequestSummary;
  /** Whether the upstream was asked for a stream that the client did not ask for. */
  assembling: boolean;
  /** With `--rescue`: sends the second request, if the first can be made into one. */
  askAgain?(rescue: Rescue): Promise<IncomingMessage | undefined>;
}

/** For an upstream that compresses although it was asked not to. */
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

export function isStream({ message, request, assembling }: Omit<Answer, "source">): boolean {
  const type = message.headers["content-type"] ?? "";
  const asked = request.streaming || assembling;
  return message.statusCode === 200 && holdsEvents(request.framing, type, asked);
}

/** The message's bytes, unless their encoding is unknown. */
export function decoded(message: IncomingMessage): AsyncIterable<Buffer> | undefined {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity") return message;
  const decoder = DECODERS.get(encoding)?.();
  // An error destroys the decoder, and so reaches whoever reads it.
  return decoder && pipeline(message, decoder, () => {});
}
