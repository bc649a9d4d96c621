/** The way up: a generation request's history is checked, and it is sent as a streaming one. */
import type { IncomingMessage } from "node:http";
import { ModelRequest, type RequestSummary } from "../protocols/model-request.js";
import type { Protocol } from "../protocols/protocol.js";
import { haltReply } from "../reply/ending.js";
import type { Body } from "./body.js";
import type { Exchange } from "./exchange.js";
import { causeOf } from "./failure.js";
import type { Plan } from "./plan.js";
import type { Services } from "./services.js";

/** The statuses by which an upstream refuses a field or a message that the proxy added. */
const REFUSALS = [400, 422];

export interface Answer {
  message: IncomingMessage;
  request: RequestSummary;
  /** Whether the upstream was asked for a stream that the client did not ask for. */
  assembling: boolean;
}

interface Sent {
  target: string;
  body: Body;
}

const send = (exchange: Exchange, { target, body }: Sent) =>
  exchange.send({ target, body, headers: { "accept-encoding": "identity" } });

async function planFor(
  { options, settings }: Exchange,
  protocol: Protocol,
  { target, body }: Sent,
  { planner }: Services,
): Promise<Plan> {
  const { agentRules, streamedOnly, dumpDir } = settings;
  const dumpsHistory = dumpDir !== undefined && !options.redact;
  const job = { protocol: protocol.name, target, options, agentRules, streamedOnly, dumpsHistory };
  try {
    return await planner.run("plan", job, body);
  } catch (error) {
    // Fail open: the request passes unread, as a compressed one does.
    const request = new ModelRequest(protocol, { target, body: "" }).summary;
    return { request, assembling: false, findings: [], unguarded: causeOf(error) };
  }
}

/** Sends the request upstream, unless the agent rules halt the run and the proxy answers instead. */
export async function ask(
  exchange: Exchange,
  protocol: Protocol,
  services: Services,
): Promise<Answer | "halted"> {
  const { reporter } = services;
  const own = { target: exchange.request.url ?? "", body: await exchange.readBody() };
  const plan = await planFor(exchange, protocol, own, services);
  const { request, assembling, rewritten, halt, history } = plan;
  exchange.model = request.model;
  if (plan.unguarded) reporter.unguarded(exchange, plan.unguarded);
  for (const finding of plan.findings) reporter.finding(exchange, finding, { history });

  if (halt) {
    const id = `loopbrake-${exchange.id}`;
    const reply = haltReply(protocol, request, id, halt, exchange.ending(halt));
    exchange.response.writeHead(200, { "content-type": reply.contentType }).end(reply.body);
    return "halted";
  }

  if (rewritten) {
    const message = await send(exchange, { ...rewritten, body: [rewritten.body] });
    const status = message.statusCode ?? 0;
    if (!REFUSALS.includes(status)) return { message, request, assembling };
    message.destroy();
    reporter.unguarded(exchange, {
      code: "change_refused",
      message: `the upstream answered ${status} to the changed request; sending the client's own`,
    });
  }
  return { message: await send(exchange, own), request, assembling: false };
}
