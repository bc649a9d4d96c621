/** The way up: a generation request's history is checked, and it is sent as a streaming one. */
import type { Protocol } from "../protocols/protocol.js";
import { haltReply } from "../reply/ending.js";
import { refusalIn } from "../reply/refusal.js";
import { answerOf, type HttpAnswer } from "./answer.js";
import type { Body } from "./body.js";
import { createCodec } from "./codec.js";
import type { Exchange } from "./exchange.js";
import { Failure } from "./failure.js";
import { OVERRIDES_HEADER } from "./headers.js";
import type { Plan, RequestBytes } from "./plan.js";
import type { Planner } from "./planner.js";
import type { Reporter } from "./reporter.js";

/** What the requests on guarded routes share. */
export interface Services {
  planner: Planner;
  reporter: Reporter;
}

interface Sent {
  target: string;
  body: Body;
}

const send = (exchange: Exchange, { target, body }: Sent) =>
  exchange.send({ target, body, headers: { "accept-encoding": "identity" } });

const sentOf = ({ target, body }: RequestBytes): Sent => ({ target, body: [body] });

/** What this returns keeps the body alive, so there is none unless it may be needed. */
function rescuer(
  exchange: Exchange,
  { name }: Protocol,
  first: Sent,
  planner: Planner,
  { request, assembling }: Pick<HttpAnswer, "request" | "assembling">,
): HttpAnswer["askAgain"] {
  if (!exchange.settings.rescue) return undefined;
  return async (rescue) => {
    const job = { protocol: name, target: first.target, rewrite: { rescue } };
    const result = await planner.run("rewrite", job, first.body, exchange.signal);
    if ("failed" in result || !result.rewritten) return undefined;
    return answerOf(await send(exchange, sentOf(result.rewritten)), request, assembling);
  };
}

async function planFor(
  exchange: Exchange,
  protocol: Protocol,
  { target, body }: Sent,
  planner: Planner,
): Promise<Plan> {
  const { overrides, settings } = exchange;
  const { options, models, agentRules, streamedOnly, dumpDir } = settings;
  const job = {
    ...{ protocol: protocol.name, target, agentRules, streamedOnly },
    ...{ config: { options, models }, overrides, dumps: dumpDir !== undefined },
  };
  const plan = await planner.run("plan", job, body, exchange.signal);
  if ("badOptions" in plan) {
    throw new Failure("bad_options", `${OVERRIDES_HEADER} was refused`, plan.badOptions);
  }
  if (!("failed" in plan)) return plan;
  if (body.length === 0) throw new Failure("upstream_failed", plan.failed.message);
  // Fail open: the request passes unread, as a compressed one does.
  const unread = await planFor(exchange, protocol, { target, body: [] }, planner);
  return { ...unread, unguarded: plan.failed };
}

/** Sends the request upstream, unless the agent rules halt the run and the proxy answers instead. */
export async function ask(
  exchange: Exchange,
  protocol: Protocol,
  { planner, reporter }: Services,
): Promise<HttpAnswer | "halted"> {
  const own = { target: exchange.request.url ?? "", body: await exchange.body.read() };
  const plan = await planFor(exchange, protocol, own, planner);
  const { request, assembling, rewritten, halt, history } = plan;
  exchange.model = request.model;
  exchange.options = plan.options;
  if (plan.unguarded) reporter.unguarded(exchange, plan.unguarded);
  for (const finding of plan.findings) reporter.finding(exchange, finding, { history });

  if (halt) {
    const id = `loopbrake-${exchange.id}`;
    const reply = haltReply(protocol, request, id, halt, exchange.ending(halt));
    exchange.response.writeHead(200, { "content-type": reply.contentType }).end(reply.body);
    return "halted";
  }

  async function answerTo(sent: Sent, assembling: boolean): Promise<HttpAnswer> {
    const answer = answerOf(await send(exchange, sent), request, assembling);
    return { ...answer, askAgain: rescuer(exchange, protocol, sent, planner, answer) };
  }

  if (rewritten) {
    const answer = await answerTo(sentOf(rewritten), assembling);
    const { maxEventBytes, maxBodyBytes } = exchange.settings;
    const limit = { maxEventBytes: Math.min(maxEventBytes, maxBodyBytes) };
    const reading = assembling ? { framing: request.framing, createCodec, ...limit } : undefined;
    const refusal = await refusalIn(answer, protocol, reading);
    if (!refusal) return answer;
    answer.cancel();
    reporter.unguarded(exchange, {
      code: "change_refused",
      message: `the upstream answered ${refusal} to the changed request; sending the client's own`,
    });
  }
  return answerTo(own, false);
}
