import { Agent, MemorySession, run } from "@openai/agents";
import { describe, expect, test, vi } from "vitest";
import { guardOpenAI } from "../../src/adapters/openai/index.js";
import {
  guardRunner,
  RunHaltedError,
  StreamStoppedError,
} from "../../src/adapters/openai-agents/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { endless, playing, startUpstream } from "../support/upstream.js";
import { LOOPING_ARGS, HEALTHY as SCRIPT } from "../support/upstream-events.js";
import { chatting } from "./support/chat-server.js";
import { runnerAt, writer } from "./support/openai-agents.js";
import { collect, HEALTHY, LOOP, ONCE, rejection, tokens } from "./support/texts.js";

const strict = { preset: "strict" };

describe.each([
  ["chat completions", false],
  ["Responses", true],
])("a streamed run over %s", (_, useResponses) => {
  async function start(answer, agent = writer()) {
    const { origin, requests } = await startUpstream(answer);
    const runner = guardRunner(runnerAt(origin, useResponses));
    return { result: await runner.run(agent, "Go.", { stream: true }), requests };
  }

  test("is left alone when healthy", async () => {
    const { result } = await start(playing({ text: HEALTHY }));
    expect((await collect(result.toTextStream())).join("")).toBe(HEALTHY);
    expect(result.finalOutput).toBe(HEALTHY);
  });

  test.each([
    ["its events", (result) => collect(result)],
    ["its text", (result) => collect(result.toTextStream())],
    ["only its end", (result) => result.completed],
  ])("is stopped and cancelled for one who reads %s", async (_, read) => {
    const { result, requests } = await start(endless({ text: LOOP }));
    const error = await rejection(read(result));
    expect(error).toBeInstanceOf(StreamStoppedError);
    expect(error.trimmed.text.trim()).toBe(ONCE);
    expect(await requests[0].cancelled).toBe(true);
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["reasoning", { reasoning: LOOP }],
    ["tool-input", { args: LOOPING_ARGS }],
  ])("is stopped in %s, and no tool runs", async (channel, script) => {
    const execute = vi.fn();
    const { result } = await start(playing(script), writer(execute));
    expect((await rejection(result.completed)).finding.evidence.channel).toBe(channel);
    expect(execute).not.toHaveBeenCalled();
  });
});

test("a loop in the answer of a run that is not streamed fails it too", async () => {
  const { origin } = await startUpstream(chatting(() => ({ text: LOOP })));
  const error = await rejection(guardRunner(runnerAt(origin)).run(writer(), "Go."));
  expect(error.trimmed.text.trim()).toBe(ONCE);
});

test("a model of the agent's own, which gives only the SDK's events, is stopped", async () => {
  let given = 0;
  async function* getStreamedResponse() {
    for (const delta of tokens(LOOP)) yield { type: "output_text_delta", delta, nth: given++ };
  }
  const { origin } = await startUpstream(() => {});
  const agent = new Agent({ name: "Own", model: { getStreamedResponse } });
  const result = await guardRunner(runnerAt(origin)).run(agent, "Go.", { stream: true });
  expect(await rejection(result.completed)).toBeInstanceOf(StreamStoppedError);
  expect(given).toBeLessThan(tokens(LOOP).length / 4);
});

describe.each([false, true])("the tool loop, with stream: %s", (stream) => {
  async function setUp(reply, guarding = strict, config?) {
    const { origin, requests } = await startUpstream(chatting(reply));
    const runner = guardRunner(runnerAt(origin, false, config), guarding);
    async function ask(input, agent = writer(), options = {}) {
      const result = await runner.run(agent, input, { stream, maxTurns: 40, ...options });
      await result.completed;
      return result;
    }
    return { ask, sent: () => requests.map(({ body }) => JSON.parse(body).messages) };
  }
  const looping = () => ({ args: SCRIPT.args });
  const feedbackIn = (messages) => JSON.stringify(messages).split("[loopbrake]").length - 1;

  test("is warned, then halted, and goes on when a person speaks", async () => {
    const { ask, sent } = await setUp(looping);
    const error = await rejection(ask("Go."));
    expect(error).toBeInstanceOf(RunHaltedError);
    expect(error.finding.rule).toBe("identical-call");
    expect(sent().map(feedbackIn)).toEqual([0, 0, 0, 1, 2]);
    expect(sent()[4].slice(0, sent()[3].length)).toEqual(sent()[3]);

    await rejection(
      ask([
        ...error.history,
        { role: "user", content: "<system-reminder>Go on.</system-reminder>" },
      ]),
    );
    expect(sent()).toHaveLength(5);
    await rejection(ask([...error.history, { role: "user", content: "Try again." }]));
    expect(sent().length).toBeGreaterThan(6);
  });

  test("gives runs that overlap a guard each", async () => {
    const working = ({ length }) =>
      length > 18
        ? { text: "Done." }
        : { args: JSON.stringify({ path: `${length}`, body: `${length}` }) };
    const { ask } = await setUp((_, { messages }) =>
      messages[0].content === "Loop." ? looping() : working(messages),
    );
    const agent = writer(({ path }) => `saved ${path}`);
    const [error, result] = await Promise.all([
      rejection(ask("Loop.", agent)),
      ask("Work.", agent),
    ]);
    expect([error.name, result.finalOutput]).toEqual(["RunHaltedError", "Done."]);
  });

  test("halts agents that hand over to each other", async () => {
    const [first, second] = ["A", "B"].map((name) => new Agent({ name, model: "m" }));
    first.handoffs = [second];
    second.handoffs = [first];
    const { ask } = await setUp(
      (_, { tools }) => ({ name: tools[0].function.name, args: "{}" }),
      {},
    );
    expect(await rejection(ask("Go.", first))).toBeInstanceOf(RunHaltedError);
  });

  test("works with a guard that is kept, a session and the runner's own filter", async () => {
    const guard = await createAgentGuard(strict);
    const callModelInputFilter = ({ modelData }) => ({ ...modelData, instructions: "Be brief." });
    const { ask, sent } = await setUp((n) => (n < 4 ? looping() : { text: "Done." }), guard, {
      callModelInputFilter,
    });
    const session = new MemorySession();
    await ask("Go.", writer(), { session });
    expect(guard.report().counters.steps).toBe(4);
    expect(sent()[4][0]).toEqual({ role: "system", content: "Be brief." });
    expect(feedbackIn(await session.getItems())).toBe(0);
  });
});

test("what cannot be guarded is refused at once", async () => {
  const { origin, requests } = await startUpstream(playing({ text: HEALTHY }));
  const runner = runnerAt(origin);
  expect(() => guardRunner(run)).toThrow(/new Runner/);
  expect(() => guardRunner(writer())).toThrow(/new Runner/);
  await expect(
    guardRunner(runner).run(writer(), "Go.", { previousResponseId: "r" }),
  ).rejects.toThrow(/only the server/);
  expect(requests).toEqual([]);
  const result = await runner.run(writer(), "Go.", { stream: true });
  expect(() => guardOpenAI(result)).toThrow(/loopbrake\/openai-agents/);
  await result.completed;
});
