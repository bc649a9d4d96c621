/** A client sends a rescued reply back, to an upstream as strict as the hosted APIs are said to be. */
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { readHistory } from "../../src/conversation/history.js";
import { openStream } from "../support/upstream.js";
import { DIALECTS, EVERY_CHAT, HEALTHY, LOOP } from "../support/upstream-events.js";
import { eventsOf, setUp } from "./support.js";

const { anthropic, responses } = DIALECTS;
const ANSWER = { reasoning: "So it is eleven.", text: HEALTHY.text };

const user = ({ name }, text) =>
  name === "gemini" ? { role: "user", parts: [{ text }] } : { role: "user", content: text };

const signatureAfter = (messages) =>
  createHash("sha256").update(JSON.stringify(messages)).digest("hex");

/** Thinking must be signed for the messages before it, and reasoning must have been finished. */
function isValid(message, at, messages) {
  if (message.type === "reasoning") return message.status === "completed";
  if (!Array.isArray(message.content)) return true;
  const thinking = message.content.filter(({ type }) => type.endsWith("thinking"));
  const signature = signatureAfter(messages.slice(0, at));
  return message.content.length > 0 && thinking.every((block) => block.signature === signature);
}

/** The first request loops in its reasoning, the second gets `second`, and any later one an answer. */
async function strictProxy(dialect, second = ANSWER, edit = (wire) => wire) {
  const scripts = [{ reasoning: LOOP }, second];
  return setUp(
    (response, { body }) => {
      const messages = JSON.parse(body)[dialect.protocol.messagesField];
      if (!messages.every(isValid)) return response.writeHead(400).end("{}");
      const wire = dialect
        .wire(scripts.shift() ?? ANSWER)
        .replace("c2ln", signatureAfter(messages));
      openStream(response, { "content-type": dialect.type }).end(edit(wire, scripts.length));
    },
    { rescue: "ask" },
  );
}

/** What a client keeps of a streamed reply. */
async function replyTo({ post }, dialect, messages) {
  const { protocol, path } = dialect;
  const response = await post(path, { messages: undefined, [protocol.messagesField]: messages });
  expect(response.status).toBe(200);
  const reply = protocol.createReply();
  for (const event of await eventsOf(dialect, response)) reply.add(event);
  return reply.assemble();
}

async function twoTurns(proxy, dialect, keep = (message) => message) {
  const { protocol } = dialect;
  const question = user(dialect, "How many?");
  const first = await replyTo(proxy, dialect, [question]);
  const kept = protocol
    .messagesOfReply(first)
    .map((message) =>
      keep(dialect === anthropic ? { role: "assistant", content: message.content } : message),
    );
  await replyTo(proxy, dialect, [question, ...kept, user(dialect, "And now?")]);
  expect(proxy.upstream.requests).toHaveLength(3);
  const sent = JSON.parse(proxy.upstream.requests[2].body)[protocol.messagesField];
  return {
    first,
    history: readHistory(protocol, sent).filter(({ channel }) => channel !== "reasoning"),
  };
}

test.each(EVERY_CHAT)(
  "$name: the next turn is taken at once, and holds the answer",
  async (dialect) => {
    const { first, history } = await twoTurns(await strictProxy(dialect), dialect);
    expect(first.loopbrake.rescued).toBe(true);
    expect(history.map(({ text }) => text)).toEqual(["How many?", ANSWER.text, "And now?"]);
  },
);

describe("Anthropic's next turn is taken", () => {
  test.each([
    ["did not think", { text: ANSWER.text }],
    ["looped too", { reasoning: LOOP }],
  ])("if the second pass %s", async (_, second) => {
    await twoTurns(await strictProxy(anthropic, second), anthropic);
  });

  test("if the second pass's thinking was redacted", async () => {
    const redact = (wire, left) =>
      left === 0 ? wire.replace('"type":"thinking"', '"type":"redacted_thinking"') : wire;
    await twoTurns(await strictProxy(anthropic, ANSWER, redact), anthropic);
  });

  test("from a client that drops unsigned thinking", async () => {
    const signedOnly = ({ role, content }) => ({
      role,
      content: content.filter((block) => block.type !== "thinking" || block.signature),
    });
    await twoTurns(await strictProxy(anthropic), anthropic, signedOnly);
  });
});

test("a stored response has the id under which its server keeps the answer", async () => {
  const stored = (wire, left) =>
    wire.replaceAll('"id":"resp_1"', `"store":true,"id":"resp_${2 - left}"`);
  const proxy = await strictProxy(responses, ANSWER, stored);
  const stream = proxy.openai.responses.stream({
    model: "m",
    input: [user(responses, "How many?")],
  });
  expect(await stream.finalResponse()).toMatchObject({ id: "resp_2", status: "completed" });
});
