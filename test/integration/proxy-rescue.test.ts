/** The model is built to answer once its reasoning is closed: this shows the mechanism, and no gain. */
import { pipeline } from "node:stream/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { clientsOf, MESSAGES, spawnProxy } from "../proxy/support.js";
import { startUpstream } from "../support/upstream.js";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { ANSWER, CONTEXT_TOKENS, CYCLE, OPENING, reasoningModel } from "./support/looping-model.js";

const TOKENS = 6000;
const CHAT = { model: "looping", messages: MESSAGES, max_tokens: TOKENS };
const RESPONSE = { model: "looping", input: "Hi", max_output_tokens: TOKENS };

let llama: LlamaServer;
beforeAll(async () => {
  llama = await startLlamaServer(reasoningModel());
});
afterAll(() => llama?.close());

const fromChat = ({ choices: [{ message, finish_reason }], usage, loopbrake }) => ({
  ...{ reasoning: message.reasoning_content, answer: message.content ?? "" },
  ...{ ending: finish_reason, tokens: usage?.completion_tokens, loopbrake },
});

const fromAnthropic = ({ content, stop_reason, usage, loopbrake }) => ({
  reasoning: content[0].thinking,
  answer: content.map(({ text }) => text ?? "").join(""),
  ...{ ending: stop_reason, tokens: usage.output_tokens, loopbrake },
});

const fromResponse = ({ output, status, usage, loopbrake }) => ({
  reasoning: output[0].content[0].text,
  answer: output.find(({ type }) => type === "message")?.content[0].text ?? "",
  ...{ ending: status, tokens: usage?.output_tokens, loopbrake },
});

/** A way of asking, with the ending of an answer and the ending of a stop. */
const WAYS = [
  [
    "chat completions",
    async ({ openai }) => fromChat(await openai.chat.completions.create(CHAT)),
    ...["stop", "repetition"],
  ],
  [
    "chat completions, streamed",
    async ({ openai }) => {
      const stream = openai.chat.completions.stream({
        ...CHAT,
        stream_options: { include_usage: true },
      });
      const chunks = [];
      for await (const chunk of stream) chunks.push(chunk);
      expect(new Set(chunks.map(({ id }) => id)).size).toBe(1);
      expect(chunks.filter(({ choices }) => choices[0]?.finish_reason)).toHaveLength(1);
      // The SDK keeps only the last piece of a field that it does not know.
      const reasoning = chunks.map(({ choices }) => choices[0]?.delta.reasoning_content).join("");
      return { ...fromChat(await stream.finalChatCompletion()), reasoning };
    },
    ...["stop", "repetition"],
  ],
  [
    "Responses",
    async ({ openai }) => fromResponse(await openai.responses.create(RESPONSE)),
    ...["completed", "incomplete"],
  ],
  [
    "Responses, streamed",
    async ({ openai }) => {
      const events = [];
      for await (const event of await openai.responses.create({ ...RESPONSE, stream: true })) {
        events.push(event);
      }
      expect(events.filter(({ type }) => type === "response.created")).toHaveLength(1);
      expect(events.at(-1).response.id).toBe(events[0].response.id);
      return fromResponse(events.at(-1).response);
    },
    ...["completed", "incomplete"],
  ],
  [
    "Anthropic messages",
    async ({ anthropic }) => fromAnthropic(await anthropic.messages.create(CHAT)),
    ...["end_turn", "max_tokens"],
  ],
  [
    "Anthropic messages, streamed",
    async ({ anthropic }) => {
      const stream = anthropic.messages.stream(CHAT);
      const events = [];
      for await (const event of stream) events.push(event);
      const frame = events.filter(({ type }) => type.startsWith("message_"));
      expect(frame.map(({ type }) => type)).toEqual([
        "message_start",
        "message_delta",
        "message_stop",
      ]);
      return fromAnthropic({ ...(await stream.finalMessage()), loopbrake: frame[1].loopbrake });
    },
    ...["end_turn", "max_tokens"],
  ],
];

