/** The way down: a streamed answer goes through a reply session. Any other passes. */
import type { IncomingMessage } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { type Frame, holdsEvents } from "../protocols/framing.js";
import type { Protocol } from "../protocols/protocol.js";
import { Assembly } from "../reply/assembly.js";
import type { Receiver } from "../reply/receiver.js";
import { Relay, type Sink } from "../reply/relay.js";
import { ReplySession } from "../reply/session.js";
import type { Exchange } from "./exchange.js";
import { Failure } from "./failure.js";
import { FrameReader } from "./frames.js";
import type { Answer } from "./guarded-request.js";
import type { Outcome } from "./reporter.js";
import type { Services } from "./services.js";

/** For an upstream that compresses although it was asked not to. */
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const REWRITTEN = { "content-length": undefined, "content-encoding": undefined };

function isStream({ message, request, assembling }: Answer): boolean {
  const type = message.headers["content-type"] ?? "";
  const asked = request.streaming || assembling;
  return message.statusCode === 200 && holdsEvents(request.framing, type, asked);
}

function decoded(message: IncomingMessage): AsyncIterable<Buffer> | undefined {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity") return message;
  const decoder = DECODERS.get(encoding)?.();
  // An error destroys the decoder, and so reaches whoever reads it.
  return decoder && pipeline(message, decoder, () => {});
}

/** All the frames of one read go out in one write, which costs far less than one write each. */
class Batch implements Sink {
  #bytes = "";

  forward(bytes: string): void {
    this.#bytes += bytes;
  }

  write(text: string): void {
    this.#bytes += Buffer.from(text).toString("latin1");
  }

  take(): string {
    const bytes = this.#bytes;
    this.#bytes = "";
    return bytes;
  }
}

export async function deliver(
  exchange: Exchange,
  protocol: Protocol,
  answer: Answer,
  { reporter }: Services,
): Promise<Outcome> {
  const { response, settings, options } = exchange;
  const { message, request, assembling } = answer;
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

  const batch = new Batch();

  async function read(chunks: AsyncIterable<Buffer>, session: ReplySession): Promise<void> {
    const frames = new FrameReader({
      framing: request.framing,
      exact: assembling,
      maxBytes: settings.maxEventBytes,
      onInvalid: () => reporter.invalidEvent(),
    });
    const onFrame = (frame: Frame) => session.push(frame);
    for await (const chunk of chunks) {
      if (!frames.push(chunk, onFrame)) return;
      const bytes = batch.take();
      if (bytes !== "") await exchange.write(bytes);
    }
    session.finish(frames.rest());
  }

  async function guard(chunks: AsyncIterable<Buffer>, receiver: Receiver): Promise<Outcome> {
    const { dumpDir, maxBodyBytes } = settings;
    const session = new ReplySession(protocol, receiver, {
      request,
      options,
      keepChars: dumpDir === undefined || options.redact ? 0 : maxBodyBytes,
      ending: (finding) => exchange.ending(finding),
      onFinding: (finding, where) => reporter.finding(exchange, finding, where),
      onUnguarded: (error) => reporter.unguarded(exchange, error),
    });
    try {
      await read(chunks, session);
      return session.end();
    } finally {
      session.close();
      // After a stop this closes the connection, and the server stops generating.
      message.destroy();
    }
  }

  if (assembling) {
    const assembly = new Assembly(protocol, request, settings.maxBodyBytes);
    const outcome = await guard(source, assembly);
    const { status, body } = assembly.whole();
    const json = Buffer.from(body);
    const headers = { "content-type": "application/json", "content-length": String(json.length) };
    exchange.writeHead(message, { ...REWRITTEN, ...headers }, status);
    response.end(json);
    return outcome;
  }

  const hold = { seconds: settings.holdCallsSeconds, bytes: settings.maxEventBytes };
  const relay = new Relay(protocol, request.framing, batch, hold);
  exchange.writeHead(message, REWRITTEN);
  response.flushHeaders();
  exchange.endStream = (error) => {
    relay.fail(error);
    response.end(batch.take(), "latin1");
  };
  const outcome = await guard(source, relay);
  response.end(batch.take(), "latin1");
  return outcome;
}
