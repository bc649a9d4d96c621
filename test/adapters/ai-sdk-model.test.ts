import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  simulateStreamingMiddleware,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import {
  guardMiddleware,
  StreamStoppedError,
  throwIfStopped,
} from "../../src/adapters/ai-sdk/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { calls, says, scriptedModel } from "./support/ai-sdk-model.js";
import { collect, HEALTHY, LOOP, ONCE, rejection, stopRecorder } from "./support/texts.js";

function setUp(content, options?, inner = []) {
  const { model, seen } = scriptedModel(() => content);
  const execute = vi.fn(async () => "written");
  const settings = {
    model: wrapLanguageModel({ model, middleware: [guardMiddleware(options), ...inner] }),
    tools: { write: tool({ inputSchema: z.object({ text: z.string() }), execute }) },
    prompt: "Go.",
  };
  return { settings, unguarded: { ...settings, model }, seen, execute };
}

describe.each([
  ["streamText", streamText],
  ["generateText", generateText],
])("%s", (_, generate) => {
  const lastStep = async (settings) => (await (await generate(settings)).steps).at(-1);

  test("a healthy step is the same as without the guard", async () => {
    const content = [
      { type: "reasoning", text: "Hm." },
      says(HEALTHY),
      calls("write", { text: "a" }, "1"),
    ];
    const { settings, unguarded } = setUp(content);
    const { content: expected, finishReason, usage } = await lastStep(unguarded);
    expect(await lastStep(settings)).toMatchObject({ content: expected, finishReason, usage });
    expect(expected.at(-1).output).toBe("written");
    await throwIfStopped(await generate(settings));
  });

  test.each(["text", "reasoning"])("a loop in %s ends the step with the finding", async (type) => {
    const { stops, onFinding } = stopRecorder();
    const result = await generate(setUp([{ type, text: LOOP }], { onFinding }).settings);
    const [step] = await result.steps;
    expect(step).toMatchObject({ finishReason: "other", rawFinishReason: "repetition" });
    expect(stops).toEqual([step.providerMetadata.loopbrake.finding]);
    expect(stops[0].evidence.channel).toBe(type);
    expect(step.content).toMatchObject([{ type, text: expect.stringContaining(ONCE) }]);

    const error = await rejection(throwIfStopped(result));
    expect(error).toBeInstanceOf(StreamStoppedError);
    expect(error.trimmed[type].trim()).toBe(ONCE);
  });

  test("a budget ends the step as a length", async () => {
    const { settings } = setUp([says(HEALTHY)], { rules: { "pass-budget": { maxBytes: 20 } } });
    expect(await lastStep(settings)).toMatchObject({ finishReason: "length" });
  });

  test("after a stop in its arguments no call is run or left without a result", async () => {
    const content = [
      says("Writing."),
      calls("write", { text: "a" }, "1"),
      calls("write", { text: LOOP }, "2"),
    ];
    const { settings, execute } = setUp(content);
    const step = await lastStep(settings);
    expect(step.providerMetadata.loopbrake.finding.evidence.channel).toBe("tool-input");
    expect(step.response.messages).toMatchObject([{ content: [{ text: "Writing." }] }]);
    expect(execute).not.toHaveBeenCalled();
  });

  test("each block has its own guard", async () => {
    const rules = { "pass-budget": { maxBytes: 100 } };
    const same = { text: HEALTHY };
    const content = [
      says(HEALTHY),
      says(HEALTHY),
      calls("write", same, "1"),
      calls("write", same, "2"),
    ];
    expect((await lastStep(setUp(content, { rules }).settings)).toolResults).toHaveLength(2);
  });
});

test("a stop cancels the provider's stream, and textStream ends there", async () => {
  const { settings, seen } = setUp([says(LOOP)]);
  const text = (await collect(streamText(settings).textStream)).join("");
  expect(text.length).toBeLessThan(LOOP.length / 4);
  expect(LOOP.startsWith(text)).toBe(true);
  await vi.waitFor(() => expect(seen.cancelled).toBe(1));
});

test("a call that arrives whole is guarded too", async () => {
  const content = [calls("write", { text: LOOP }, "1")];
  const { settings, execute } = setUp(content, {}, [simulateStreamingMiddleware()]);
  expect(await streamText(settings).rawFinishReason).toBe("repetition");
  expect(execute).not.toHaveBeenCalled();
});

test.each([
  ["text", says(LOOP)],
  ["reasoning", { type: "reasoning", text: LOOP }],
  ["tool-input", calls("write", { text: LOOP }, "1")],
])("a stop in %s reaches a chat page, whose next request is sound", async (channel, content) => {
  const { settings, seen } = setUp([content]);
  const stream = streamText(settings).toUIMessageStream();
  const message = (await collect(readUIMessageStream({ stream }))).at(-1);
  const { finding } = message.parts.at(-1).providerMetadata.loopbrake;
  expect(finding.evidence.channel).toBe(channel);

  const next = { role: "user", parts: [{ type: "text", text: "Why?" }] };
  await generateText({ ...settings, prompt: await convertToModelMessages([message, next]) });
  for (const { content } of seen.prompts[1]) {
    expect(content.length).toBeGreaterThan(0);
    expect(content.map(({ text }) => text)).not.toContain("");
  }
});

test("a halted agent guard says so in the model's place", async () => {
  const agent = await createAgentGuard({ preset: "strict" });
  while (!agent.halted) agent.afterTool({ name: "ls", args: {} }, { output: "same" });
  const { settings, seen } = setUp([says(HEALTHY)], agent);
  expect(await streamText(settings).text).toContain(agent.halted.message);
  expect(seen.prompts).toEqual([]);
});

test("a copy of a stopped result still throws", async () => {
  const { providerMetadata } = await generateText(setUp([says(LOOP)]).settings);
  const error = await rejection(throwIfStopped(structuredClone({ providerMetadata })));
  expect(error.finding).toEqual(providerMetadata.loopbrake.finding);
});

test("a bad option is thrown before any request", () => {
  expect(() => guardMiddleware({ rules: { peroid: false } })).toThrow(/peroid/);
});
