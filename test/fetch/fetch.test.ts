/** `guardFetch` by itself, and as the `fetch` of the real SDKs. */
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, streamText } from "ai";
import OpenAI from "openai";
import { describe, expect, test, vi } from "vitest";
import { guardFetch } from "../../src/fetch/index.js";
import { createAgentGuard } from "../../src/index.js";
import { formatEnding } from "../../src/protocols/framing.js";
import { collect, rejection, stopRecorder } from "../adapters/support/texts.js";
import { atTokenLimit, CUT_SHORT, ENDLESS, isCleanEnd, ONE_COPY } from "../support/loops.js";
import { endless, openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, EVERY_PROTOCOL, HEALTHY, LOOP } from "../support/upstream-events.js";

const messages = [{ role: "user", content: "Go." }];
const chat = { model: "m", messages, max_tokens: 9000 };
const apiKey = "made-up";
const PATH = DIALECTS.chat.path;

const post = (body = { ...chat, stream: true }) => ({ method: "POST", body: JSON.stringify(body) });
const inTurn =
  (...answers) =>
  (...exchange) =>
    answers.shift()(...exchange);

const openai = (origin, fetch) =>
  new OpenAI({ baseURL: `${origin}/v1`, apiKey, fetch, maxRetries: 0 });
const anthropic = (baseURL, fetch) => new Anthropic({ baseURL, apiKey, fetch, maxRetries: 0 });
const provider = (create) => (origin, fetch) => create({ baseURL: `${origin}/v1`, apiKey, fetch });
const langChain = (origin, fetch) =>
  new ChatOpenAI({ model: "m", apiKey, configuration: { baseURL: `${origin}/v1`, fetch } });

/** Each gives the reply's text as the SDK has added it up. */
const STREAMED = {
  "OpenAI chat": (...at) =>
    openai(...at)
      .chat.completions.stream(chat)
      .finalContent(),
  "OpenAI Responses": async (...at) => {
    const { output } = await openai(...at)
      .responses.stream({ model: "m", input: "Go." })
      .finalResponse();
    return output.at(-1).content[0].text;
  },
  Anthropic: (...at) =>
    anthropic(...at)
      .messages.stream(chat)
      .finalText(),
  "AI SDK, OpenAI": (...at) =>
    streamText({ model: provider(createOpenAI)(...at).chat("m"), messages }).text,
  "AI SDK, Anthropic": (...at) =>
    streamText({ model: provider(createAnthropic)(...at)("m"), messages, maxOutputTokens: 9000 })
      .text,
  LangChain: async (...at) =>
    (await collect(await langChain(...at).stream("Go."))).map(({ text }) => text).join(""),
};

const PLAIN = {
  "OpenAI chat": async (...at) =>
    (await openai(...at).chat.completions.create(chat)).choices[0].message.content,
  "OpenAI Responses": async (...at) =>
    (await openai(...at).responses.create({ model: "m", input: "Go." })).output_text,
  Anthropic: async (...at) => (await anthropic(...at).messages.create(chat)).content.at(-1).text,
  "AI SDK, OpenAI": async (...at) =>
    (await generateText({ model: provider(createOpenAI)(...at).chat("m"), messages })).text,
  "AI SDK, Anthropic": async (...at) => {
    const model = provider(createAnthropic)(...at)("m");
    return (await generateText({ model, messages, maxOutputTokens: 9000 })).text;
  },
};

describe.each([
  ...Object.entries(STREAMED).map(([name, ask]) => [`${name}, streamed`, ask, isCleanEnd]),
  ...Object.entries(PLAIN).map(([name, ask]) => [name, ask, (text) => text === ONE_COPY]),
])("%s", (_, ask, isTrimmed) => {
  test("gets a healthy reply as it is", async () => {
    const { origin } = await startUpstream(playing({ text: HEALTHY.text }));
    expect(await ask(origin, guardFetch({ trim: true }))).toBe(HEALTHY.text);
  });

  test("gets clean text at a stop, which cancels the request", async () => {
    const { origin, requests } = await startUpstream(endless({ text: ENDLESS }));
    const { stops, onFinding } = stopRecorder();
    expect(await ask(origin, guardFetch({ trim: true, onFinding }))).toSatisfy(isTrimmed);
    expect(stops).toHaveLength(1);
    expect(await requests[0].cancelled).toBe(true);
  });

  test("gets clean text at the token limit", async () => {
    const { origin } = await startUpstream((response, { url }) => {
      const { wire } = EVERY_PROTOCOL.find(({ path }) => url.startsWith(path));
      openStream(response).end(atTokenLimit(wire({ text: CUT_SHORT })));
    });
    expect(await ask(origin, guardFetch({ trim: true }))).toSatisfy(isTrimmed);
  });

  test("gets the answer after a loop in reasoning", async () => {
    const passes = inTurn(endless({ reasoning: LOOP }), playing({ text: "Five." }));
    const { origin, requests } = await startUpstream(passes);
    expect(await ask(origin, guardFetch({ rescue: "ask", trim: true }))).toBe("Five.");
    expect(requests[1].body).toContain("[loopbrake]");
    expect(JSON.stringify(requests[1].headers)).toContain(apiKey);
  });
});

