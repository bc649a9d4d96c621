import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { formatEnding } from "../../src/protocols/framing.js";
import { endless, openStream, playing } from "../support/upstream.js";
import {
  ALL,
  chatChunk,
  DIALECTS,
  HEALTHY,
  LOOP,
  LOOPING_ARGS,
  WITH_TOOLS,
} from "../support/upstream-events.js";
import { eventsOf, MESSAGES, setUp } from "./support.js";

const { chat } = DIALECTS;
const CHAT = { model: "m", messages: MESSAGES };
const RESPONSES = { model: "m", input: MESSAGES };
const ANTHROPIC = { ...CHAT, max_tokens: 100 };

function expectCutLoop(text: string) {
  expect(text.length).toBeGreaterThan(100);
  expect(text).toBe(LOOP.slice(0, Math.min(text.length, LOOP.length / 2)));
}

test.each(ALL)(
  "$name: a loop is cancelled upstream, reported once and kept up to the stop",
  async (dialect) => {
    const { post, upstream, logged } = await setUp(endless({ text: LOOP }));
    const events = await eventsOf(dialect, await post(dialect.path));
    const [{ loopbrake: finding }, ...others] = events.filter((event) => event.loopbrake);
    const reader = dialect.protocol.createReader();
    const text = events.flatMap((event) => reader.read(event).map((delta) => delta.text)).join("");

    expect(finding).toMatchObject({
      action: "stop",
      enforced: true,
      evidence: { channel: "text" },
    });
    expect(others).toEqual([]);
    expect(text).toBe(LOOP.slice(0, Math.ceil(finding.evidence.offset / 12) * 12));
    expect(await upstream.requests[0].cancelled).toBe(true);
    expect(logged("finding").filter(({ action }) => action === "stop")).toHaveLength(1);
  },
);

test.each(WITH_TOOLS)("$name: a loop in reasoning is found on that channel", async (dialect) => {
  const { post } = await setUp(endless({ reasoning: LOOP }));
  const body = await (await post(dialect.path, { stream: false })).json();
  expect(body.loopbrake.evidence.channel).toBe("reasoning");
});

describe.each(["streamed", "not streamed"])("the SDKs, %s", (way) => {
  const streamed = way === "streamed";
  const askChat = ({
    openai: {
      chat: { completions },
    },
  }) => (streamed ? completions.stream(CHAT).finalChatCompletion() : completions.create(CHAT));
  const askResponses = ({ openai: { responses } }) =>
    streamed ? responses.stream(RESPONSES).finalResponse() : responses.create(RESPONSES);
  const askAnthropic = ({ anthropic: { messages } }) =>
    streamed ? messages.stream(ANTHROPIC).finalMessage() : messages.create(ANTHROPIC);

  test("get a healthy reply whole", async () => {
    const proxy = await setUp(playing(HEALTHY));
    const call = { name: "write", arguments: HEALTHY.args };
    expect(await askChat(proxy)).toMatchObject({
      choices: [
        {
          finish_reason: "tool_calls",
          message: { content: HEALTHY.text, tool_calls: [{ id: "call_1", function: call }] },
        },
      ],
      usage: { total_tokens: 10 },
    });
    expect(await askResponses(proxy)).toMatchObject({
      status: "completed",
      output: [{}, { content: [{ text: HEALTHY.text }] }, call],
    });
    expect(await askAnthropic(proxy)).toMatchObject({
      stop_reason: "tool_use",
      content: [
        { thinking: HEALTHY.reasoning },
        { text: HEALTHY.text },
        { input: JSON.parse(HEALTHY.args) },
      ],
    });
  });

  test("get a stopped reply with its text so far", async () => {
    const proxy = await setUp(endless({ reasoning: HEALTHY.reasoning, text: LOOP }));
    const completion = await askChat(proxy);
    expect(completion).toMatchObject({
      choices: [{ finish_reason: "repetition" }],
      loopbrake: { action: "stop" },
    });
    expectCutLoop(completion.choices[0].message.content);

    const response = await askResponses(proxy);
    expect(response).toMatchObject({ status: "incomplete", loopbrake: { action: "stop" } });
    expectCutLoop(response.output[1].content[0].text);

    const message = await askAnthropic(proxy);
    expect(message.stop_reason).toBe("max_tokens");
    expectCutLoop(message.content[1].text);
  });

  test("never see a tool call that was cut", async () => {
    const proxy = await setUp(endless({ text: HEALTHY.text, args: LOOPING_ARGS }));
    const [choice] = (await askChat(proxy)).choices;
    expect(choice).toMatchObject({
      finish_reason: "repetition",
      message: { content: HEALTHY.text },
    });
    expect(choice.message.tool_calls).toBeUndefined();
    expect(await askResponses(proxy)).toMatchObject({
      status: "incomplete",
      output: [{ type: "message" }],
    });
    expect(await askAnthropic(proxy)).toMatchObject({
      stop_reason: "max_tokens",
      content: [{ text: HEALTHY.text }],
    });
  });
});

