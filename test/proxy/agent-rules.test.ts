import { expect, test } from "vitest";
import { isFeedback, markFeedback } from "../../src/conversation/feedback.js";
import { playing } from "../support/upstream.js";
import { DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { MESSAGES, setUp } from "./support.js";

const { chat } = DIALECTS;
const user = (content) => ({ role: "user", content });

/** Under `strict`, the same call and result warn at the third time and stop at the fifth. */
const options = { preset: "strict" };
const enforcing = { options, agentRules: "enforce" };

const ROUNDS = {
  chat: (id) => [
    {
      role: "assistant",
      tool_calls: [{ id, type: "function", function: { name: "ls", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: id, content: "a.txt" },
  ],
  responses: (call_id) => [
    { type: "function_call", call_id, name: "ls", arguments: "{}" },
    { type: "function_call_output", call_id, output: "a.txt" },
  ],
  anthropic: (id) => [
    { role: "assistant", content: [{ type: "tool_use", id, name: "ls", input: {} }] },
    user([{ type: "tool_result", tool_use_id: id, content: "a.txt" }]),
  ],
  ollama: () => [
    { role: "assistant", tool_calls: [{ function: { name: "ls", arguments: {} } }] },
    { role: "tool", tool_name: "ls", content: "a.txt" },
  ],
};

const rounds = (count: number, name = "chat") =>
  Array.from({ length: count }, (_, at) => ROUNDS[name](`call_${at}`)).flat();
const run = (count: number, name = "chat") => [...MESSAGES, ...rounds(count, name)];

test("by default a growing history is only observed, and each finding is logged once", async () => {
  const { post, upstream, logged } = await setUp(playing(HEALTHY), { options });
  for (let count = 1; count <= 7; count++) {
    expect(await (await post(chat.path, { messages: run(count) })).text()).toBe(chat.wire(HEALTHY));
    expect(JSON.parse(upstream.requests.at(-1).body).messages).toEqual(run(count));
  }
  const found = logged("finding").filter(({ rule }) => rule === "identical-call");
  expect(found[0]).toMatchObject({ action: "warn", enforced: false });
  expect(found.filter(({ action }) => action === "stop")).toMatchObject([{ enforced: false }]);
});

test.each(Object.keys(ROUNDS))(
  "%s: enforced, a warning goes in the tool result and a halt is not sent on",
  async (name) => {
    const { path, protocol } = DIALECTS[name];
    const { post, upstream } = await setUp(playing(HEALTHY), enforcing);
    const send = async (count) =>
      (await post(path, { [protocol.messagesField]: run(count, name), stream: false })).json();

    expect((await send(3)).loopbrake).toBeUndefined();
    const sent = JSON.parse(upstream.requests[0].body)[protocol.messagesField];
    expect(sent.slice(0, -1)).toEqual(run(3, name).slice(0, -1));
    expect(protocol.entries(sent.at(-1))).toMatchObject([
      { kind: "result", output: expect.stringMatching(/^a\.txt\n\n\[loopbrake\] /) },
    ]);

    for (const count of [5, 9]) {
      expect((await send(count)).loopbrake).toMatchObject({
        rule: "identical-call",
        action: "stop",
        enforced: true,
      });
    }
    expect(upstream.requests).toHaveLength(1);
  },
);

test.each([
  { type: "tool_reference", tool_name: "ls" },
  { type: "search_result", source: "a", title: "A", content: [{ type: "text", text: "a.txt" }] },
])("feedback follows a result that holds a $type, since that may hold no text", async (block) => {
  const { post, upstream } = await setUp(playing(HEALTHY), enforcing);
  const messages = run(3, "anthropic");
  for (const { content } of messages.slice(2).filter(({ role }) => role === "user")) {
    content[0].content = [block];
  }
  await (await post(DIALECTS.anthropic.path, { messages })).text();
  expect(JSON.parse(upstream.requests[0].body).messages.at(-1).content).toEqual([
    ...messages.at(-1).content,
    { type: "text", text: expect.toSatisfy(isFeedback) },
  ]);
});

test("feedback on a blocked call does not claim that the call was kept from running", async () => {
  const { post, upstream, logged } = await setUp(playing(HEALTHY), {
    ...enforcing,
    options: { ...options, rules: { "identical-call": false } },
  });
  await (await post(chat.path, { messages: run(6) })).text();
  expect(logged("finding")).toMatchObject([{ action: "block" }]);
  const { content } = JSON.parse(upstream.requests[0].body).messages.at(-1);
  expect(content).toContain('"ls" call was repeated past its limit (1 so far)');
});

test("the SDKs read a halt as a reply with no tool call", async () => {
  const { openai, anthropic } = await setUp(() => {}, enforcing);
  const said = expect.toSatisfy(isFeedback);
  expect(
    await openai.chat.completions.stream({ model: "m", messages: run(5) }).finalChatCompletion(),
  ).toMatchObject({
    choices: [{ finish_reason: "repetition", message: { content: said } }],
  });
  expect(
    await openai.responses.stream({ model: "m", input: run(5, "responses") }).finalResponse(),
  ).toMatchObject({
    status: "incomplete",
    output: [{ content: [{ text: said }] }],
  });
  expect(
    await anthropic.messages
      .stream({ model: "m", max_tokens: 9, messages: run(5, "anthropic") })
      .finalMessage(),
  ).toMatchObject({
    stop_reason: "max_tokens",
    content: [{ text: said }],
  });
});

test.each([
  ["a person's message starts a new turn", "Try again.", undefined],
  ["the guard's feedback does not", markFeedback("Try again."), "identical-call"],
])("%s", async (_, between, rule) => {
  const { post } = await setUp(playing(HEALTHY), enforcing);
  const messages = [...run(3), user(between), ...rounds(2)];
  expect((await (await post(chat.path, { messages, stream: false })).json()).loopbrake?.rule).toBe(
    rule,
  );
});

test("two stopped passes in a row halt the run", async () => {
  const { post } = await setUp(playing(HEALTHY), { agentRules: "enforce" });
  const retry = [{ role: "assistant", content: LOOP }, user(markFeedback("That was a loop."))];
  const send = async (messages) =>
    (await (await post(chat.path, { messages, stream: false })).json()).loopbrake?.rule;
  expect(await send([...MESSAGES, ...retry])).toBeUndefined();
  expect(await send([...MESSAGES, ...retry, ...retry])).toBe("repeated-stop");
});

test("switched off, the history is not read", async () => {
  const { post, logged } = await setUp(playing(HEALTHY), { options, agentRules: "off" });
  await (await post(chat.path, { messages: run(9) })).text();
  expect(logged("finding")).toEqual([]);
});
