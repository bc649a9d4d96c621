/** The way up: a generation request's history is checked, and it is sent as a streaming one. */
import type { IncomingMessage } from "node:http";
import { checkHistory, type HistoryCheck } from "../history/check.js";
import { ModelRequest, type RequestSummary } from "../protocols/model-request.js";
import type { Protocol } from "../protocols/protocol.js";
import { haltReply } from "../reply/ending.js";
import type { Exchange } from "./exchange.js";
import type { Reporter } from "./reporter.js";

/** The statuses by which an upstream refuses a field or a message that the proxy added. */
const REFUSALS = [400, 422];

export interface Answer {
  message: IncomingMessage;
  request: RequestSummary;
  /** Whether the upstream was asked for a stream that the client did not ask for. */
  assembling: boolean;
}

/** Sends the request upstream, unless the agent rules halt the run and the proxy answers instead. */
export async function ask(
  exchange: Exchange,
  protocol: Protocol,
  reporter: Reporter,
): Promise<Answer | "halted"> {
  const { id, response, settings } = exchange;
  const body = await exchange.readBody();
  const send = (bytes: Buffer, target?: string) =>
    exchange.send(bytes, { "accept-encoding": "identity" }, target);
  const target = exchange.request.url ?? "";
  const asked = new ModelRequest(protocol, { target, body: body.toString() });
  const request = asked.summary;
  exchange.model = request.model;

  const { halt, advice } = await applyAgentRules(exchange, asked, reporter);
  if (halt) {
    const ending = { finishReason: settings.finishReason };
    const reply = haltReply(protocol, request, `loopbrake-${id}`, halt, ending);
    response.writeHead(200, { "content-type": reply.contentType }).end(reply.body);
    return "halted";
  }

  const assembling = !settings.streamedOnly && asked.canAssemble;
  const rewritten = asked.rewrite({ stream: assembling, advice });
  if (rewritten) {
    const message = await send(Buffer.from(rewritten.body), rewritten.target);
    if (!REFUSALS.includes(message.statusCode ?? 0)) return { message, request, assembling };
    message.destroy();
  }
  return { message: await send(body), request, assembling: false };
}

/** Reports what the agent rules find, and returns what is to be enforced. */
async function applyAgentRules(
  exchange: Exchange,
  request: ModelRequest,
  reporter: Reporter,
): Promise<Partial<HistoryCheck>> {
  const { agentRules, options } = exchange.settings;
  if (agentRules === "off") return {};
  try {
    const enforced = agentRules === "enforce" && options.mode !== "observe";
    const check = await checkHistory(request.history(), options, { allTurns: enforced });
    const { turn, findings, halt, advice } = check;
    // An enforced halt is news each time, because each time it refuses a request.
    const news =
      enforced && halt
        ? [...findings.filter(({ action }) => action !== halt.action), halt]
        : findings;
    for (const finding of news)
      reporter.finding(exchange, { ...finding, enforced }, { history: turn });
    return enforced ? { halt, advice } : {};
  } catch (error) {
    reporter.unguarded(exchange, error);
    return {};
  }
}
