/** The way down: a streamed answer is watched, and relayed or assembled. Any other passes. */
import type { IncomingMessage } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Protocol } from "../protocols/protocol.js";
import { assemble } from "./assemble.js";
import type { Exchange } from "./exchange.js";
import { Failure } from "./failure.js";
import type { Answer } from "./guarded-request.js";
import { relay, type Source } from "./relay.js";
import type { Outcome, Reporter } from "./reporter.js";
import { Watcher } from "./watcher.js";

/** For an upstream that compresses although it was asked not to. */
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const REWRITTEN = { "content-length": undefined, "content-encoding": undefined };

/** Some servers give a stream no type, or plain text; an HTML page or one JSON value is not one. */
function isStream({ message, streaming }: Answer): boolean {
  const type = message.headers["content-type"] ?? "";
  if (message.statusCode !== 200) return false;
  return /event-stream|ndjson/i.test(type) || (streaming && !/json|html/i.test(type));
}

function decoded(message: IncomingMessage): Source | undefined {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity") return message;
  const decoder = DECODERS.get(encoding)?.();
  // An error destroys the decoder, and so reaches whoever reads it.
  return decoder && pipeline(message, decoder, () => {});
}

export async function deliver(
  exchange: Exchange,
  protocol: Protocol,
  answer: Answer,
  reporter: Reporter,
): Promise<Outcome> {
  const { message, assembling } = answer;
  const source = isStream(answer) ? decoded(message) : undefined;
  if (!source) {
    if (isStream(answer)) {
      const failure = new Failure("upstream_invalid", "the upstream's content-encoding is unknown");
      if (assembling) throw failure;
      reporter.unguarded(exchange, failure);
    }
    await exchange.pass(message);
    return "passed";
  }

  const watcher = new Watcher(exchange, protocol, reporter);
  try {
    if (assembling) {
      const { status, body } = await assemble(exchange, protocol, source, watcher);
      const json = Buffer.from(JSON.stringify(body));
      const headers = { "content-type": "application/json", "content-length": String(json.length) };
      exchange.writeHead(message, { ...REWRITTEN, ...headers }, status);
      exchange.response.end(json);
    } else {
      exchange.writeHead(message, REWRITTEN);
      exchange.response.flushHeaders();
      exchange.sendingEvents = true;
      await relay(exchange, protocol, source, watcher);
    }
    return watcher.stop ? "stopped" : "guarded";
  } finally {
    watcher.close();
    // After a stop this closes the connection, and the server stops generating.
    message.destroy();
  }
}
