import { randomUUID } from "node:crypto";
import http, { type ClientRequest, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { COMMONEST_PROTOCOL, protocolOfPath } from "../protocols/index.js";
import type { Json } from "../protocols/json.js";
import type { Protocol } from "../protocols/protocol.js";
import { asFailure, Failure } from "./failure.js";
import { forwardHeaders, type HeaderChanges, keepRedirectHere } from "./headers.js";
import type { ProxySettings } from "./settings.js";

/** llama.cpp and uvicorn close an idle connection after 5 s; reusing one just then would fail. */
const IDLE_CONNECTION_MS = 4000;

/** How long a refused body is discarded: closing at once would reset it before the answer is read. */
const LINGER_MS = 5000;

const transport = (upstream: URL) => (upstream.protocol === "https:" ? https : http);

export const createConnectionPool = (upstream: URL): http.Agent =>
  new (transport(upstream).Agent)({ keepAlive: true, timeout: IDLE_CONNECTION_MS });

/** One client request, and the upstream request made for it. Whichever fails ends the other. */
export class Exchange {
  readonly id = randomUUID();
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly settings: ProxySettings;
  /** Without the query, which may hold a key. */
  readonly path: string;
  readonly protocol: Protocol | undefined;
  model: string | undefined;
  /** Set while the client has whole events, so that an error can follow as one more. */
  endStream: ((error: Json) => void) | undefined;
  readonly #pool: http.Agent;
  #outgoing: ClientRequest | undefined;
  #aborted: Failure | undefined;

  constructor(
    request: IncomingMessage,
    response: ServerResponse,
    settings: ProxySettings,
    pool: http.Agent,
  ) {
    this.request = request;
    this.response = response;
    this.settings = settings;
    this.#pool = pool;
    this.path = request.url?.split(/[?#]/, 1)[0] ?? "";
    this.protocol = request.method === "POST" ? protocolOfPath(this.path) : undefined;
    const onLeave = () => {
      if (!response.writableFinished) this.abort(new Failure("client_left", "the client left"));
    };
    request.once("error", onLeave);
    response.once("close", onLeave);
  }

  /** Closes the upstream connection, which is what makes a server stop generating. */
  abort(failure: Failure): void {
    this.#aborted ??= failure;
    this.#outgoing?.destroy(failure);
    // Nothing more can be said to a client that is not reading.
    if (this.response.writableNeedDrain) this.response.destroy();
  }

  async readBody(): Promise<Buffer> {
    const { maxBodyBytes } = this.settings;
    const check = (bytes: number) => {
      if (bytes <= maxBodyBytes) return;
      throw new Failure("body_too_large", `the request is over ${maxBodyBytes} bytes (--max-body)`);
    };
    check(Number(this.request.headers["content-length"] ?? 0));
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of this.request.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      check(bytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  /** Sends the request upstream, with `body` or else with its own as that arrives. */
  send(
    body?: Buffer,
    changes?: HeaderChanges,
    target = this.request.url,
  ): Promise<IncomingMessage> {
    if (this.#aborted) throw this.#aborted;
    const { request } = this;
    const { upstream, idleSeconds } = this.settings;
    const length = body
      ? { "content-length": String(body.length) }
      : { "transfer-encoding": request.headers["transfer-encoding"] };
    const headers = forwardHeaders(request, {
      host: upstream.host,
      expect: undefined,
      ...length,
      ...changes,
    });
    // The target is only ever a path on the one origin; it is never resolved as a URL.
    const outgoing = transport(upstream).request(upstream, {
      ...{ method: request.method, path: target, headers },
      ...{ agent: this.#pool, timeout: idleSeconds * 1000 },
    });
    this.#outgoing = outgoing;
    outgoing.once("timeout", () => {
      const message = `nothing came from the upstream for ${idleSeconds} s (--idle-timeout)`;
      // An upstream that is held back by the client is not the one that stalled.
      if (this.response.writableNeedDrain) this.response.destroy();
      else this.abort(new Failure("upstream_stalled", message));
    });
    if (body) outgoing.end(body);
    else request.pipe(outgoing);
    return new Promise((resolve, reject) => {
      outgoing.once("response", resolve).on("error", reject);
      outgoing.once("close", () =>
        reject(new Failure("upstream_failed", "the upstream gave no answer")),
      );
    });
  }

  /** Gives the client the upstream's status and headers. */
  writeHead(
    answer: IncomingMessage,
    changes?: HeaderChanges,
    status = answer.statusCode ?? 502,
  ): void {
    const redirect = keepRedirectHere(answer, this.settings.upstream);
    this.response.writeHead(status, forwardHeaders(answer, { ...redirect, ...changes }));
  }

  /** Resolves when the client can take more. Strings hold one byte a character. */
  async write(bytes: Buffer | string): Promise<void> {
    const { response } = this;
    if (response.write(bytes, "latin1") || response.destroyed) return;
    this.awaitReader();
    await new Promise<void>((resolve) => {
      const resume = () => {
        response.off("drain", resume).off("close", resume).setTimeout(0);
        resolve();
      };
      response.on("drain", resume).on("close", resume);
    });
  }

  /** Drops the client if it leaves what has been written unread for too long. */
  awaitReader(): void {
    this.response.setTimeout(this.settings.idleSeconds * 1000);
  }

  /** Hands an answer on untouched. */
  async pass(answer: IncomingMessage): Promise<void> {
    this.writeHead(answer);
    this.response.flushHeaders();
    for await (const chunk of answer) await this.write(chunk);
    this.response.end();
    this.#discardRequest();
  }

  /** Tells the client what went wrong, as well as what it has already been sent allows. */
  fail(error: unknown): Failure {
    const failure = this.#aborted ?? asFailure(error);
    const { response, protocol = COMMONEST_PROTOCOL } = this;
    const body = protocol.error(failure.code, `loopbrake: ${failure.message}`);
    this.#outgoing?.destroy();
    if (this.endStream) this.endStream(body);
    else if (response.headersSent) response.destroy();
    else
      response
        .writeHead(failure.status, { "content-type": "application/json" })
        .end(JSON.stringify(body));
    this.#discardRequest();
    return failure;
  }

  #discardRequest(): void {
    const { request } = this;
    if (request.complete) return;
    request.unpipe().resume();
    this.#outgoing?.destroy();
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
}
