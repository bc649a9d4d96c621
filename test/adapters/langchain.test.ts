import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createAgent, createMiddleware, ToolMessage, tool } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { guardMiddleware } from "../../src/adapters/langchain/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { isFeedback } from "../../src/conversation/feedback.js";
import { ScriptedChatModel } from "./support/langchain-model.js";

const read = (path: unknown) => ({ name: "read", args: { path } });
const readsA = () => [read("a")];
const onceThenDone = (calls) => (request) => (request ? [] : calls);
const strict = (options = {}) => createAgentGuard({ preset: "strict", ...options });
const isNote = (message) => message.type === "human" && isFeedback(message.content);

function setUp(middleware, reply, execute, more = {}) {
  const model = new ScriptedChatModel(reply);
  const tools = [tool(execute, { name: "read", schema: z.object({ path: z.string() }) })];
  const agent = createAgent({ model, tools, middleware, ...more });
  const ask = (content = "Go.", config?) =>
    agent.invoke({ messages: [{ role: "user", content }] }, config);
  return { agent, ask, prompts: model.prompts };
}

test("a healthy run that just fits the default recursion limit still fits", async () => {
  const reply = (n) => (n < 11 ? [read(`${n}`)] : []);
  const { ask, prompts } = setUp(
    [guardMiddleware(await strict())],
    reply,
    ({ path }) => `in ${path}`,
  );
  expect((await ask()).messages.at(-1).text).toBe("Done.");
  expect(prompts.flat().filter(isNote)).toEqual([]);
});

test("feedback follows all of a round's results, and a stop ends the run", async () => {
  const guard = await strict();
  const { ask, prompts } = setUp(
    [guardMiddleware(guard)],
    () => [read("a"), read("a")],
    () => "same",
  );
  const { messages } = await ask();
  expect(prompts).toHaveLength(5);
  expect(prompts[2].some(isNote)).toBe(false);
  expect(prompts[3].slice(-4).map(({ type }) => type)).toEqual(["ai", "tool", "tool", "human"]);
  expect(isNote(prompts[3].at(-1))).toBe(true);
  expect(prompts[4][prompts[3].length - 1].content).toBe(prompts[3].at(-1).content);
  expect(messages.filter(ToolMessage.isInstance)).toHaveLength(10);
  expect(messages.at(-1)).toMatchObject({
    content: guard.halted.message,
    response_metadata: { loopbrake: { action: "stop", rule: "identical-call" } },
  });
});

test("a blocked call is not run, and has the feedback for its result", async () => {
  const guard = await strict({ rules: { "identical-call": false, stagnation: false } });
  const execute = vi.fn(() => "same");
  const { messages } = await setUp([guardMiddleware(guard)], readsA, execute).ask();
  const results = messages.filter(ToolMessage.isInstance);
  expect(execute).toHaveBeenCalledTimes(5);
  expect(results.map(({ content }) => isFeedback(content)).indexOf(true)).toBe(5);
  expect(results.map((result) => result.tool_call_id)).toEqual(
    messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id),
  );
  expect(guard.halted.rule).toBe("repeated-call");
});

const asCommand = (_, { toolCallId }) =>
  new Command({
    update: { messages: [new ToolMessage({ content: "same", tool_call_id: toolCallId })] },
  });

test.each([
  ["throws", read("a"), () => Promise.reject(new Error("ENOENT"))],
  ["gets invalid input", read(7), () => "unused"],
  ["does not exist", { name: "raed", args: {} }, () => "unused"],
  ["returns a command", read("a"), asCommand],
])(
  "a tool that %s answers as it would unguarded, and its loop is stopped",
  async (_, call, execute) => {
    const firstResult = ({ messages }) => [
      messages[2].status,
      messages[2].text.split("\n    at ")[0],
    ];
    const unguarded = await setUp([], onceThenDone([call]), execute).ask();
    const { ask, prompts } = setUp([guardMiddleware(await strict())], () => [call], execute);
    expect(firstResult(await ask())).toEqual(firstResult(unguarded));
    expect(prompts).toHaveLength(5);
    expect(isNote(prompts[3].at(-1))).toBe(true);
  },
);