test.each([
  ["--hold-calls 0", { holdCallsSeconds: 0 }],
  ["a call too large to hold", { maxEventBytes: 1000 }],
])("with %s, a cut call ends in an error and the SDKs run no tool", async (_, settings) => {
  const { openai, anthropic } = await setUp(endless({ args: LOOPING_ARGS }), settings);
  const write = vi.fn();
  const tools = [
    { type: "function", function: { name: "write", function: write, parameters: {} } },
  ];
  const runner = openai.chat.completions.runTools({ ...CHAT, stream: true, tools });
  await expect(runner.done()).rejects.toMatchObject({ code: "loopbrake_cut_tool_call" });
  expect(write).not.toHaveBeenCalled();
  await expect(anthropic.messages.stream(ANTHROPIC).finalMessage()).rejects.toThrow(
    "loopbrake_cut_tool_call",
  );
});

test("Ollama's whole tool call is dropped when it loops", async () => {
  const { post } = await setUp(endless({ args: LOOPING_ARGS }));
  const text = await (await post("/api/chat", { stream: undefined })).text();
  expect(text).toContain('"done":true,"done_reason":"repetition"');
  expect(text).not.toContain("tool_calls");
});

test("a budget counts text between think tags as reasoning, and ends in length", async () => {
  const options = { rules: { "pass-budget": { maxBytes: { reasoning: 30 } } } };
  const { openai } = await setUp(endless({ text: `       <think>${HEALTHY.reasoning}` }), {
    options,
  });
  expect(await openai.chat.completions.create(CHAT)).toMatchObject({
    choices: [{ finish_reason: "length" }],
    loopbrake: { rule: "pass-budget", evidence: { channel: "reasoning" } },
  });
});

test("the finish reason can be mapped, and the stream still closes with [DONE]", async () => {
  const { post } = await setUp(endless({ text: LOOP }), { finishReason: "content_filter" });
  expect(await (await post(chat.path)).text()).toMatch(
    /"finish_reason":"content_filter".*\n\ndata: \[DONE\]\n\n$/,
  );
});

test("many choices that say the same thing are no loop", async () => {
  const chunks = Array.from({ length: 100 }, (_, index) =>
    chatChunk({ content: HEALTHY.reasoning }, "stop", index),
  );
  const wire = formatEnding("sse", chunks);
  const { post } = await setUp((response) => openStream(response).end(wire));
  expect(await (await post(chat.path)).text()).toBe(wire);
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a stream compressed with %s is still guarded", async (encoding, compress) => {
  const { openai } = await setUp((response) =>
    openStream(response, { "content-encoding": encoding }).end(
      compress(chat.wire({ text: LOOP.slice(0, 30_000) })),
    ),
  );
  const { choices } = await openai.chat.completions.stream(CHAT).finalChatCompletion();
  expect(choices[0].finish_reason).toBe("repetition");
});

test("observe mode reports the stop and changes nothing", async () => {
  const { post, logged } = await setUp(playing({ text: LOOP }), { options: { mode: "observe" } });
  expect(await (await post(chat.path)).text()).toBe(chat.wire({ text: LOOP }));
  expect(logged("finding").filter(({ action }) => action === "stop")).toMatchObject([
    { enforced: false },
  ]);
});
