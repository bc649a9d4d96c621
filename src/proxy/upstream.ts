import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { HttpsProxyAgent } from "https-proxy-agent";
import { type Body, lengthOf, paced } from "./body.js";
import { Failure } from "./failure.js";
import type { ProxySettings } from "./settings.js";

/** llama.cpp and uvicorn close an idle connection after 5 s; reusing one just then would fail. */
const IDLE_CONNECTION_MS = 4000;

/** How long a proxy has to open a tunnel, and how long an idle one is kept. */
const TUNNEL_MS = 30_000;

/** A stale connection fails within a round trip. One that lasts longer had reached a live server. */
const STALE_WITHIN_MS = 1000;
const STALE_CODES = ["ECONNRESET", "EPIPE"];

/** A body up to this size goes out with its headers, in one write. */
const ONE_WRITE_BYTES = 64 * 1024;

export interface UpstreamRequest {
  method: string | undefined;
  /** Only ever a path on the one origin; it is never resolved as a URL. */
  target: string | undefined;
  headers: string[];
  /** Bytes in hand say that the request is safe to send twice. A stream is sent as it arrives. */
  body: Body | Readable;
  /** Hears of each request that is made for the message, and may destroy it. */
  onRequest(request: ClientRequest): void;
}

/** The request failed before the server can have read it. */
class StaleConnection extends Error {}

function writeBody(request: ClientRequest, body: Body | Readable): void {
  if (body instanceof Readable) body.pipe(request);
  else if (lengthOf(body) <= ONE_WRITE_BYTES) request.end(Buffer.concat(body));
  else Readable.from(paced(body)).pipe(request);
}

function answerTo(request: ClientRequest): Promise<IncomingMessage> {
  const began = performance.now();
  let isUnanswered = () => true;
  request.once("socket", (socket) => {
    const { bytesRead } = socket;
    isUnanswered = () => socket.bytesRead === bytesRead;
  });
  const isStale = ({ code = "" }: NodeJS.ErrnoException) =>
    request.reusedSocket &&
    STALE_CODES.includes(code) &&
    isUnanswered() &&
    performance.now() - began < STALE_WITHIN_MS;
  return new Promise((resolve, reject) => {
    request
      .once("response", resolve)
      // The agent would hand on a refusal to tunnel as if it were the upstream's answer.
      .once("proxyConnect", ({ statusCode }: IncomingMessage) => {
        if (statusCode === 200) return;
        reject(new Failure("upstream_failed", `HTTPS_PROXY answered ${statusCode}`));
      })
      .on("error", (error) => reject(isStale(error) ? new StaleConnection() : error))
      .once("close", () => reject(new Failure("upstream_failed", "the upstream gave no answer")));
  });
}

/**
 * The connections to the one server that the proxy guards. undici reads a burst of events faster,
 * but its parser is WebAssembly, and without that the proxy must still pass traffic.
 */
export class Upstream {
  readonly #origin: URL;
  readonly #timeout: number;
  readonly #transport: typeof http | typeof https;
  readonly #reusing: http.Agent;
  readonly #fresh: http.Agent;
  readonly #onRetry: () => void;

  constructor({ upstream, tunnel, idleSeconds }: ProxySettings, onRetry: () => void) {
    this.#origin = upstream;
    this.#timeout = idleSeconds * 1000;
    this.#transport = upstream.protocol === "https:" ? https : http;
    const agent = (keepAlive: boolean) =>
      tunnel
        ? new HttpsProxyAgent(tunnel, { keepAlive, timeout: Math.min(TUNNEL_MS, this.#timeout) })
        : new this.#transport.Agent({ keepAlive, timeout: IDLE_CONNECTION_MS });
    this.#reusing = agent(true);
    this.#fresh = agent(false);
    this.#onRetry = onRetry;
  }

  /** Only a request that can be sent again risks a kept connection, which may have gone stale. */
  async send(message: UpstreamRequest): Promise<IncomingMessage> {
    if (message.body instanceof Readable) return this.#sendOn(this.#fresh, message);
    try {
      return await this.#sendOn(this.#reusing, message);
    } catch (error) {
      if (!(error instanceof StaleConnection)) throw error;
      this.#onRetry();
      return this.#sendOn(this.#fresh, message);
    }
  }

  close(): void {
    this.#reusing.destroy();
    this.#fresh.destroy();
  }

  #sendOn(agent: http.Agent, message: UpstreamRequest): Promise<IncomingMessage> {
    const { method, target: path, headers } = message;
    const options = { method, path, headers, agent, timeout: this.#timeout };
    const request = this.#transport.request(this.#origin, options);
    const answer = answerTo(request);
    message.onRequest(request);
    writeBody(request, message.body);
    return answer;
  }
}