test("an interrupt still pauses the graph, and the run resumes", async () => {
  const config = { configurable: { thread_id: "t" } };
  const { agent, ask } = setUp(
    [guardMiddleware(await strict())],
    onceThenDone([read("a")]),
    () => interrupt("May I?"),
    { checkpointer: new MemorySaver() },
  );
  expect((await ask("Go.", config)).__interrupt__).toMatchObject([{ value: "May I?" }]);
  const { messages } = await agent.invoke(new Command({ resume: "Yes." }), config);
  expect(messages.slice(-2).map(({ text }) => text)).toEqual(["Yes.", "Done."]);
});

test("another middleware's error still fails the run", async () => {
  const forbid = createMiddleware({
    name: "forbid",
    wrapToolCall: () => Promise.reject(new Error("not allowed")),
  });
  const { ask } = setUp([guardMiddleware(await strict()), forbid], readsA, () => "unused");
  await expect(ask()).rejects.toThrow("not allowed");
});

test("each thread has its own guard, and a person's message resumes a halted one", async () => {
  const guards = { a: await strict(), b: await strict() };
  const middleware = guardMiddleware(async ({ configurable }) => guards[configurable.thread_id]);
  const { ask } = setUp([middleware], readsA, () => "same", { checkpointer: new MemorySaver() });
  const resultsIn = async (thread_id: string) =>
    (await ask("Go.", { configurable: { thread_id } })).messages.filter(ToolMessage.isInstance);
  expect(await Promise.all(["a", "b"].map(resultsIn))).toMatchObject([
    { length: 5 },
    { length: 5 },
  ]);
  expect(await resultsIn("a")).toHaveLength(10);
});

test("a factory is called once a run, so one that makes a new guard guards", async () => {
  const factory = vi.fn(() => strict());
  const { ask, prompts } = setUp(
    [guardMiddleware(factory)],
    () => [read("a"), read("a")],
    () => "same",
  );
  expect((await ask()).messages.at(-1).response_metadata.loopbrake.rule).toBe("identical-call");
  expect([factory.mock.calls.length, prompts.length]).toEqual([1, 5]);
  await ask();
  expect([factory.mock.calls.length, prompts.length]).toEqual([2, 10]);
});

test("with no guard given, runs that overlap have one each", async () => {
  const reply = (_, messages) =>
    messages[0].text === "Loop."
      ? readsA()
      : messages.length < 20
        ? [read(`${messages.length}`)]
        : [];
  const middleware = guardMiddleware({ preset: "strict" });
  const { ask } = setUp([middleware], reply, ({ path }) => `in ${path}`);
  const [looping, healthy] = await Promise.all([ask("Loop."), ask("Work.")]);
  expect(looping.messages.filter(ToolMessage.isInstance)).toHaveLength(5);
  expect(healthy.messages.at(-1).text).toBe("Done.");
});

test("a run's own guard goes on counting after each interrupt", async () => {
  const config = { configurable: { thread_id: "t" } };
  const middleware = guardMiddleware({ preset: "strict" });
  const checkpointer = new MemorySaver();
  const { agent, ask } = setUp([middleware], readsA, () => interrupt("May I?"), { checkpointer });
  let result = await ask("Go.", config);
  for (let asked = 0; result.__interrupt__ && asked < 9; asked++) {
    result = await agent.invoke(new Command({ resume: "same" }), config);
  }
  expect(result.messages.filter(ToolMessage.isInstance)).toHaveLength(5);
  expect(result.messages.at(-1).response_metadata.loopbrake.rule).toBe("identical-call");
});

test("what is no guard is refused", async () => {
  expect(() => guardMiddleware(createAgentGuard())).toThrow(/await createAgentGuard/);
  expect(() => guardMiddleware({ restore: "{}" })).toThrow(/restore/);
  const { ask } = setUp([guardMiddleware(() => ({}))], readsA, () => "unused");
  await expect(ask()).rejects.toThrow(/await createAgentGuard/);
});
