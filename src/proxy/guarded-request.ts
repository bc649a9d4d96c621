/** The way up: a generation request's history is checked, and it is sent as a streaming one. */
import type { IncomingMessage } from "node:http";
import { isRecord } from "../core/checks.js";
import type { Finding } from "../core/verdict.js";
import { markFeedback } from "../protocols/feedback.js";
import { formatEnding } from "../protocols/framing.js";
import { readHistory } from "../protocols/history.js";
import { items, type Json, parseJson, string } from "../protocols/json.js";
import type { Protocol } from "../protocols/protocol.js";
import { append, type Edits, editJson } from "./edit-json.js";
import type { Exchange } from "./exchange.js";
import { checkHistory, type HistoryCheck } from "./history-check.js";
import type { Reporter } from "./reporter.js";

const MAX_MODEL_CHARS = 200;

/** The statuses by which an upstream refuses a field or a message that the proxy added. */
const REFUSALS = [400, 422];

export interface Answer {
  message: IncomingMessage;
  /** Whether the upstream was asked for a stream. */
  streaming: boolean;
  /** Whether the client was not the one who asked for it. */
  assembling: boolean;
}

const wantsStream = (protocol: Protocol, { stream }: Readonly<Json>): boolean =>
  Boolean(stream ?? protocol.name === "ollama");

/** With these, a stream would not add up to the same reply. */
const canStream = (request: Readonly<Json>): boolean =>
  !request.background &&
  !(Number(request.best_of) > 1) &&
  !items(request.modalities).includes("audio");

function streamEdits(protocol: Protocol): Edits {
  const stream = () => "true";
  // Only OpenAI's older protocols leave the token counts out of a stream unless asked.
  return protocol.framing === "sse"
    ? { stream, stream_options: () => '{"include_usage":true}' }
    : { stream };
}

/** Sends the request upstream, unless the agent rules halt the run and the proxy answers instead. */
export async function ask(
  exchange: Exchange,
  protocol: Protocol,
  reporter: Reporter,
): Promise<Answer | "halted"> {
  const body = await exchange.readBody();
  const send = (bytes: Buffer) => exchange.send(bytes, { "accept-encoding": "identity" });
  const text = body.toString();
  const request = parseJson(text);
  // The upstream is the judge of a body that is compressed or malformed.
  if (!isRecord(request)) return { message: await send(body), streaming: false, assembling: false };

  exchange.model = string(request.model).slice(0, MAX_MODEL_CHARS) || undefined;
  const streaming = wantsStream(protocol, request);
  const { halt, advice } = await applyAgentRules(exchange, protocol, request, reporter);
  if (halt) {
    answerHalt(exchange, protocol, halt, streaming);
    return "halted";
  }

  const assembling = !streaming && !exchange.settings.streamedOnly && canStream(request);
  const edits = assembling ? streamEdits(protocol) : {};
  if (advice && protocol.messagesField) {
    edits[protocol.messagesField] = append({
      role: "user",
      content: markFeedback(advice.feedback),
    });
  }
  if (Object.keys(edits).length > 0) {
    const message = await send(Buffer.from(editJson(text, edits)));
    if (!REFUSALS.includes(message.statusCode ?? 0))
      return { message, streaming: streaming || assembling, assembling };
    message.destroy();
  }
  return { message: await send(body), streaming, assembling: false };
}

/** Reports what the agent rules find, and returns what is to be enforced. */
async function applyAgentRules(
  exchange: Exchange,
  protocol: Protocol,
  request: Readonly<Json>,
  reporter: Reporter,
): Promise<Pick<HistoryCheck, "halt" | "advice">> {
  const { agentRules, options } = exchange.settings;
  if (agentRules === "off" || protocol.messagesField === undefined) return {};
  try {
    const history = readHistory(protocol, request[protocol.messagesField]);
    const { turn, findings, halt, advice } = await checkHistory(history, options);
    const enforced = agentRules === "enforce" && options.mode !== "observe";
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

/** A reply with no tool call in it, which is what ends an agent's loop. */
function answerHalt(
  exchange: Exchange,
  protocol: Protocol,
  finding: Finding,
  streaming: boolean,
): void {
  const { id, model = "", response, settings } = exchange;
  const opening = protocol.opening(`loopbrake-${id}`, model, markFeedback(finding.message));
  const reply = protocol.createReply();
  for (const event of opening) reply.add(event);
  const ending = reply.stop({ finding, finishReason: settings.finishReason });
  const streamType = protocol.framing === "ndjson" ? "application/x-ndjson" : "text/event-stream";
  response.writeHead(200, { "content-type": streaming ? streamType : "application/json" });
  response.end(
    streaming
      ? formatEnding(protocol.framing, [...opening, ...ending])
      : JSON.stringify(reply.assemble()),
  );
}
