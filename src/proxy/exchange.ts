import { randomUUID } from "node:crypto";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { type Client, clientOf } from "../clients/index.js";
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import type { Json } from "../json/read.js";
import { COMMONEST_PROTOCOL, protocolOfPath } from "../protocols/index.js";
import type { Protocol } from "../protocols/protocol.js";
import type { EndingStyle } from "../reply/ending.js";
import { type Body, lengthOf } from "./body.js";
import type { BodyBudget } from "./body-budget.js";
import { BodyReader } from "./body-reader.js";
import { asFailure, Failure } from "./failure.js";
import {
  forwardHeaders,
  type HeaderChanges,
  keepRedirectHere,
  OVERRIDES_HEADER,
} from "./headers.js";
import type { ProxySettings } from "./settings.js";
import { requestIdOf, traceIdOf } from "./trace.js";
import type { Upstream } from "./upstream.js";

/** How long a refused body is discarded: closing at once would reset it before the answer is read. */
const LINGER_MS = 5000;

/** What all requests draw on. */
export interface Resources {
  settings: ProxySettings;
  upstream: Upstream;
  budget: BodyBudget;
}

/** What goes upstream in place of the client's own. */
interface ChangedRequest {
  target: string;
  headers: HeaderChanges;
  body: Body;
}

/** One client request, and the upstream request made for it. Whichever fails ends the other. */
export class Exchange {
  readonly id = randomUUID();
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly settings: ProxySettings;
  /** Without the query, which may hold a key. */
  readonly path: string;
  readonly protocol: Protocol | undefined;
  readonly body: BodyReader;
  readonly traceId: string | undefined;
  /** The client's `x-request-id`, or else the upstream's. */
  requestId: string | undefined;
  /** A coding agent whose own way of ending a reply applies. */
  readonly client: Client | undefined;
  /** For this request's guards. They depend on its model, so they are set once that is known. */
  options: Options;
  model: string | undefined;
  /** Set while the client has whole events, so that an error can follow as one more. */
  endStream: ((error: Json) => void) | undefined;
  readonly #upstream: Upstream;
  readonly #aborting = new AbortController();
  #outgoing: ClientRequest | undefined;

  constructor(
    request: IncomingMessage,
    response: ServerResponse,
    { settings, upstream, budget }: Resources,
  ) {
    this.request = request;
    this.response = response;
    this.settings = settings;
    this.options = settings.options;
    this.#upstream = upstream;
    this.body = new BodyReader(request, settings, budget, this.#aborting);
    this.traceId = traceIdOf(request.headers.traceparent?.toString());
    this.requestId = requestIdOf(request);
    this.path = request.url?.split(/[?#]/, 1)[0] ?? "";
    this.protocol = request.method === "POST" ? protocolOfPath(this.path) : undefined;
    this.client = settings.finishReason ? undefined : clientOf(request.headers);
    const onLeave = () => {
      if (!response.writableFinished) this.abort(new Failure("client_left", "the client left"));
    };
    request.once("error", onLeave);
    response.once("close", onLeave);
  }

  /** Whether its method only reads. */
  get reads(): boolean {
    return this.request.method === "GET" || this.request.method === "HEAD";
  }

  /** Its reason is the first failure that aborted the request. */
  get signal(): AbortSignal {
    return this.#aborting.signal;
  }

  /** Closes the upstream connection, which is what makes a server stop generating. */
  abort(failure: Failure): void {
    this.#aborting.abort(failure);
    this.#outgoing?.destroy(failure);
    // Nothing more can be said to a client that is not reading.
    if (this.response.writableNeedDrain) this.response.destroy();
  }

  /** The JSON of the request's own options, if it gives any and may. */
  get overrides(): string | undefined {
    const header = this.settings.allowOverrides && this.request.headers[OVERRIDES_HEADER];
    // Node reads a header's bytes as latin1.
    return header ? Buffer.from(header.toString(), "latin1").toString() : undefined;
  }

  /** How the reply ends if a guard ends it. */
  ending(finding: Finding): EndingStyle {
    return this.client?.ending(finding) ?? { finishReason: this.settings.finishReason };
  }

  /** Sends the request upstream: as it arrives, unless it is replaced. */
  send(replacement?: ChangedRequest): Promise<IncomingMessage> {
    this.signal.throwIfAborted();
    const { request } = this;
    const encoding = request.headers["transfer-encoding"];
    const framing = replacement
      ? { "content-length": String(lengthOf(replacement.body)) }
      : { "transfer-encoding": encoding };
    const headers = forwardHeaders(request, {
      host: this.settings.upstream.host,
      expect: undefined,
      [OVERRIDES_HEADER]: undefined,
      ...framing,
      ...replacement?.headers,
    });
    const isBareRead = this.reads && !encoding && !Number(request.headers["content-length"]);
    return this.#upstream.send({
      method: request.method,
      target: replacement?.target ?? request.url,
      headers,
      body: replacement?.body ?? (isBareRead ? [] : request),
      onRequest: (outgoing) => this.#follow(outgoing),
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
    const failure = asFailure(this.signal.reason ?? error);
    const { response, protocol = COMMONEST_PROTOCOL } = this;
    const body = protocol.error(failure.code, `loopbrake: ${failure.explanation}`, failure.status);
    this.#outgoing?.destroy();
    if (this.endStream) this.endStream(body);
    else if (response.headersSent) response.destroy();
    else
      response
        .writeHead(failure.status, { "content-type": "application/json", ...failure.headers })
        .end(JSON.stringify(body));
    this.#discardRequest();
    return failure;
  }

  #follow(outgoing: ClientRequest): void {
    this.#outgoing = outgoing;
    outgoing.once("response", (answer) => {
      this.requestId ??= requestIdOf(answer);
    });
    outgoing.once("timeout", () => {
      const message = `nothing came from the upstream for ${this.settings.idleSeconds} s (--idle-timeout)`;
      // An upstream that is held back by the client is not the one that stalled.
      if (this.response.writableNeedDrain) this.response.destroy();
      else this.abort(new Failure("upstream_stalled", message));
    });
  }

  #discardRequest(): void {
    const { request } = this;
    if (request.complete) return;
    request.unpipe().resume();
    this.#outgoing?.destroy();
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
}
