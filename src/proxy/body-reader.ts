import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import { type Body, TURN_BYTES } from "./body.js";
import type { BodyBudget, Share } from "./body-budget.js";
import { Failure } from "./failure.js";
import type { ProxySettings } from "./settings.js";

/** Reads one request's body within its own limit, and within the budget of all. */
export class BodyReader {
  readonly #request: IncomingMessage;
  readonly #settings: ProxySettings;
  readonly #budget: BodyBudget;
  readonly #share: Share;
  readonly #aborting: AbortController;

  /** Once `aborting` is aborted, `read` throws its reason rather than wait for room. */
  constructor(
    request: IncomingMessage,
    settings: ProxySettings,
    budget: BodyBudget,
    aborting: AbortController,
  ) {
    this.#request = request;
    this.#settings = settings;
    this.#budget = budget;
    this.#aborting = aborting;
    this.#share = { declared: Number(request.headers["content-length"] ?? 0), bytes: 0 };
  }

  /** The body counts against the budget until `release`. */
  async read(): Promise<Body> {
    const share = this.#share;
    const chunks: Buffer[] = [];
    let spent = 0;
    this.#checkSize(share.declared);
    for await (const chunk of this.#request.iterator({ destroyOnReturn: false })) {
      this.#checkSize(share.bytes + chunk.length);
      if (!this.#budget.take(share, chunk.length)) await this.#queue(chunk.length);
      chunks.push(chunk);
      spent += chunk.length;
      if (spent >= TURN_BYTES) spent = await setImmediate(0);
    }
    return chunks;
  }

  release(): void {
    this.#budget.release(this.#share);
  }

  #checkSize(bytes: number): void {
    const { maxBodyBytes } = this.#settings;
    if (bytes <= maxBodyBytes) return;
    throw new Failure("body_too_large", `the request is over ${maxBodyBytes} bytes (--max-body)`);
  }

  /** The socket is not read meanwhile, which holds the client back. */
  async #queue(bytes: number): Promise<void> {
    const { maxTotalBodyBytes, queueSeconds, idleSeconds } = this.#settings;
    const { signal } = this.#aborting;
    const message = `other requests hold the ${maxTotalBodyBytes} bytes for bodies (--max-total-body)`;
    const refuse = () => this.#aborting.abort(new Failure("overloaded", message));
    const deadline = setTimeout(refuse, Math.min(queueSeconds, idleSeconds) * 1000);
    try {
      await this.#budget.queue(this.#share, bytes, signal);
    } catch {
      throw signal.reason;
    } finally {
      clearTimeout(deadline);
    }
  }
}
