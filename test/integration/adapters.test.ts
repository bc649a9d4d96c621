import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { streamText, wrapLanguageModel } from "ai";
import { afterAll, beforeAll, expect, test } from "vitest";
import { guardMiddleware, throwIfStopped } from "../../src/adapters/ai-sdk/index.js";
import { guardAnthropic } from "../../src/adapters/anthropic/index.js";
import { guardOpenAI } from "../../src/adapters/openai/index.js";
import { withRecovery } from "../../src/adapters/recovery/index.js";
import { findStop } from "../../src/adapters/shared/stopped.js";
import { clientsOf } from "../adapters/support/clients.js";
import { collect, rejection, stopRecorder } from "../adapters/support/texts.js";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { CYCLE, OPENING } from "./support/looping-model.js";

const model = "looping";
const messages = [{ role: "user", content: "Go." }];
const chat = { model, messages, max_tokens: 6000 };
const response = { model, input: "Go.", max_output_tokens: 6000 };

let llama: LlamaServer;
beforeAll(async () => {
  llama = await startLlamaServer();
});
afterAll(() => llama?.close());

const openai = () => clientsOf(llama.origin).openai;
const anthropic = () => clientsOf(llama.origin).anthropic;

const iterating = (guard, create) => async (options) => collect(guard(await create(), options));

const clients = {
  "openai chat": iterating(guardOpenAI, () =>
    openai().chat.completions.create({ ...chat, stream: true }),
  ),
  "openai completions": iterating(guardOpenAI, () =>
    openai().completions.create({ model, prompt: "Go.", max_tokens: 6000, stream: true }),
  ),
  "openai Responses": iterating(guardOpenAI, () =>
    openai().responses.create({ ...response, stream: true }),
  ),
  "openai chat helper": (options) =>
    guardOpenAI(openai().chat.completions.stream(chat), options).done(),
  Anthropic: iterating(guardAnthropic, () =>
    anthropic().messages.create({ ...chat, stream: true }),
  ),
  "Anthropic helper": (options) =>
    guardAnthropic(anthropic().messages.stream(chat), options).done(),
  "AI SDK"(options) {
    const provider = createOpenAICompatible({ name: "llama", baseURL: `${llama.origin}/v1` });
    const guarded = wrapLanguageModel({
      model: provider(model),
      middleware: guardMiddleware(options),
    });
    return throwIfStopped(streamText({ model: guarded, messages, maxOutputTokens: 6000 }));
  },
};

test.for(Object.keys(clients))("%s stops a 6,000-token generation", async (name, { annotate }) => {
  const { stops, onFinding } = stopRecorder();
  const stop = findStop(await rejection(clients[name]({ onFinding })));
  expect(stops).toEqual([stop.finding]);
  expect(stop.trimmed.text.trim()).toBe((OPENING + CYCLE).trim());

  const decoded = await llama.decodedTokens();
  await annotate(`${decoded} tokens decoded`);
  expect(decoded).toBeGreaterThanOrEqual(stop.text.trim().split(" ").length);
  expect(decoded).toBeLessThan(1000);
});

test("the server accepts recovery's retry, and the second stop gives up", async () => {
  const pass = ({ messages }) =>
    guardOpenAI(openai().chat.completions.stream({ ...chat, messages })).done();
  const error = await rejection(withRecovery(messages, pass));
  expect(error.findings).toMatchObject([{ rule: "period" }, { rule: "period" }]);
  expect(await llama.decodedTokens()).toBeLessThan(1000);
});
