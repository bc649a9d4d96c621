import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, tool } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guardMiddleware } from "../../src/adapters/langchain/index.js";
import { endless, playing, startUpstream } from "../support/upstream.js";
import { LOOPING_ARGS, HEALTHY as SCRIPT } from "../support/upstream-events.js";
import { chatting } from "./support/chat-server.js";
import { ScriptedChatModel } from "./support/langchain-model.js";
import { collect, HEALTHY, LOOP, ONCE, rejection, stopRecorder } from "./support/texts.js";

const input = { messages: [{ role: "user", content: "Go." }] };

async function setUp(answer, { options = {}, inner = [], ...fields } = {}) {
  const { origin, requests } = await startUpstream(answer);
  const configuration = { baseURL: `${origin}/v1` };
  const model = new ChatOpenAI({
    model: "m",
    apiKey: "none",
    maxRetries: 0,
    configuration,
    ...fields,
  });
  const execute = vi.fn(() => "saved");
  const tools = [tool(execute, { name: "write", schema: z.object({ body: z.string() }) })];
  const agent = createAgent({ model, tools, middleware: [guardMiddleware(options), ...inner] });
  return { agent, requests, execute };
}

describe.each([
  ["invoke", (agent) => agent.invoke(input)],
  [
    "stream",
    async (agent) => {
      const stream = await agent.stream(input, { streamMode: ["messages", "values"] });
      return (await collect(stream)).findLast(([mode]) => mode === "values")[1];
    },
  ],
  ["streamEvents", async (agent) => (await agent.streamEvents(input, { version: "v3" })).output],
])("%s", (_, run) => {
  const lastMessage = async (agent) => (await run(agent)).messages.at(-1);

  test("a healthy run makes its call and gives its answer", async () => {
    const { agent, execute } = await setUp(chatting((n) => (n ? { text: HEALTHY } : SCRIPT)));
    expect((await lastMessage(agent)).text).toBe(HEALTHY);
    expect(execute).toHaveBeenCalledOnce();
  });

  test.each([false, true])(
    "a loop cancels the request (Responses: %s)",
    async (useResponsesApi) => {
      const { stops, onFinding } = stopRecorder();
      const { agent, requests } = await setUp(endless({ text: LOOP }), {
        options: { onFinding },
        useResponsesApi,
      });
      const { text, response_metadata } = await lastMessage(agent);
      expect([text, [response_metadata.loopbrake]]).toEqual([ONCE, stops]);
      expect(await requests[0].cancelled).toBe(true);
      expect(requests).toHaveLength(1);
    },
  );

  test.each([
    ["reasoning", { reasoning: LOOP }],
    ["tool-input", { args: LOOPING_ARGS }],
  ])("a loop in %s ends the run with the reason, and no tool runs", async (channel, script) => {
    const { agent, execute } = await setUp(endless(script));
    const { text, response_metadata } = await lastMessage(agent);
    expect(response_metadata.loopbrake).toMatchObject({ message: text, evidence: { channel } });
    expect(execute).not.toHaveBeenCalled();
  });
});

test("the caller's callbacks and signal still apply, and other middleware sees the model", async () => {
  const seen = [];
  const wrapModelCall = (request, handler) => {
    seen.push(request.model instanceof ChatOpenAI);
    return handler(request);
  };
  const inner = [createMiddleware({ name: "inner", wrapModelCall })];
  const { agent, requests } = await setUp(endless({ text: "Hello" }), { inner });
  const own = new AbortController();
  const callbacks = [{ handleLLMNewToken: () => own.abort() }];
  await rejection(agent.invoke(input, { callbacks, signal: own.signal }));
  expect(await requests[0].cancelled).toBe(true);
  expect(seen).toEqual([true]);
});

test("a reply that was streamed for the guard's sake keeps its finish reason", async () => {
  const { agent } = await setUp(playing({ text: HEALTHY }));
  const { response_metadata } = (await agent.invoke(input)).messages.at(-1);
  expect(response_metadata.finish_reason).toBe("stop");
});

test("a model that cannot stream is judged when its reply is whole", async () => {
  const agent = createAgent({
    model: new ScriptedChatModel(() => LOOP),
    middleware: [guardMiddleware()],
  });
  expect((await agent.invoke(input)).messages.at(-1).text).toBe(ONCE);
});