describe.each(EVERY_PROTOCOL)("$name", ({ path, wire }) => {
  const request = post({ ...chat, prompt: "Go.", stream: true });

  test("a healthy stream passes byte for byte, however it is cut", async () => {
    const bytes = Buffer.from(wire(HEALTHY));
    const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
    const fetch = async () => new Response(body, { headers: { "x-request-id": "7" } });
    const response = await guardFetch({ fetch, trim: true })(`http://model.test${path}`, request);
    expect(Buffer.from(await response.arrayBuffer())).toEqual(bytes);
    expect(response.headers.get("x-request-id")).toBe("7");
  });

  test("a loop is stopped", async () => {
    const { origin, requests } = await startUpstream(endless({ text: LOOP }));
    const response = await guardFetch()(origin + path, request);
    expect(await response.text()).toContain('"loopbrake":');
    expect(response.url).toBe(origin + path);
    expect(await requests[0].cancelled).toBe(true);
  });
});

test.each([
  ["another route", "/v1/embeddings", post(chat)],
  ["another method", PATH, undefined],
  ["another service on a model's route", "/v1/messages", post({ to: "a friend", body: "Hi" })],
  ["a form", PATH, { method: "POST", body: new FormData() }],
])("%s passes untouched", async (_, path, init) => {
  const response = new Response("ok");
  const fetch = vi.fn(async () => response);
  expect(await guardFetch({ fetch })(`http://model.test${path}`, init)).toBe(response);
  expect(fetch.mock.calls).toEqual([[`http://model.test${path}`, init]]);
});

describe.each([
  ["a Request", (url, init) => [new Request(url, init)]],
  ["a URL and bytes", (url, init) => [new URL(url), { ...init, body: Buffer.from(init.body) }]],
  [
    "a stream",
    (url, init) => [url, { ...init, body: new Response(init.body).body, duplex: "half" }],
  ],
])("given %s", (_, callOf) => {
  const headers = { authorization: "Bearer made-up" };
  const gemini = { contents: [{ role: "user", parts: [{ text: "Go." }] }] };

  test.each([
    ["a streamed request", PATH, { ...chat, stream: true }],
    ["a plain request", PATH, chat],
    ["a request whose route has to change", "/v1beta/models/m:generateContent", gemini],
  ])("%s is guarded", async (_, path, body) => {
    const { origin, requests } = await startUpstream(endless({ text: LOOP }));
    const response = await guardFetch()(...callOf(origin + path, { ...post(body), headers }));
    expect(await response.text()).toContain('"loopbrake":');
    expect(requests[0].headers).toMatchObject(headers);
    expect(JSON.parse(requests[0].body)).toMatchObject(body);
  });
});

test("an upstream that refuses to stream gets the caller's own request", async () => {
  const refuse = (response) => response.writeHead(400).end("no streams");
  const answer = (response) =>
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  const { origin, requests } = await startUpstream(inTurn(refuse, answer));
  expect(await (await guardFetch()(origin + PATH, post(chat))).text()).toBe("{}");
  expect(requests.map(({ body }) => JSON.parse(body).stream)).toEqual([true, undefined]);
});

test("with streamedOnly, a plain request is not changed", async () => {
  const { origin, requests } = await startUpstream((response) => response.writeHead(429).end());
  expect((await guardFetch({ streamedOnly: true })(origin + PATH, post(chat))).status).toBe(429);
  expect(requests[0].body).toBe(post(chat).body);
});

