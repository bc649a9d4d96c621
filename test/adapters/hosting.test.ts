/** One conversation gets the same verdicts however its guard is hosted. */
import { generateText, stepCountIs, tool } from "ai";
import fc from "fast-check";
import { createAgent, HumanMessage, tool as langchainTool } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guardSteps } from "../../src/adapters/ai-sdk/index.js";
import { checkMessages } from "../../src/adapters/history/index.js";
import { guardMiddleware } from "../../src/adapters/langchain/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { markFeedback } from "../../src/conversation/feedback.js";
import { halts } from "../../src/core/verdict.js";
import { calls, says, scriptedModel } from "./support/ai-sdk-model.js";
import { ScriptedChatModel } from "./support/langchain-model.js";

const NOTE = "<system-reminder>Go on.</system-reminder>";
const TOOLS = ["read_file", "search", "run"];
const schema = z.object({ path: z.string() });
const outputOf = (path) => (path === "gone" ? "Error: no such file" : `the contents of ${path}`);

/** A pass is a round of calls, or a reply with what answers it. Few choices make many loops. */
const call = fc.record({
  name: fc.constantFrom(...TOOLS),
  args: fc.record({ path: fc.constantFrom("a", "b", "gone") }, { noNullPrototype: true }),
});
const round = fc.record({ calls: fc.array(call, { minLength: 1, maxLength: 3 }) });
const reply = fc.record({
  text: fc.constantFrom("I will do that now.", "That is all."),
  answer: fc.constantFrom(NOTE, NOTE, NOTE, "Look again.", "Do it 7 times."),
});
const habit = fc
  .tuple(
    fc.array(fc.oneof(round, round, reply), { minLength: 1, maxLength: 3 }),
    fc.integer({ min: 1, max: 8 }),
  )
  .map(([passes, times]) => Array(times).fill(passes).flat());
const conversation = fc
  .array(habit, { minLength: 1, maxLength: 3 })
  .map((habits) => [...habits.flat(), { text: "Done." }]);

/** Keeps one guard, or with `restoring` gives one that has only a snapshot of the one before. */
async function keeper(options, restoring) {
  let agent = await createAgentGuard(options);
  return async () => {
    if (restoring)
      agent = await createAgentGuard({ ...options, restore: JSON.stringify(agent.snapshot()) });
    return agent;
  };
}

/** Drives a guard by hand until it halts, and returns the messages after each pass. */
async function byHand(passes, options, restoring) {
  const guard = await keeper(options, restoring);
  const messages = [{ role: "user", content: "Go." }];
  const requests = [];
  for (const [round, { calls = [], text, answer }] of passes.entries()) {
    const tool_calls = calls.map(({ name, args }, id) => ({
      id,
      function: { name, arguments: JSON.stringify(args) },
    }));
    messages.push({ role: "assistant", content: text, tool_calls });
    const verdicts = [];
    for (const each of calls) verdicts.push((await guard()).beforeTool({ ...each, round }));
    for (const [id, each] of calls.entries()) {
      const { action, feedback } = verdicts[id];
      const output = action === "continue" ? outputOf(each.args.path) : markFeedback(feedback);
      if (action === "continue") (await guard()).afterTool({ ...each, round }, { output });
      messages.push({ role: "tool", tool_call_id: id, content: output });
    }
    if (answer === NOTE) (await guard()).afterReply(text);
    else if (answer) (await guard()).userMessage(answer);
    if (answer) messages.push({ role: "user", content: answer });
    requests.push([...messages]);
    if ((await guard()).halted) break;
  }
  return requests;
}

async function replayed(passes, options) {
  const requests = await byHand(passes, { preset: options.preset }, false);
  for (const messages of requests) await checkMessages(messages, options);
}

