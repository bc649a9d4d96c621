/** Beside an older SDK, an adapter either guards or says that it cannot. It never does nothing. */
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { endless, startUpstream } from "../support/upstream.js";
import { LOOP } from "../support/upstream-events.js";
import { installPackedBuild, run } from "./support/packed.js";

const OLDER = {
  openai: "4.104.0",
  "openai-5": "npm:openai@5.23.2",
  "@anthropic-ai/sdk": "0.39.0",
  "@google/genai": "1.0.0",
  ai: "5.0.299",
  "@ai-sdk/openai": "2.0.140",
  "ai-4": "npm:ai@4.3.19",
  "@openai/agents": "0.2.1",
  zod: "3.25.76",
};

let cwd: string;
beforeAll(async () => {
  cwd = await installPackedBuild(OLDER, "--legacy-peer-deps");
}, 600_000);
afterAll(() => rm(cwd, { recursive: true }));

/** Runs a program against a server that loops. Gives its text, and its error's message if any. */
async function resultOf(program: string) {
  const { origin, requests } = await startUpstream(endless({ text: LOOP }));
  const source = `
    const [origin, baseURL, apiKey, options] = ["${origin}", "${origin}/v1", "none", { trim: true }];
    const chat = { model: "m", messages: [{ role: "user", content: "Go." }], max_tokens: 9000 };
    const result = { text: "" };
    const show = (text) => (result.text += text);
    const onError = ({ error }) => (result.error = error.message);
    try { ${program} } catch (error) { onError({ error }); }
    console.log(JSON.stringify(result));`;
  await writeFile(join(cwd, "program.js"), source);
  const { stdout } = await run(process.execPath, ["program.js"], { cwd });
  return { ...JSON.parse(stdout), requests };
}

const openaiHelper = (name: string) => `
  const client = new (await import("${name}")).OpenAI({ baseURL, apiKey });
  const { guardOpenAI } = await import("loopbrake/openai");
  const helper = (client.beta.chat ?? client.chat).completions.stream(chat);
  await guardOpenAI(helper, options).on("content", show).done();`;

const streamText = (settings: string, fetch = "undefined") => `
  const { streamText, wrapLanguageModel } = await import("ai");
  const { createOpenAI } = await import("@ai-sdk/openai");
  const { guardMiddleware, guardSteps } = await import("loopbrake/ai-sdk");
  const model = createOpenAI({ baseURL, apiKey, fetch: ${fetch} }).chat("m");
  for await (const text of streamText({ model, prompt: "Go.", onError, ${settings} }).textStream) {
    show(text);
  }`;

test.each(
  Object.entries({
    "openai 4": openaiHelper("openai"),
    "openai 5": openaiHelper("openai-5"),
    "@anthropic-ai/sdk 0.39, whose bodies are Node streams": `
      const client = new (await import("@anthropic-ai/sdk")).Anthropic({ baseURL: origin, apiKey });
      const { guardAnthropic } = await import("loopbrake/anthropic");
      await guardAnthropic(client.messages.stream(chat), options).on("text", show).done();`,
    "@google/genai 1": `
      const { GoogleGenAI } = await import("@google/genai");
      const { guardGoogleGenAI } = await import("loopbrake/google-genai");
      const client = new GoogleGenAI({ vertexai: false, apiKey, httpOptions: { baseUrl: origin } });
      const session = guardGoogleGenAI(client, options).chats.create({ model: "m" });
      for await (const { text } of await session.sendMessageStream({ message: "Go." })) show(text);`,
    "ai 5, through guardFetch": streamText(
      "",
      '(await import("loopbrake/fetch")).guardFetch(options)',
    ),
  }),
)("%s is stopped and trimmed", async (_, program) => {
  const { text, requests } = await resultOf(program);
  expect(text).toMatch(/^(Wait, I should check that again before answering\. ?){1,8}$/);
  expect(await requests[0].cancelled).toBe(true);
});

test.each(
  Object.entries({
    "ai 5's middleware": streamText(
      "model: wrapLanguageModel({ model, middleware: guardMiddleware() })",
    ),
    "ai 5's tool loop": streamText("...guardSteps({ tools: {} })"),
    "ai 4's tool loop": `
      const { jsonSchema, tool } = await import("ai-4");
      const { guardSteps } = await import("loopbrake/ai-sdk");
      guardSteps({ tools: { look: tool({ parameters: jsonSchema({}), execute() {} }) } });`,
    "@openai/agents 0.2": `
      const { guardRunner } = await import("loopbrake/openai-agents");
      guardRunner(new (await import("@openai/agents")).Runner());`,
  }),
)("%s is refused before any request", async (_, program) => {
  const { error, requests } = await resultOf(program);
  expect(error).toMatch(/^guard\w+ needs .*; use loopbrake\/fetch$/);
  expect(requests).toEqual([]);
});
