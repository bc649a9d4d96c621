import { generateText, stepCountIs, streamText, ToolLoopAgent, tool } from "ai";
import * as ai7 from "ai-7";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guardSteps, throwIfStopped } from "../../src/adapters/ai-sdk/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { isFeedback } from "../../src/conversation/feedback.js";
import { calls, says, scriptedModel } from "./support/ai-sdk-model.js";
import { collect, LOOP, rejection } from "./support/texts.js";

const readTool = (execute) => tool({ inputSchema: z.object({ path: z.string() }), execute });
const readsA = (step: number) => [calls("read", { path: "a" }, `call-${step}`)];
const isNote = ({ role, content }) => role === "user" && isFeedback(content[0].text);

function expectEveryCallAnsweredNext(messages) {
  const ids = (message, type) =>
    [message?.content ?? []].flat().flatMap((part) => (part.type === type ? part.toolCallId : []));
  for (const [index, message] of messages.entries()) {
    expect(ids(messages[index + 1], "tool-result").sort()).toEqual(
      ids(message, "tool-call").sort(),
    );
  }
}

describe.each([
  ["streamText", streamText],
  ["generateText", generateText],
  ["ToolLoopAgent", ({ prompt, ...settings }) => new ToolLoopAgent(settings).generate({ prompt })],
])("%s", (_, generate) => {
  async function run(reply, execute, { options = {}, ...own } = {}) {
    const agent = await createAgentGuard({ preset: "strict", ...options });
    const { model, seen } = scriptedModel(reply);
    const tools = { read: readTool(execute) };
    const settings = { model, ...guardSteps(agent, { tools, stopWhen: stepCountIs(30), ...own }) };
    const again = async (prompt) => (await generate({ ...settings, prompt })).steps;
    return { agent, prompts: seen.prompts, steps: await again("Go."), again };
  }

  test("a healthy run is left alone", async () => {
    const reply = (n) => (n < 8 ? [calls("read", { path: `${n}` }, `${n}`)] : [says("Done.")]);
    const { agent, steps, prompts } = await run(reply, async ({ path }) => `contents of ${path}`);
    expect(steps.at(-1).text).toBe("Done.");
    expect(agent.halted).toBeFalsy();
    expect(prompts.flat().filter(isNote)).toEqual([]);
  });

  test("feedback follows the results and stays there, and a stop ends the loop", async () => {
    const { agent, steps, prompts } = await run(readsA, async () => "same");
    expect([agent.halted.rule, steps.length]).toEqual(["identical-call", 5]);
    expect(prompts[2].some(isNote)).toBe(false);
    expect(prompts[3].slice(-2).map(({ role }) => role)).toEqual(["tool", "user"]);
    expect(isNote(prompts[3].at(-1))).toBe(true);
    expect(prompts[4].slice(0, prompts[3].length)).toEqual(prompts[3]);
    expect(prompts[4].slice(prompts[3].length, -1).some(isNote)).toBe(false);
    expectEveryCallAnsweredNext(prompts[4]);
  });

  test("a blocked call is not run, and has the feedback for its result", async () => {
    const execute = vi.fn(async () => "same");
    const options = { rules: { "identical-call": false, stagnation: false } };
    const { agent, steps, prompts } = await run(readsA, execute, { options });
    expect(execute).toHaveBeenCalledTimes(5);
    expect(agent.halted.rule).toBe("repeated-call");
    expect(isFeedback(prompts[6].at(-1).content[0].output.value)).toBe(true);
    expectEveryCallAnsweredNext(prompts.at(-1));
    expect(steps.at(-1).content.map(({ type }) => type)).toEqual(["tool-call", "tool-error"]);
  });

  test("calls issued together are one attempt", async () => {
    const many = Array.from({ length: 6 }, (_, n) => readsA(n)[0]);
    const { agent, steps } = await run(
      (n) => (n ? [says("Done.")] : many),
      async () => "same",
    );
    expect(steps[0].toolResults).toHaveLength(6);
    expect(agent.halted).toBeFalsy();
  });

  test.each([
    ["throws", readsA, () => Promise.reject(new Error("ENOENT"))],
    ["gets invalid input", (n) => [calls("read", { file: "a" }, `${n}`)], async () => "unused"],
    ["does not exist", (n) => [calls("raed", {}, `${n}`)], async () => "unused"],
    [
      "streams its output",
      readsA,
      async function* () {
        yield `progress ${Math.random()}`;
        yield "same";
      },
    ],
  ])("a loop on a tool that %s is stopped", async (_, reply, execute) => {
    const { agent, steps } = await run(reply, execute);
    expect([agent.halted.rule, steps.length]).toEqual(["identical-call", 5]);
  });

  test("the caller's stopWhen and prepareStep still apply", async () => {
    const prepareStep = vi.fn(() => ({ system: "Be brief." }));
    const own = { stopWhen: [stepCountIs(4)], prepareStep };
    const { prompts } = await run(readsA, async () => "same", own);
    expect(prompts).toHaveLength(4);
    expect(prompts[3][0]).toMatchObject({ role: "system", content: "Be brief." });
    expect(isNote(prompts[3].at(-1))).toBe(true);
    expect(isFeedback(prepareStep.mock.lastCall[0].messages.at(-1).content)).toBe(true);
  });

  test("a person's message resumes a halted run, and the guard's own does not", async () => {
    const { again, prompts } = await run(readsA, async () => "same");
    expect(await again("[loopbrake] Try something else.")).toHaveLength(1);
    expect(await again("Try once more.")).toHaveLength(5);
    expect(prompts[6].some(isNote)).toBe(false);
  });

  test("observe mode changes nothing", async () => {
    const onFinding = vi.fn();
    const options = { mode: "observe", onFinding };
    const { steps, prompts } = await run(readsA, async () => "same", { options });
    expect(steps.flatMap((step) => step.toolResults)).toHaveLength(30);
    expect(prompts.flat().filter(isNote)).toEqual([]);
    expect(onFinding).toHaveBeenCalledWith(expect.objectContaining({ action: "stop" }));
  });
});

