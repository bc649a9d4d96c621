import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { parseExactly } from "../../src/json/exact.js";
import { createEventParser, formatEvent } from "../../src/protocols/framing.js";
import { ModelRequest } from "../../src/protocols/model-request.js";
import { Assembly } from "../../src/reply/assembly.js";
import { Relay } from "../../src/reply/relay.js";
import { ReplySession } from "../../src/reply/session.js";

/** Each lane's channel and whole text, in the order that the lanes began. */
export function byLane(deltas) {
  const lanes = new Map();
  for (const { lane, channel, text } of deltas)
    lanes.set(lane, [channel, (lanes.get(lane)?.[1] ?? "") + text]);
  return [...lanes.values()];
}

export const cutAt = (text: string, cuts: number[]) =>
  [0, ...cuts.toSorted((a, b) => a - b)].map((from, at, all) => text.slice(from, all[at + 1]));

const QUESTION = {
  messages: [{ role: "user", content: "How many?" }],
  input: "How many?",
  contents: [{ role: "user", parts: [{ text: "How many?" }] }],
};

/**
 * Hosts a session with no transport. Each pass is a list of events, or of their JSON texts; the
 * second is played only if the session asks for it.
 */
export function play({ protocol, path }, passes, settings = {}) {
  const { streamed = false, options = {}, holdSeconds = 30, target = path, ...rest } = settings;
  const field = protocol.messagesField;
  const body = JSON.stringify(rest.body ?? { [field]: QUESTION[field] });
  const asked = new ModelRequest(protocol, { target, body });
  const request = asked.summary;
  let wire = "";
  const add = (text: string) => {
    wire += text;
  };
  const hold = { seconds: holdSeconds, bytes: Infinity };
  const receiver = streamed
    ? new Relay(protocol, request.framing, { forward: add, write: add }, hold)
    : new Assembly(protocol, request, 64 * 1024 * 1024);
  const session = new ReplySession(protocol, receiver, { ...rest, request, options });

  function read(events) {
    const wanted = events.every((given, at) => {
      const event = typeof given === "string" ? parseExactly(given) : given;
      const bytes = formatEvent(request.framing, event, at === 0);
      return session.push({ kind: "event", event, bytes });
    });
    if (wanted) session.finish({ kind: "empty", event: undefined, bytes: "" });
  }

  read(passes[0]);
  const rescue = session.rescue();
  const second = rescue && asked.rewrite({ rescue });
  if (second && passes[1]) {
    session.resume();
    read(passes[1]);
  }
  const outcome = session.end();
  session.close();
  const whole = streamed ? { status: 200, body: wire } : receiver.whole();
  return {
    outcome: session.rescued ? "rescued" : outcome,
    second: second && JSON.parse(second.body),
    status: whole.status,
    text: whole.body,
    receiver,
    events: () => eventsIn(request.framing, whole.body),
    /** For a stream, what its events add up to. */
    body: () =>
      streamed ? addUp(protocol, eventsIn(request.framing, wire)) : JSON.parse(whole.body),
  };
}

function eventsIn(framing, text: string) {
  const events = [];
  createEventParser(framing, { onEvent: (event) => events.push(event) }).feed(text);
  return events;
}

function addUp(protocol, events) {
  const reply = protocol.createReply();
  for (const event of events) reply.add(event);
  return reply.assemble();
}

/** What a body says, as `[channel or kind, text]`, read as the next request's history would be. */
export const saidIn = ({ protocol }, body) =>
  protocol
    .messagesOfReply(body)
    .flatMap(protocol.entries)
    .map((entry) => [entry.channel ?? entry.kind, entry.text ?? entry.name]);

/** The reply that each real SDK's stream helper makes of `wire`. */
export function readBySdk(name: string, wire: string) {
  const headers = { "content-type": "text/event-stream" };
  const settings = { apiKey: "made-up", fetch: async () => new Response(wire, { headers }) };
  const asked = { model: "m", messages: QUESTION.messages, max_tokens: 9 };
  if (name === "anthropic") return new Anthropic(settings).messages.stream(asked).finalMessage();
  const { chat, responses } = new OpenAI(settings);
  return name === "chat"
    ? chat.completions.stream(asked).finalChatCompletion()
    : responses.stream(asked).finalResponse();
}
