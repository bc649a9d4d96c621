import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import { AssistantStream } from "openai/lib/AssistantStream";
import { describe, expect, test, vi } from "vitest";
import { guardAnthropic } from "../../src/adapters/anthropic/index.js";
import { guardOpenAI, StreamStoppedError } from "../../src/adapters/openai/index.js";
import { formatEnding } from "../../src/protocols/framing.js";
import { endless, openStream, playing, startUpstream } from "../support/upstream.js";
import { chatChunk, HEALTHY, LOOPING_ARGS } from "../support/upstream-events.js";
import { clientsOf } from "./support/clients.js";
import { BLOCK, collect, LOOP, ONCE, rejection, stopRecorder, tokens } from "./support/texts.js";

const chat = { model: "m", messages: [{ role: "user", content: "Go." }], max_tokens: 9000 };
const stream = true;

const RAW = {
  "openai chat": ({ openai }) => openai.chat.completions.create({ ...chat, stream }),
  "openai completions": ({ openai }) => openai.completions.create({ model: "m", stream }),
  "openai Responses": ({ openai }) => openai.responses.create({ model: "m", stream }),
  Anthropic: ({ anthropic }) => anthropic.messages.create({ ...chat, stream }),
};

const HELPERS = {
  "openai chat helper": ({ openai }) => openai.chat.completions.stream(chat),
  "openai Responses helper": ({ openai }) => openai.responses.stream({ model: "m" }),
  "Anthropic helper": ({ anthropic }) => anthropic.messages.stream(chat),
  "Anthropic beta helper": ({ anthropic }) => anthropic.beta.messages.stream(chat),
};

async function connect(answer) {
  const { origin, requests } = await startUpstream(answer);
  return { clients: clientsOf(origin), requests };
}

const guardOf = (name: string) => (name.startsWith("openai") ? guardOpenAI : guardAnthropic);
const chatEvents = (events) => (response) => openStream(response).end(formatEnding("sse", events));

describe.each(Object.entries({ ...RAW, ...HELPERS }))("%s", (name, request) => {
  async function open(answer, options?) {
    const { clients, requests } = await connect(answer);
    return { guarded: guardOf(name)(await request(clients), options), clients, requests };
  }

  test("healthy events pass unchanged", async () => {
    const { guarded, clients } = await open(playing(HEALTHY));
    const events = await collect(guarded);
    expect(events).toEqual(await collect(await request(clients)));
    expect(events.length).toBeGreaterThan(2);
  });

  test("a stop cancels the request, is reported once and keeps the text", async () => {
    const { stops, onFinding } = stopRecorder();
    const { guarded, requests } = await open(endless({ text: LOOP }), { onFinding });
    const error = await rejection(collect(guarded));
    expect(error).toBeInstanceOf(StreamStoppedError);
    expect(stops).toEqual([error.finding]);
    expect(error.text).toBe(LOOP.slice(0, Math.ceil(stops[0].evidence.offset / 12) * 12));
    expect(error.trimmed.text.trim()).toBe(ONCE);
    expect(await requests[0].cancelled).toBe(true);
  });

  test("a slow reader also gets the stop", async () => {
    const { guarded } = await open(playing({ text: LOOP }));
    const events = guarded[Symbol.asyncIterator]();
    await events.next();
    await delay(30);
    expect(await rejection(collect(events))).toBeInstanceOf(StreamStoppedError);
  });

  test("a reader that leaves cancels the request", async () => {
    const { guarded, requests } = await open(endless({ text: "Hello" }));
    guarded.on?.("abort", () => {});
    for await (const _ of guarded) break;
    expect(await requests[0].cancelled).toBe(true);
  });

  if (name === "openai completions") return;

  test("reasoning is guarded on its own channel", async () => {
    const { guarded } = await open(endless({ reasoning: LOOP }));
    const { finding, text, trimmed } = await rejection(collect(guarded));
    expect([finding.evidence.channel, text, trimmed.reasoning.trim()]).toEqual([
      "reasoning",
      "",
      ONCE,
    ]);
  });

  test("a call cut in its arguments is never completed", async () => {
    const { guarded } = await open(playing({ text: "Saving.", args: LOOPING_ARGS }));
    const { finding, text } = await rejection(collect(guarded));
    expect([finding.evidence.channel, text]).toEqual(["tool-input", "Saving."]);
  });
});

