/** The way down: a streamed answer goes through a reply session. Any other passes. */
import { setImmediate } from "node:timers/promises";
import type { Protocol } from "../protocols/protocol.js";
import { Assembly } from "../reply/assembly.js";
import { deliver } from "../reply/delivery.js";
import type { Receiver } from "../reply/receiver.js";
import { KEEP_ALIVE_SECONDS, Relay } from "../reply/relay.js";
import { ReplySession } from "../reply/session.js";
import type { HttpAnswer } from "./answer.js";
import { TURN_BYTES } from "./body.js";
import { createCodec } from "./codec.js";
import type { Exchange } from "./exchange.js";
import { causeOf, Failure } from "./failure.js";
import { Outbox } from "./outbox.js";
import type { Reporter, RequestOutcome } from "./reporter.js";

const REWRITTEN = { "content-length": undefined, "content-encoding": undefined };

/** Carries bytes between the sockets and one reply session. */
class Delivery {
  readonly #exchange: Exchange;
  readonly #protocol: Protocol;
  readonly #answer: HttpAnswer;
  readonly #reporter: Reporter;
  readonly #outbox = new Outbox();
  /** Since other requests last had a turn. */
  #readBytes = 0;

  constructor(exchange: Exchange, protocol: Protocol, answer: HttpAnswer, reporter: Reporter) {
    this.#exchange = exchange;
    this.#protocol = protocol;
    this.#answer = answer;
    this.#reporter = reporter;
  }

  async assemble(): Promise<RequestOutcome> {
    const exchange = this.#exchange;
    const { message, request } = this.#answer;
    const assembly = new Assembly(this.#protocol, request, exchange.settings.maxBodyBytes);
    const outcome = await this.#guard(assembly);
    const { status, body } = assembly.whole();
    const json = Buffer.from(body);
    const headers = { "content-type": "application/json", "content-length": String(json.length) };
    exchange.writeHead(message, { ...REWRITTEN, ...headers }, status);
    exchange.response.end(json);
    return outcome;
  }

  async relay(): Promise<RequestOutcome> {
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
    const outcome = await this.#guard(relay).finally(() => clearInterval(timer));
    end();
    return outcome;
  }

  async #guard(receiver: Receiver): Promise<RequestOutcome> {
    const exchange = this.#exchange;
    const { options, settings } = exchange;
    const { request } = this.#answer;
    const keepsText = settings.dumpDir !== undefined && !options.redact;
    const prompt = (keepsText && request.prompt) || undefined;
    const session: ReplySession = new ReplySession(this.#protocol, receiver, {
      request,
      options,
      keepChars: keepsText ? settings.maxBodyBytes : 0,
      rescue: settings.rescue,
      ending: (finding) => exchange.ending(finding),
      onFinding: (finding, where) => {
        const cutOff = session.upstreamEnding === "token-limit" && finding.action === "warn";
        this.#reporter.finding(exchange, finding, { ...where, prompt, cutOff });
      },
      onUnguarded: (error) => this.#reporter.unguarded(exchange, causeOf(error)),
    });
    try {
      const { outcome, rescue } = await deliver(session, this.#answer, {
        framing: request.framing,
        createCodec,
        maxEventBytes: settings.maxEventBytes,
        onInvalid: () => this.#reporter.metrics.invalidEvents.inc(),
        assembling: this.#answer.assembling,
        hasLeft: () => exchange.response.destroyed,
        flush: (readBytes) => this.#flush(readBytes),
        askAgain: this.#answer.askAgain,
      });
      if (rescue) this.#reporter.rescue(exchange, rescue);
      return outcome;
    } finally {
      this.#reporter.replyEnded(exchange, keepsText ? session.texts : [], session.upstreamEnding);
    }
  }

  #flush(readBytes: number): Promise<void> | undefined {
    const bytes = this.#outbox.take();
    const writing = bytes === "" ? undefined : this.#exchange.write(bytes);
    this.#readBytes += readBytes;
    if (this.#readBytes < TURN_BYTES) return writing;
    this.#readBytes = 0;
    return writing?.then(() => setImmediate()) ?? setImmediate();
  }
}

export async function answerClient(
  exchange: Exchange,
  protocol: Protocol,
  answer: HttpAnswer,
  reporter: Reporter,
): Promise<RequestOutcome> {
  if (answer.isStream) {
    const delivery = new Delivery(exchange, protocol, answer, reporter);
    if (answer.source) return answer.assembling ? delivery.assemble() : delivery.relay();
    const failure = new Failure("upstream_invalid", "the upstream's content-encoding is unknown");
    if (answer.assembling) throw failure;
    reporter.unguarded(exchange, causeOf(failure));
  }
  await exchange.pass(answer.message);
  return "passed";
}
