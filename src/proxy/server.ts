import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, Server as TcpServer } from "node:net";
import type { Config } from "../core/models.js";
import { BodyBudget } from "./body-budget.js";
import { Exchange } from "./exchange.js";
import { causeOf, Failure } from "./failure.js";
import { answerClient } from "./guarded-reply.js";
import { ask, type Services } from "./guarded-request.js";
import { Planner } from "./planner.js";
import { Reporter, type RequestOutcome } from "./reporter.js";
import type { ProxySettings } from "./settings.js";
import { Upstream } from "./upstream.js";

/** Longer than the 60 s for which load balancers keep a connection, so that they close it first. */
const KEEP_ALIVE_MS = 75_000;

/** Room for a burst of connections; the system's own limit caps it. */
const BACKLOG = 4096;

/** How long clients have to read the error that tells them of a forced shutdown. */
const FAREWELL_MS = 500;

export interface RunningProxy {
  url: string;
  /** Gives later requests the config that `read` returns. If it throws, the old one stays. */
  reload(read: () => Config): void;
  /** Takes no new connections, and resolves when the requests in progress have ended. */
  close(): Promise<void>;
  /** Cuts short the requests that `close` is waiting for, each with an error. */
  abort(): void;
}

async function forward(exchange: Exchange, services: Services): Promise<RequestOutcome> {
  const { request, path, protocol } = exchange;
  // A client that names another host meant its credentials for that host, not for the upstream.
  if (!path.startsWith("/")) {
    throw new Failure("bad_target", "use this proxy as the API's base URL, not as an HTTP proxy");
  }
  // Replies on a WebSocket would pass unguarded. On a 426, clients fall back to plain requests.
  if (/websocket/i.test(request.headers.upgrade ?? "")) {
    throw new Failure("no_websocket", "WebSockets are not carried; send a plain HTTP request");
  }
  if (!protocol) {
    await exchange.pass(await exchange.send());
    return "passed";
  }
  const answer = await ask(exchange, protocol, services);
  if (answer === "halted") return answer;
  if (!answer.askAgain) exchange.body.release();
  return answerClient(exchange, protocol, answer, services.reporter);
}

async function serve(exchange: Exchange, services: Services, closing: boolean): Promise<void> {
  const { response, path, reads } = exchange;
  const { reporter } = services;
  try {
    if (reads && path === "/healthz") {
      response.writeHead(closing ? 503 : 200, { "content-type": "application/json" });
      response.end(JSON.stringify({ status: closing ? "closing" : "ok" }));
    } else if (reads && path === "/metrics") {
      const { registry } = reporter.metrics;
      const metrics = await registry.metrics();
      response.writeHead(200, { "content-type": registry.contentType }).end(metrics);
    } else reporter.ended(exchange, await forward(exchange, services));
  } catch (error) {
    reporter.failed(exchange, exchange.fail(error));
  }
  exchange.body.release();
  if (!response.writableFinished) exchange.awaitReader();
}

/** For the log: whether the proxy enforces, for each pattern of models and for all others. */
function modesOf({ options, models }: Config) {
  const modeOf = ({ mode = "enforce" }: Config["options"]) => mode;
  const modes = Object.entries(models).map(([pattern, each]) => [pattern, modeOf(each)]);
  return {
    mode: modeOf(options),
    models: modes.length > 0 ? Object.fromEntries(modes) : undefined,
  };
}

export async function startProxy(initial: ProxySettings): Promise<RunningProxy> {
  let settings = initial;
  const active = new Set<Exchange>();
  /** Serving goes on for a moment after its client has gone, and may yet write a dump. */
  const serving = new Set<Promise<void>>();
  const budget = new BodyBudget(settings.maxTotalBodyBytes);
  const reporter = new Reporter(settings, {
    active: () => [...active].filter(({ path }) => path !== "/metrics").length,
    queued: () => budget.queued,
  });
  const logError = (error: Error) => reporter.log("failure", causeOf(error));
  const upstream = new Upstream(settings, () => reporter.metrics.retries.inc());
  const planner = new Planner(logError);

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    // A pipelined request waits its turn: until then, nothing would tell it that its client left.
    if (response.socket) begin(request, response);
    else response.once("socket", () => setImmediate(begin, request, response));
  });
  await once(
    server.listen({ host: settings.host, port: settings.port, backlog: BACKLOG }),
    "listening",
  );
  server.on("error", logError);

  const { address, family, port } = server.address() as AddressInfo;
  const url = `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
  reporter.log("listening", {
    url,
    upstream: settings.upstream.origin,
    ...modesOf(settings),
    agentRules: settings.agentRules,
    rescue: settings.rescue,
  });

  function begin(request: IncomingMessage, response: ServerResponse): void {
    if (request.socket.destroyed) return;
    const exchange = new Exchange(request, response, { settings, upstream, budget });
    const closing = !server.listening;
    if (closing) response.shouldKeepAlive = false;
    active.add(exchange);
    response.once("close", () => {
      active.delete(exchange);
      hangUpIfDrained();
    });
    const served = serve(exchange, { reporter, planner }, closing);
    serving.add(served);
    void served.finally(() => serving.delete(served));
  }

  function reload(read: () => Config): void {
    try {
      settings = { ...settings, ...read() };
      reporter.log("reloaded", modesOf(settings));
      reporter.metrics.reloads.inc({ outcome: "reloaded" });
    } catch (error) {
      reporter.log("reload_failed", { message: (error as Error).message });
      reporter.metrics.reloads.inc({ outcome: "failed" });
    }
  }

  function hangUpIfDrained(): void {
    if (!server.listening && active.size === 0) server.closeAllConnections();
  }

  function cutShort(failure: Failure): Promise<void> {
    for (const exchange of active) exchange.abort(failure);
    return planner.endThreads();
  }

  function abort(): void {
    void cutShort(new Failure("shutting_down", "the proxy is shutting down"));
    setTimeout(() => server.closeAllConnections(), FAREWELL_MS).unref();
  }

  async function close(): Promise<void> {
    reporter.log("closing", { active: active.size });
    const deadline = setTimeout(abort, settings.shutdownSeconds * 1000);
    // The HTTP server's own `close` would cut off a reply that is written but not yet read.
    const closed = once(TcpServer.prototype.close.call(server), "close");
    hangUpIfDrained();
    await closed;
    clearTimeout(deadline);
    upstream.close();
    // Every connection has closed, though the last one's request may not have heard yet.
    await Promise.all([cutShort(new Failure("client_left", "the client left")), ...serving]);
    await reporter.flush();
  }

  return { url, reload, close, abort };
}