describe.each(Object.entries(RAW))("%s", (name, request) => {
  test("keeps its class, and both branches of tee() get the stop", async () => {
    const { clients, requests } = await connect(endless({ text: LOOP }));
    const raw = await request(clients);
    const guarded = guardOf(name)(raw);
    expect(guarded).toBeInstanceOf(raw.constructor);
    for (const branch of guarded.tee()) {
      expect(await rejection(collect(branch))).toBeInstanceOf(StreamStoppedError);
    }
    expect(await requests[0].cancelled).toBe(true);
  });

  test("guarding a branch of tee() cancels the request", async () => {
    const { clients, requests } = await connect(endless({ text: LOOP }));
    await rejection(collect(guardOf(name)((await request(clients)).tee()[0])));
    expect(await requests[0].cancelled).toBe(true);
  });

  test("a request that was not awaited is refused with a hint", async () => {
    const pending = request((await connect(playing(HEALTHY))).clients);
    expect(() => guardOf(name)(pending)).toThrow(/await it first/);
    await collect(await pending);
  });
});

test.each(Object.entries(HELPERS))("%s fails with the stop as its cause", async (name, request) => {
  const { clients } = await connect(playing({ args: LOOPING_ARGS }));
  const helper = guardOf(name)(request(clients));
  const completed = vi.fn();
  helper.on("contentBlock", completed);
  helper.on("tool_calls.function.arguments.done", completed);
  helper.on("response.output_item.done", completed);
  expect((await rejection(helper.done())).cause).toBeInstanceOf(StreamStoppedError);
  expect(completed).not.toHaveBeenCalled();
});

test("runTools guards each reply apart, and does not run a cut call", async () => {
  const scripts = [...Array(3).fill({ ...HEALTHY, text: BLOCK.repeat(3) }), { args: LOOPING_ARGS }];
  const { clients } = await connect((...exchange) => playing(scripts.shift())(...exchange));
  const write = vi.fn(() => "saved");
  const tools = [
    { type: "function", function: { name: "write", function: write, parameters: {} } },
  ];
  const runner = clients.openai.chat.completions.runTools({ ...chat, tools, stream });
  const { cause } = await rejection(guardOpenAI(runner, { preset: "strict" }).done());
  expect(cause.finding.evidence.channel).toBe("tool-input");
  expect(write).toHaveBeenCalledTimes(3);
});

test("each choice has its own guard, and the error holds the stopped one's text", async () => {
  const events = tokens(LOOP).flatMap((content, n) => [
    chatChunk({ content: `${(n * 7919) ** 2 % 100_003} ` }, null, 0),
    chatChunk({ content }, null, 1),
  ]);
  const { clients } = await connect(chatEvents(events));
  const error = await rejection(collect(guardOpenAI(await RAW["openai chat"](clients))));
  expect(error.trimmed.text.trim()).toBe(ONCE);
});

test("events of no known shape pass, and the server's error stays its own", async () => {
  const events = [{ choices: [], filtered: false }, chatChunk({ content: "Hi" })];
  const { clients } = await connect(chatEvents([...events, { error: { message: "overloaded" } }]));
  const guarded = guardOpenAI(await RAW["openai chat"](clients))[Symbol.asyncIterator]();
  for (const event of events) expect((await guarded.next()).value).toEqual(event);
  await expect(guarded.next()).rejects.toMatchObject({ error: { message: "overloaded" } });
});

test("a stream that would hang or go unguarded is refused", async () => {
  const { clients } = await connect(playing(HEALTHY));
  const helper = HELPERS["openai chat helper"](clients);
  await helper.done();
  expect(() => guardOpenAI(helper)).toThrow(/already ended/);
  expect(() => guardOpenAI(new AssistantStream())).toThrow(/Assistants API/);
});

test("the error of the CommonJS build is a StreamStoppedError in this one, and the other way", () => {
  const built = createRequire(import.meta.url)("loopbrake/openai").StreamStoppedError;
  expect(built).not.toBe(StreamStoppedError);
  expect(new built({ message: "" })).toBeInstanceOf(StreamStoppedError);
  expect(new StreamStoppedError({ message: "" })).toBeInstanceOf(built);
});

describe("a raw stream of an unknown protocol", () => {
  const legacy = tokens(LOOP).map((completion) => ({ type: "completion", completion }));
  const refusal = /guardOpenAI cannot guard a stream of an unknown protocol/;
  const read = async (clients) => collect(guardOpenAI(await RAW["openai chat"](clients)));

  test("is refused within its first events, and its request cancelled", async () => {
    const wire = formatEnding("bare-sse", legacy.slice(0, 9));
    const { clients, requests } = await connect((response) => openStream(response).write(wire));
    await expect(read(clients)).rejects.toThrow(refusal);
    expect(await requests[0].cancelled).toBe(true);
  });

  test("is refused at its end if it is shorter", async () => {
    const { clients } = await connect(chatEvents(legacy.slice(0, 1)));
    await expect(read(clients)).rejects.toThrow(refusal);
  });

  test("is not one that a gateway opens with events of its own", async () => {
    const events = [{ sources: [] }, ...Array(20).fill({ type: "ping" }), chatChunk({}, "stop")];
    expect(await read((await connect(chatEvents(events))).clients)).toEqual(events);
  });
});
