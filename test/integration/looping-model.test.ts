import { afterAll, beforeAll, expect, test } from "vitest";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { CYCLE, OPENING } from "./support/looping-model.js";

let llama: LlamaServer;
beforeAll(async () => {
  llama = await startLlamaServer();
});
afterAll(() => llama?.close());

// The control for every test that counts decoded tokens.
test("with no guard, the model loops until its token limit", async () => {
  const response = await fetch(`${llama.origin}/v1/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ messages: [{ role: "user", content: "Go." }], max_tokens: 6000 }),
  });
  const [{ message, finish_reason }] = (await response.json()).choices;
  expect(message.content).toContain(OPENING.trimStart() + CYCLE.repeat(500));
  expect(finish_reason).toBe("length");
  expect(await llama.decodedTokens()).toBe(6000);
});
