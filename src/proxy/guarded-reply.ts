/** The way down: a streamed answer goes through a reply session. Any other passes. */
import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { Frame } from "../protocols/framing.js";
import type { Protocol } from "../protocols/protocol.js";
import { Assembly } from "../reply/assembly.js";
import type { Receiver } from "../reply/receiver.js";
import { Relay } from "../reply/relay.js";
import { ReplySession } from "../reply/session.js";
import { type Answer, decoded, isStream } from "./answer.js";
import { TURN_BYTES } from "./body.js";
import type { Exchange } from "./exchange.js";
import { asFailure, causeOf, Failure } from "./failure.js";
import { FrameReader } from "./frames.js";
import { Outbox } from "./outbox.js";
import type { Outcome, Reporter, RescueResult } from "./reporter.js";

type Source = AsyncIterable<Buffer>;

const REWRITTEN = { "content-length": undefined, "content-encoding": undefined };

/** Well within the time for which coding agents wait on a silent stream. */
const KEEP_ALIVE_SECONDS = 5;

/** Carries bytes between the sockets and one reply session. */
class Delivery {
  readonly #exchange: Exchange;
  readonly #protocol: Protocol;
  readonly #answer: Answer;
  readonly #reporter: Reporter;
  readonly #outbox = new Outbox();

  constructor(exchange: Exchange, protocol: Protocol, answer: Answer, reporter: Reporter) {
    this.#exchange = exchange;
    this.#protocol = protocol;
    this.#answer = answer;
    this.#reporter = reporter;
  }

  async assemble(source: Source): Promise<Outcome> {
    const exchange = this.#exchange;
    const { message, request } = this.#answer;
    const assembly = new Assembly(this.#protocol, request, exchange.settings.maxBodyBytes);
    const outcome = await this.#guard(source, assembly);
    const { status, body } = assembly.whole();
    const json = Buffer.from(body);
    const headers = { "content-type": "application/json", "content-length": String(json.length) };
    exchange.writeHead(message, { ...REWRITTEN, ...headers }, status);
    exchange.response.end(json);
    return outcome;
  }

  async relay(source: Source): Promise<Outcome> {
    const exchange = this.#exchange;
    const { response, settings } = exchange;
    const { message, request } = this.#answer;
    const { holdCallsSeconds, maxEventBytes } = settings;
    // A coding agent retries a reply that ends in a cut call's error, so it gets only whole calls.
    const holdsWhole = exchange.client !== undefined && holdCallsSeconds > 0;
    const hold = { seconds: holdsWhole ? Infinity : holdCallsSeconds, bytes: maxEventBytes };
    const relay = new Relay(this.#protocol, request.framing, this.#outbox, hold);
    const end = () => response.end(this.#outbox.take(), "latin1");
    exchange.writeHead(message, REWRITTEN);
    response.flushHeaders();
    exchange.endStream = (error) => {
      relay.fail(error);
      end();
    };
    const keepAlive = () => {
      relay.keepAlive();
      const bytes = this.#outbox.take();
      if (bytes !== "") response.write(bytes, "latin1");
    };
    const interval = Math.min(holdCallsSeconds, KEEP_ALIVE_SECONDS) * 1000;
    const timer = holdsWhole ? setInterval(keepAlive, interval) : undefined;
    const outcome = await this.#guard(source, relay).finally(() => clearInterval(timer));
    end();
    return outcome;
  }

  async #guard(source: Source, receiver: Receiver): Promise<Outcome> {
    const exchange = this.#exchange;
    const { options, settings } = exchange;
    const { request } = this.#answer;
    const keepsText = settings.dumpDir !== undefined && !options.redact;
    const prompt = (keepsText && request.prompt) || undefined;
    const session = new ReplySession(this.#protocol, receiver, {
      request,
      options,
      keepChars: keepsText ? settings.maxBodyBytes : 0,
      rescue: settings.rescue,
      ending: (finding) => exchange.ending(finding),
      onFinding: (finding, where) =>
        this.#reporter.finding(exchange, finding, { ...where, prompt }),
      onUnguarded: (error) => this.#reporter.unguarded(exchange, causeOf(error)),
    });
    try {
      await this.#readPass(this.#answer.message, source, session);
      const rescue = await this.#rescue(session);
      if (rescue) this.#reporter.rescue(exchange, rescue);
      const outcome = session.end();
      return session.rescued ? "rescued" : outcome;
    } finally {
      session.close();
      this.#reporter.replyEnded(exchange, keepsText ? session.texts : [], session.upstreamEnding);
    }
  }

  async #readPass(message: IncomingMessage, source: Source, session: ReplySession): Promise<void> {
    const frames = new FrameReader({
      framing: this.#answer.request.framing,
      exact: this.#answer.assembling || message !== this.#answer.message,
      maxBytes: this.#exchange.settings.maxEventBytes,
      onInvalid: () => this.#reporter.metrics.invalidEvents.inc(),
    });
    const onFrame = (frame: Frame) => session.push(frame);
    let spent = 0;
    try {
      for await (const chunk of source) {
        if (!frames.push(chunk, onFrame)) return;
        await this.#flush();
        spent += chunk.length;
        if (spent >= TURN_BYTES) spent = await setImmediate(0);
      }
      session.finish(frames.rest());
    } finally {
      // After a stop this closes the connection, and the server stops generating.
      message.destroy();
    }
  }

  /** Says how it went, if there was one. A rescue that fails leaves the session at its stop. */
  async #rescue(session: ReplySession): Promise<RescueResult | undefined> {
    const rescue = session.rescue();
    if (!rescue) return undefined;
    try {
      await this.#flush();
      const message = await this.#answer.askAgain?.(rescue);
      if (!message) return undefined;
      const source = isStream({ ...this.#answer, message }) && decoded(message);
      if (!source) {
        message.destroy();
        return { outcome: "refused", status: message.statusCode };
      }
      session.resume();
      await this.#readPass(message, source, session);
      return { outcome: session.rescued ? "answered" : "unanswered" };
    } catch (error) {
      if (this.#exchange.response.destroyed) throw error;
      return { outcome: session.rescued ? "answered" : "failed", code: asFailure(error).code };
    }
  }

  #flush(): Promise<void> | undefined {
    const bytes = this.#outbox.take();
    return bytes === "" ? undefined : this.#exchange.write(bytes);
  }
}

export async function deliver(
  exchange: Exchange,
  protocol: Protocol,
  answer: Answer,
  reporter: Reporter,
): Promise<Outcome> {
  if (isStream(answer)) {
    const { source } = answer;
    const delivery = new Delivery(exchange, protocol, answer, reporter);
    if (source) return answer.assembling ? delivery.assemble(source) : delivery.relay(source);
    const failure = new Failure("upstream_invalid", "the upstream's content-encoding is unknown");
    if (answer.assembling) throw failure;
    reporter.unguarded(exchange, causeOf(failure));
  }
  await exchange.pass(answer.message);
  return "passed";
}