test("a rescue that is refused ends in the stop, with the finish reason that was asked for", async () => {
  const passes = inTurn(endless({ reasoning: LOOP }), (response) => response.writeHead(400).end());
  const { origin } = await startUpstream(passes);
  const fetch = guardFetch({ rescue: "ask", finishReason: "length" });
  const { choices, loopbrake } = await openai(origin, fetch).chat.completions.create(chat);
  expect([choices[0].finish_reason, loopbrake.action]).toEqual(["length", "stop"]);
});

describe("a caller that leaves cancels the request", () => {
  test("by cancelling the body while the upstream is silent", async () => {
    const { origin, requests } = await startUpstream(endless({ text: "Hello" }));
    const reader = (await guardFetch()(origin + PATH, post())).body.getReader();
    await reader.read();
    await reader.cancel();
    expect(await requests[0].cancelled).toBe(true);
  });

  test.each([true, false])("by its signal (streamed: %s)", async (stream) => {
    const controller = new AbortController();
    const { origin, requests } = await startUpstream((response) => {
      openStream(response).write(
        formatEnding("bare-sse", DIALECTS.chat.events(HEALTHY).slice(0, 3)),
      );
      setTimeout(() => controller.abort(), 50);
    });
    const init = { ...post({ ...chat, stream }), signal: controller.signal };
    const reading = guardFetch()(origin + PATH, init).then((response) => response.text());
    expect((await rejection(reading)).name).toBe("AbortError");
    expect(await requests[0].cancelled).toBe(true);
  });
});

test("a connection that breaks gives what was held, and then fails", async () => {
  const wire = formatEnding("bare-sse", DIALECTS.chat.events({ text: CUT_SHORT }).slice(0, 40));
  const error = new TypeError("terminated");
  async function* breaking() {
    yield Buffer.from(wire);
    throw error;
  }
  const fetch = async () => new Response(ReadableStream.from(breaking()));
  const { body } = await guardFetch({ fetch, trim: true })(`http://model.test${PATH}`, post());
  const chunks = [];
  const reading = body.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  expect(await rejection(reading)).toBe(error);
  expect(Buffer.concat(chunks).toString()).toBe(wire);
});

test("an error thrown by onFinding reaches the caller, and cancels the request", async () => {
  const { origin, requests } = await startUpstream(endless({ text: LOOP }));
  const error = new Error("no room in the log");
  const onFinding = () => {
    throw error;
  };
  expect(await rejection(guardFetch({ onFinding })(origin + PATH, post(chat)))).toBe(error);
  expect(await requests[0].cancelled).toBe(true);
});

test("the agent rules tell of a run that goes in circles, and halt it when they are enforced", async () => {
  const round = (id: number) => [
    {
      role: "assistant",
      tool_calls: [{ id: `${id}`, function: { name: "look", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: `${id}`, content: "same" },
  ];
  const after = (rounds: number) => ({
    ...chat,
    messages: [...messages, ...Array.from({ length: rounds }, (_, id) => round(id)).flat()],
  });
  const { origin, requests } = await startUpstream(playing({ text: "Done." }));
  const onFinding = vi.fn();
  const watched = openai(origin, guardFetch({ onFinding })).chat.completions;
  for (let rounds = 1; rounds <= 6; rounds++) await watched.create(after(rounds));
  expect(onFinding).toHaveBeenCalledWith(expect.objectContaining({ enforced: false }));

  const enforced = openai(origin, guardFetch({ agentRules: "enforce" })).chat.completions;
  expect((await enforced.create(after(30))).choices[0].message.content).toMatch(/^\[loopbrake\]/);
  expect(requests).toHaveLength(6);
});

test("it may replace the global fetch", async () => {
  const { origin } = await startUpstream(endless({ text: LOOP }));
  vi.stubGlobal("fetch", guardFetch());
  const text = await fetch(origin + PATH, post()).then((response) => response.text());
  vi.unstubAllGlobals();
  expect(text).toContain('"finish_reason":"repetition"');
});

test("a bad option is thrown at once", async () => {
  const bad = [
    { trim: "yes" },
    { rescue: true },
    { fetch: 1 },
    { agentRules: "on" },
    { tirm: true },
  ];
  for (const options of [...bad, await createAgentGuard(), null]) {
    expect(() => guardFetch(options)).toThrow(expect.objectContaining({ code: "BAD_OPTION" }));
  }
});
