/** The model is built to finish under a penalty: this shows the mechanism, and no gain. */
import OpenAI from "openai";
import { afterAll, beforeAll, expect, test } from "vitest";
import { guardFetch } from "../../src/fetch/index.js";
import { MESSAGES, spawnProxy } from "../proxy/support.js";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { ANSWER, CYCLE, OPENING, wearyModel } from "./support/looping-model.js";

const CHAT = { model: "looping", messages: MESSAGES, max_tokens: 6000, seed: 21 };

/** The model reads its own text back as bytes, so the second pass begins with the opening again. */
const PASS = `${OPENING}(${CYCLE})+`;

let llama: LlamaServer;
beforeAll(async () => {
  llama = await startLlamaServer(wearyModel());
});
afterAll(() => llama?.close());

function expectFinished({ choices: [{ message, finish_reason }], loopbrake }) {
  expect(message.content).toMatch(new RegExp(`^ ?${PASS.trim()} ?${PASS}${ANSWER}$`));
  expect([finish_reason, loopbrake.rescued]).toEqual(["stop", true]);
}

test("through the proxy, an answer that loops is finished, and so is the next turn's", async () => {
  const { openai } = await spawnProxy(llama.origin, ["--trim", "--rescue", "llama.cpp"]);
  const first = await openai.chat.completions.create(CHAT);
  expectFinished(first);
  const messages = [...MESSAGES, first.choices[0].message, { role: "user", content: "And now?" }];
  expectFinished(await openai.chat.completions.create({ ...CHAT, messages }));
});

test("through guardFetch, a stream of both passes is one reply", async () => {
  const fetch = guardFetch({ trim: true, rescue: "llama.cpp" });
  const openai = new OpenAI({ baseURL: `${llama.origin}/v1`, apiKey: "none", fetch });
  expectFinished(await openai.chat.completions.stream(CHAT).finalChatCompletion());
});

test("the temperature alone would not get the model out", async () => {
  const { openai } = await spawnProxy(llama.origin);
  const { choices } = await openai.chat.completions.create({ ...CHAT, temperature: 0.7 });
  expect(choices[0].finish_reason).toBe("repetition");
});