/** llama-server, behind a server that counts its requests and can spoil those after the first. */
function countingFront(spoil = (body: string) => body) {
  let count = 0;
  return startUpstream(async (response, { url, body }) => {
    const left = new AbortController();
    response.once("close", () => left.abort());
    const init = { method: "POST", body: count++ === 0 ? body : spoil(body), signal: left.signal };
    const answer = await fetch(llama.origin + url, init);
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
    await pipeline(answer.body, response).catch(() => {});
  });
}

/** Each byte is a token to this model, so the server finds that this outgrows its context. */
const overflowing = (body: string) =>
  body.replace(/"(Hi|Save a note\.)"/, JSON.stringify("x".repeat(CONTEXT_TOKENS)));

describe.each(WAYS)("%s", (_, ask, answered, stopped) => {
  test("a loop in reasoning becomes one reply with an answer", async () => {
    const front = await countingFront();
    const reply = await ask(await spawnProxy(front.origin, ["--rescue", "llama.cpp"]));
    expect(reply).toMatchObject({ ending: answered, loopbrake: { action: "stop", rescued: true } });
    expect(reply.answer.trim()).toBe(ANSWER.trim());
    expect(reply.reasoning).toContain(OPENING.trim() + CYCLE.repeat(3));
    // Both passes are counted, and the first was cut far short of its limit.
    expect(reply.tokens).toBeGreaterThan(40);
    expect(reply.tokens).toBeLessThan(1000);
    expect(front.requests).toHaveLength(2);
  });

  test.each([
    // A new turn opens the model's reasoning again.
    ["loops", "ask", undefined, { outcome: "unanswered" }],
    ["gets a 400", "llama.cpp", overflowing, { outcome: "refused", status: 400 }],
  ])("a rescue that %s is an ordinary stop after two requests", async (_, style, spoil, logged) => {
    const front = await countingFront(spoil);
    const proxy = await spawnProxy(front.origin, ["--rescue", style]);
    const reply = await ask(proxy);
    expect(reply).toMatchObject({ answer: "", ending: stopped, loopbrake: { action: "stop" } });
    expect(reply.loopbrake.rescued).toBeUndefined();
    proxy.child.kill();
    await proxy.exited;
    expect(front.requests).toHaveLength(2);
    expect(proxy.log.filter(({ event }) => event === "rescue")).toMatchObject([logged]);
  });
});

test("with no guard, the model never leaves its reasoning", async () => {
  const reply = await clientsOf(llama.origin).openai.chat.completions.create({
    ...CHAT,
    max_tokens: 2000,
  });
  expect(fromChat(reply)).toMatchObject({ answer: "", ending: "length", tokens: 2000 });
});

const NEXT = { role: "user", content: "And now?" };

/** Each asks once, and then again with the reply in its history. */
const CONVERSATIONS = {
  async "chat completions"({ openai }) {
    const { message } = (await openai.chat.completions.create(CHAT)).choices[0];
    const messages = [...MESSAGES, message, NEXT];
    return fromChat(await openai.chat.completions.create({ ...CHAT, messages }));
  },
  async Responses({ openai }) {
    const { output } = await openai.responses.create(RESPONSE);
    const input = [...MESSAGES, ...output, NEXT];
    return fromResponse(await openai.responses.create({ ...RESPONSE, input }));
  },
  async "Anthropic messages"({ anthropic }) {
    const { role, content } = await anthropic.messages.create(CHAT);
    const messages = [...MESSAGES, { role, content }, NEXT];
    return fromAnthropic(await anthropic.messages.create({ ...CHAT, messages }));
  },
};

test.each(Object.entries(CONVERSATIONS))(
  "%s: the turn after a rescue is answered",
  async (_, talk) => {
    const front = await countingFront();
    const { answer } = await talk(await spawnProxy(front.origin, ["--rescue", "llama.cpp"]));
    expect(answer.trim()).toBe(ANSWER.trim());
    expect(front.requests).toHaveLength(4);
    expect(front.requests[2].body).toContain(ANSWER.trim());
  },
);
