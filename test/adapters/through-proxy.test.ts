/** The adapters behind a proxy that stops what they alone would let pass. */
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, streamText, wrapLanguageModel } from "ai";
import { createAgent } from "langchain";
import { describe, expect, test } from "vitest";
import { guardMiddleware, throwIfStopped } from "../../src/adapters/ai-sdk/index.js";
import { guardAnthropic } from "../../src/adapters/anthropic/index.js";
import { guardGoogleGenAI } from "../../src/adapters/google-genai/index.js";
import * as langchain from "../../src/adapters/langchain/index.js";
import { guardOpenAI, StreamStoppedError } from "../../src/adapters/openai/index.js";
import { guardRunner } from "../../src/adapters/openai-agents/index.js";
import { setUp } from "../proxy/support.js";
import { endless, playing } from "../support/upstream.js";
import { clientsOf } from "./support/clients.js";
import { runnerAt, writer } from "./support/openai-agents.js";
import { BLOCK, collect, HEALTHY, ONCE, OPENING, rejection } from "./support/texts.js";

const SHORT_LOOP = OPENING + BLOCK.repeat(6);
const strict = { options: { preset: "strict" } };
const request = { model: "m", messages: [{ role: "user", content: "Go." }], max_tokens: 900 };
const stream = true;

const saying = (text) => playing({ text });

const PROVIDERS = {
  chat: (baseURL) => createOpenAI({ baseURL, apiKey: "none" }).chat("m"),
  Responses: (baseURL) => createOpenAI({ baseURL, apiKey: "none" }).responses("m"),
  Anthropic: (baseURL) => createAnthropic({ baseURL, apiKey: "none" })("m"),
};

const withAiSdk =
  (provider, generate) =>
  async ({ url }) => {
    const model = wrapLanguageModel({
      model: provider(`${url}/v1`),
      middleware: guardMiddleware(),
    });
    await throwIfStopped(await generate({ model, prompt: "Go.", maxOutputTokens: 900 }));
  };

const withAgents =
  (useResponses) =>
  async ({ url }) =>
    (await guardRunner(runnerAt(url, useResponses)).run(writer(), "Go.", { stream })).completed;

const READERS = {
  "OpenAI chat": async ({ openai }) =>
    collect(guardOpenAI(await openai.chat.completions.create({ ...request, stream }))),
  "OpenAI's chat helper": ({ openai }) =>
    collect(guardOpenAI(openai.chat.completions.stream(request))),
  "OpenAI's Responses helper": ({ openai }) =>
    collect(guardOpenAI(openai.responses.stream({ model: "m" }))),
  Anthropic: async ({ anthropic }) =>
    collect(guardAnthropic(await anthropic.messages.create({ ...request, stream }))),
  "Anthropic's helper": ({ anthropic }) =>
    collect(guardAnthropic(anthropic.messages.stream(request))),
  "@google/genai": async ({ url }) =>
    collect(
      await guardGoogleGenAI(clientsOf(url).genai).models.generateContentStream({
        model: "m",
        contents: "Go.",
      }),
    ),
  "@openai/agents over chat": withAgents(false),
  "@openai/agents with no stream": ({ url }) => guardRunner(runnerAt(url)).run(writer(), "Go."),
  "@openai/agents over Responses": withAgents(true),
  ...Object.fromEntries(
    Object.entries(PROVIDERS).flatMap(([name, provider]) => [
      [`streamText over ${name}`, withAiSdk(provider, streamText)],
      [`generateText over ${name}`, withAiSdk(provider, generateText)],
    ]),
  ),
};

describe.each(Object.entries(READERS))("%s", (_, read) => {
  test("throws the proxy's stop", async () => {
    const proxy = await setUp(saying(SHORT_LOOP), strict);
    const error = await rejection(read(proxy));
    expect(error).toBeInstanceOf(StreamStoppedError);
    expect(proxy.logged("finding").at(-1)).toMatchObject({
      rule: error.finding.rule,
      action: "stop",
    });
    expect(error.trimmed.text.trim()).toBe(ONCE);
  });

  test("finishes the same reply when the proxy lets it pass", async () => {
    await expect(read(await setUp(saying(SHORT_LOOP)))).resolves.not.toBeInstanceOf(Error);
  });
});

test.each([
  ["generateText", generateText, "period"],
  ["streamText", streamText, "finish-reason"],
])("throwIfStopped sees the stop of %s with no middleware", async (_, generate, rule) => {
  const { url } = await setUp(saying(SHORT_LOOP), strict);
  const result = await generate({ model: PROVIDERS.chat(`${url}/v1`), prompt: "Go." });
  expect((await rejection(throwIfStopped(result))).finding.rule).toBe(rule);
});

test("LangChain's last message tells of the stop", async () => {
  const { url } = await setUp(saying(SHORT_LOOP), strict);
  const model = new ChatOpenAI({
    model: "m",
    apiKey: "none",
    configuration: { baseURL: `${url}/v1` },
  });
  const agent = createAgent({ model, middleware: [langchain.guardMiddleware()] });
  const { messages } = await agent.invoke({ messages: request.messages });
  expect(messages.at(-1).response_metadata.loopbrake.action).toBe("stop");
});

test("the proxy's halt is thrown too", async () => {
  const { openai } = await setUp(saying(HEALTHY), { ...strict, agentRules: "enforce" });
  const step = [
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "ls", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "1", content: "a.txt" },
  ];
  const messages = [...request.messages, ...Array(5).fill(step).flat()];
  const error = await rejection(
    collect(guardOpenAI(openai.chat.completions.stream({ model: "m", messages }))),
  );
  expect(error.finding.rule).toBe("identical-call");
});

test("a reply that the proxy rescued is whole", async () => {
  const answers = [endless({ reasoning: SHORT_LOOP }), playing({ text: HEALTHY })];
  const { openai } = await setUp((...exchange) => answers.shift()(...exchange), {
    ...strict,
    rescue: "ask",
  });
  expect(await guardOpenAI(openai.chat.completions.stream(request)).finalContent()).toBe(HEALTHY);
});

test("an adapter that only observes throws nothing", async () => {
  const { openai } = await setUp(saying(SHORT_LOOP), strict);
  const chunks = await collect(
    guardOpenAI(openai.chat.completions.stream(request), { mode: "observe" }),
  );
  expect(chunks.at(-1).choices[0].finish_reason).toBe("repetition");
});
