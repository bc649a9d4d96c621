import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MESSAGES, spawnProxy } from "../proxy/support.js";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { CYCLE, OPENING } from "./support/looping-model.js";

const TOKENS = 6000;
const STOPPED = { action: "stop" };

let llama: LlamaServer;
beforeAll(async () => {
  llama = await startLlamaServer();
});
afterAll(() => llama?.close());

const chatRequest = (max_tokens: number) => ({ model: "looping", messages: MESSAGES, max_tokens });

async function collect(stream, textOf) {
  const events = [];
  for await (const event of await stream) events.push(event);
  return { text: events.map(textOf).join(""), last: events.at(-1) };
}

/** Each way of asking checks its own ending, and returns the text. */
const WAYS = {
  "chat completions, streamed": async ({ openai }) => {
    const { choices, loopbrake } = await openai.chat.completions
      .stream(chatRequest(TOKENS))
      .finalChatCompletion();
    expect([choices[0].finish_reason, loopbrake]).toMatchObject(["repetition", STOPPED]);
    return choices[0].message.content;
  },
  "chat completions": async ({ openai }) => {
    const { choices, loopbrake } = await openai.chat.completions.create(chatRequest(TOKENS));
    expect([choices[0].finish_reason, loopbrake]).toMatchObject(["repetition", STOPPED]);
    return choices[0].message.content;
  },
  "completions, streamed": async ({ openai }) => {
    const stream = openai.completions.create({
      model: "looping",
      prompt: "Hi",
      max_tokens: TOKENS,
      stream: true,
    });
    const { text, last } = await collect(stream, (chunk) => chunk.choices[0].text);
    expect(last).toMatchObject({ choices: [{ finish_reason: "repetition" }], loopbrake: STOPPED });
    return text;
  },
  "Responses, streamed": async ({ openai }) => {
    const stream = openai.responses.create({
      model: "looping",
      input: "Hi",
      max_output_tokens: TOKENS,
      stream: true,
    });
    const { text, last } = await collect(stream, (event) => event.delta);
    expect(last).toMatchObject({
      type: "response.incomplete",
      response: { output: [{ content: [{ text }] }] },
      loopbrake: STOPPED,
    });
    return text;
  },
  Responses: async ({ openai }) => {
    const response = await openai.responses.create({
      model: "looping",
      input: "Hi",
      max_output_tokens: TOKENS,
    });
    expect(response).toMatchObject({ status: "incomplete", loopbrake: STOPPED });
    return response.output_text;
  },
  "Anthropic messages, streamed": async ({ anthropic }) => {
    const { stop_reason, content } = await anthropic.messages
      .stream(chatRequest(TOKENS))
      .finalMessage();
    expect(stop_reason).toBe("max_tokens");
    return content[0].text;
  },
  "llama.cpp's own route": async ({ post }) => {
    const response = await post("/completion", { prompt: "Hi", n_predict: TOKENS, stream: false });
    const reply = await response.json();
    expect(reply).toMatchObject({ stop: true, stop_type: "limit", loopbrake: STOPPED });
    return reply.content;
  },
  "Anthropic messages": async ({ anthropic }) => {
    const message = await anthropic.messages.create(chatRequest(TOKENS));
    expect(message).toMatchObject({ stop_reason: "max_tokens", loopbrake: STOPPED });
    return message.content[0].text;
  },
};

describe("a 6,000-token loop is stopped within 1,000 tokens", () => {
  test.each(Object.keys(WAYS))("%s", async (way) => {
    const text = await WAYS[way](await spawnProxy(llama.origin));
    expect(text).toContain(OPENING + CYCLE.repeat(3));
    expect(await llama.decodedTokens()).toBeLessThan(1000);
  });
});

test("in observe mode the same loop runs to its limit", async () => {
  const { openai } = await spawnProxy(llama.origin, ["--observe"]);
  const { choices } = await openai.chat.completions.create(chatRequest(TOKENS));
  expect(choices[0].finish_reason).toBe("length");
  expect(await llama.decodedTokens()).toBe(TOKENS);
});

test.each([
  ["/v1/chat/completions", chatRequest(12)],
  ["/v1/completions", { prompt: "Hi", max_tokens: 12 }],
  ["/v1/responses", { input: "Hi", max_output_tokens: 12 }],
  ["/v1/messages", chatRequest(12)],
  ["/completion", { prompt: "Hi", n_predict: 12 }],
])(
  "%s: an assembled reply is the one that the server gives without streaming",
  async (path, request) => {
    const varying = /^(id|created|created_at|completed_at|timings)$/;
    const body = JSON.stringify(request);
    const ask = async (origin) =>
      JSON.parse(
        await (await fetch(origin + path, { method: "POST", body })).text(),
        (key, value) => (varying.test(key) ? undefined : value),
      );
    const { url, metrics } = await spawnProxy(llama.origin);
    // The first request fills the prompt cache, which shows in the token counts.
    await ask(llama.origin);
    expect(await ask(url)).toEqual(await ask(llama.origin));
    expect(await metrics()).toMatch(/outcome="guarded".*} 1\n/);
  },
);