describe.each([
  ["streamText", streamText],
  ["generateText", generateText],
  ["version 7's streamText", ai7.streamText],
  ["version 7's generateText", ai7.generateText],
])("%s with no guard given", (_, generate) => {
  const strict = { preset: "strict" };
  const tools = { read: readTool(async ({ path }) => `contents of ${path}`) };
  const messages = [{ role: "user", content: "Go." }];

  test("runs that overlap have a guard each, and a halt says why", async () => {
    const settings = { messages, ...guardSteps({ tools, stopWhen: stepCountIs(30) }, strict) };
    const looping = scriptedModel(readsA);
    const working = scriptedModel((n) => [
      n < 9 ? calls("read", { path: `${n}` }, `call-${n}`) : says("Done."),
    ]);
    const [halted, healthy] = await Promise.all(
      [looping, working].map(({ model }) => generate({ ...settings, model })),
    );
    const [{ finding }, text] = await Promise.all([
      rejection(throwIfStopped(halted)),
      healthy.text,
    ]);
    expect([text, await halted.text]).toEqual(["Done.", `[loopbrake] ${finding.message}`]);
    expect([finding.rule, looping.seen.prompts.length]).toEqual(["identical-call", 5]);
    expect(looping.seen.prompts.map((prompt) => prompt.filter(isNote).length)).toEqual([
      0, 0, 0, 1, 2,
    ]);
  });

  test("a blocked call is not run", async () => {
    const execute = vi.fn(async () => "same");
    const options = { ...strict, rules: { "identical-call": false, stagnation: false } };
    const settings = guardSteps({ tools: { read: readTool(execute) } }, options);
    const result = await generate({
      ...settings,
      messages,
      model: scriptedModel(readsA).model,
      toolChoice: "required",
    });
    expect((await rejection(throwIfStopped(result))).finding.rule).toBe("repeated-call");
    expect(execute).toHaveBeenCalledTimes(5);
  });

  test("the model's text is guarded too", async () => {
    const { model } = scriptedModel(() => [says(LOOP)]);
    const result = await generate({ model, messages, ...guardSteps({ tools }) });
    expect(await result.rawFinishReason).toBe("repetition");
  });
});

test("a halt reaches a chat page as text and as a finding", async () => {
  const tools = { read: readTool(async () => "same") };
  const result = streamText({
    model: scriptedModel(readsA).model,
    prompt: "Go.",
    ...guardSteps({ tools }),
  });
  const chunks = await collect(result.toUIMessageStream());
  const { finding } = chunks.findLast(({ type }) => type === "text-end").providerMetadata.loopbrake;
  expect(chunks.findLast(({ type }) => type === "text-delta").delta).toContain(finding.message);
});

test("what cannot be guarded is refused", () => {
  expect(() => guardSteps({ read: readTool(() => "") })).toThrow(/tools/);
  expect(() => guardSteps({ tools: {} }, { preset: "stern" })).toThrow(/stern/);
  expect(() => guardSteps(createAgentGuard(), { tools: {} })).toThrow(/await createAgentGuard/);
});
