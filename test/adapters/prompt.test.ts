/** An adapter that sees the request passes its text to the stream guards. */
import { ChatOpenAI } from "@langchain/openai";
import { streamText, wrapLanguageModel } from "ai";
import { createAgent } from "langchain";
import { expect, test, vi } from "vitest";
import { guardMiddleware, guardSteps } from "../../src/adapters/ai-sdk/index.js";
import { guardAnthropic } from "../../src/adapters/anthropic/index.js";
import { guardGoogleGenAI } from "../../src/adapters/google-genai/index.js";
import * as langchain from "../../src/adapters/langchain/index.js";
import { guardRunner } from "../../src/adapters/openai-agents/index.js";
import { createStreamGuard } from "../../src/stream/guard.js";
import { playing, startUpstream } from "../support/upstream.js";
import { says, scriptedModel } from "./support/ai-sdk-model.js";
import { clientsOf } from "./support/clients.js";
import { runnerAt, writer } from "./support/openai-agents.js";
import { collect } from "./support/texts.js";

vi.mock("../../src/stream/guard.js", { spy: true });

const text = "I will not talk in class.";
const { model } = scriptedModel(() => [says(text)]);
const messagesOf = (content) => [{ role: "user", content }];

const ADAPTERS = {
  "the AI SDK's middleware": (_, prompt) =>
    streamText({ model: wrapLanguageModel({ model, middleware: guardMiddleware() }), prompt }).text,
  "the AI SDK's tool loop": (_, prompt) =>
    streamText({ model, prompt, ...guardSteps({ tools: {} }) }).text,
  "Anthropic's helper": (origin, prompt) =>
    guardAnthropic(
      clientsOf(origin).anthropic.messages.stream({
        model: "m",
        max_tokens: 9,
        messages: messagesOf(prompt),
      }),
    ).finalText(),
  async "@google/genai"(origin, contents) {
    const { models } = guardGoogleGenAI(clientsOf(origin).genai);
    const chunks = await collect(await models.generateContentStream({ model: "m", contents }));
    return chunks.map((chunk) => chunk.text).join("");
  },
  async "@openai/agents"(origin, prompt) {
    const result = await guardRunner(runnerAt(origin)).run(writer(), prompt, { stream: true });
    return (await collect(result.toTextStream())).join("");
  },
  async LangChain(origin, prompt) {
    const chatModel = new ChatOpenAI({
      model: "m",
      apiKey: "none",
      configuration: { baseURL: `${origin}/v1` },
    });
    const agent = createAgent({ model: chatModel, middleware: [langchain.guardMiddleware()] });
    return (await agent.invoke({ messages: messagesOf(prompt) })).messages.at(-1).text;
  },
};

test.each(Object.entries(ADAPTERS))("%s passes the request's text on", async (name, ask) => {
  const { origin } = await startUpstream(playing({ text }));
  const prompt = `Write 400 lines about ${name}.`;
  expect(await ask(origin, prompt)).toBe(text);
  expect(vi.mocked(createStreamGuard).mock.lastCall[0].prompt).toContain(prompt);
});