/** `settings()` gives what guards one request, which takes at most `steps`. */
async function withAiSdk(passes, ended, settings) {
  const { model, seen } = scriptedModel(
    (n) =>
      passes[n].calls?.map(({ name, args }, id) => calls(name, args, `${id}`)) ?? [
        says(passes[n].text),
      ],
  );
  const messages = [{ role: "user", content: "Go." }];
  const execute = async ({ path }) => outputOf(path);
  const tools = Object.fromEntries(
    TOOLS.map((name) => [name, tool({ inputSchema: schema, execute })]),
  );
  while (!ended() && seen.prompts.length < passes.length) {
    const { response } = await generateText({ model, messages, ...(await settings(tools)) });
    const { answer } = passes[seen.prompts.length - 1];
    messages.push(...response.messages, ...(answer ? [{ role: "user", content: answer }] : []));
  }
}

async function withLangChain(passes, ended, guarding) {
  const model = new ScriptedChatModel((n) => passes[n].calls ?? passes[n].text);
  const tools = TOOLS.map((name) => langchainTool(({ path }) => outputOf(path), { name, schema }));
  const agent = createAgent({ model, tools, middleware: [guardMiddleware(guarding)] });
  let messages = [new HumanMessage("Go.")];
  while (!ended() && model.prompts.length < passes.length) {
    ({ messages } = await agent.invoke({ messages }, { recursionLimit: 400 }));
    messages.push(new HumanMessage(passes[model.prompts.length - 1].answer ?? ""));
  }
}

const aiSdkWith = (restoring, steps) => async (passes, options, ended) => {
  const guard = await keeper(options, restoring);
  await withAiSdk(passes, ended, async (tools) =>
    guardSteps(await guard(), { tools, stopWhen: stepCountIs(steps) }),
  );
};

const longLived = (passes, options) => byHand(passes, options, false);

const HOSTS = {
  "a snapshot restored at every call": (passes, options) => byHand(passes, options, true),
  "the history replayed": replayed,
  "the AI SDK with one guard": aiSdkWith(false, 200),
  "the AI SDK with a snapshot for each step": aiSdkWith(true, 1),
  "the AI SDK with a guard for each run": (passes, options, ended) =>
    withAiSdk(passes, ended, (tools) => guardSteps({ tools }, options)),
  "LangChain with a snapshot for each run": async (passes, options, ended) =>
    withLangChain(passes, ended, await keeper(options, true)),
  "LangChain with a guard for each run": (passes, options, ended) =>
    withLangChain(passes, ended, options),
};

/** What a host's guards found, up to the first halt. */
async function findingsOf(host, passes, preset) {
  const findings = [];
  const ended = () => findings.some(halts);
  await host(passes, { preset, onFinding: (finding) => findings.push(finding) }, ended);
  return findings.map(({ action, rule, evidence }) => [
    action,
    rule,
    evidence.steps.map(({ step }) => step),
  ]);
}

test.each(Object.entries(HOSTS))(
  "%s agrees with a long-lived guard",
  { timeout: 60_000 },
  async (_, host) => {
    const actions = new Set();
    const agrees = fc.asyncProperty(
      conversation,
      fc.constantFrom("strict", "balanced"),
      async (passes, preset) => {
        const expected = await findingsOf(longLived, passes, preset);
        expect(await findingsOf(host, passes, preset)).toEqual(expected);
        for (const [action] of expected) actions.add(action);
      },
    );
    await fc.assert(agrees, { seed: 11, numRuns: 25, endOnFailure: true });
    expect([...actions]).toEqual(expect.arrayContaining(["warn", "stop"]));
  },
);

describe("an AI SDK guard restored in a new process for each step", () => {
  test("halts at the step at which a long-lived one does, and its feedback is not lost", async () => {
    const passes = Array(20).fill({ calls: [{ name: "run", args: { path: "a" } }] });
    const guard = await keeper({ preset: "strict" }, true);
    const sent = [];
    const prepareStep = ({ messages }) => void sent.push(messages.at(-1).role);
    let agent = await guard();
    await withAiSdk(
      passes,
      () => agent.halted,
      async (tools) => {
        vi.resetModules();
        const fresh = await import("../../src/adapters/ai-sdk/index.js");
        agent = await guard();
        return fresh.guardSteps(agent, { tools, prepareStep, stopWhen: stepCountIs(1) });
      },
    );
    expect(sent).toEqual(["user", "tool", "tool", "user", "user"]);
  });
});
