/** Gemini through the proxy, which knows nothing of it but its line in the list of protocols. */
import { GoogleGenAI } from "@google/genai";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readHistory } from "../../src/conversation/history.js";
import { createEventParser, formatEnding } from "../../src/protocols/framing.js";
import { gemini } from "../../src/protocols/gemini/index.js";
import { KEY, setUp, signal } from "../proxy/support.js";
import { cutAt } from "../reply/support.js";
import { endless, openStream, playing } from "../support/upstream.js";
import { GEMINI, HEALTHY, LOOP, LOOPING_ARGS } from "../support/upstream-events.js";

const ARRAY_PATH = "/v1beta/models/m:streamGenerateContent";
const ASKED = { model: "m", contents: "Save a note." };

async function setUpClient(answer, settings?) {
  const proxy = await setUp(answer, settings);
  const { models } = new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl: proxy.url } });
  async function stream(asked = ASKED) {
    const chunks = [];
    for await (const chunk of await models.generateContentStream(asked)) chunks.push(chunk);
    return chunks;
  }
  return { ...proxy, models, stream };
}

/** As Google writes it: indented, with the comma before each item but the first. */
const arrayOf = (events) =>
  `[${events.map((event) => JSON.stringify(event, null, 2)).join("\n,\r\n")}\n]`;
const sending = (text: string) => (response) =>
  response.writeHead(200, { "content-type": "application/json" }).end(text);

test("the real client's looping stream is stopped, and the upstream request cancelled", async () => {
  const { stream, upstream, logged } = await setUpClient(endless({ text: LOOP }));
  const chunks = await stream();
  const text = chunks.map((chunk) => chunk.text).join("");
  expect(text).toBe(LOOP.slice(0, Math.max(100, Math.min(text.length, LOOP.length / 2))));
  expect(chunks.at(-1)).toMatchObject({
    candidates: [{ finishReason: "MAX_TOKENS" }],
    usageMetadata: { promptTokenCount: 3, loopbrake: { action: "stop" } },
  });
  expect(await upstream.requests[0].cancelled).toBe(true);
  expect(logged("finding").at(-1)).toMatchObject({ protocol: "gemini", model: "m" });
});

test("the real client's plain request gets a healthy reply whole, and no call that loops", async () => {
  const healthy = await setUpClient(playing(HEALTHY));
  expect((await healthy.models.generateContent(ASKED)).candidates[0].content.parts).toEqual([
    { text: HEALTHY.reasoning, thought: true },
    { text: HEALTHY.text },
    { functionCall: { name: "write", args: JSON.parse(HEALTHY.args) } },
  ]);

  const { models, upstream } = await setUpClient(endless({ text: "Saving.", args: LOOPING_ARGS }));
  expect((await models.generateContent(ASKED)).candidates).toMatchObject([
    { content: { parts: [{ text: "Saving." }] }, finishReason: "MAX_TOKENS" },
  ]);
  expect(await upstream.requests[0].cancelled).toBe(true);
});

test("the real client's run is halted by the agent rules", async () => {
  const settings = { agentRules: "enforce", options: { preset: "strict" } };
  const { stream, upstream } = await setUpClient(playing(HEALTHY), settings);
  const round = [
    { role: "model", parts: [{ functionCall: { name: "ls", args: {} } }] },
    { role: "user", parts: [{ functionResponse: { name: "ls", response: { output: "a.txt" } } }] },
  ];
  const [first] = await stream({ model: "m", contents: Array(5).fill(round).flat() });
  expect([first.text, upstream.requests]).toEqual([expect.stringMatching(/^\[loopbrake\] /), []]);
});

test("a stop is readable when a read ends in the middle of Google's blank line", async () => {
  const [first, looping] = ["Hello", LOOP].map(
    (text) => `data: ${JSON.stringify({ candidates: [{ content: { parts: [{ text }] } }] })}\r\n\r`,
  );
  const firstRead = signal();
  const { models } = await setUpClient(async (response) => {
    openStream(response).write(first);
    await firstRead.fired;
    response.write(`\n${looping}\n`);
  });
  const stream = await models.generateContentStream(ASKED);
  firstRead.fire();
  const texts = [];
  for await (const chunk of stream) texts.push(chunk.text);
  expect(texts).toEqual(["Hello", LOOP, ""]);
});

test("the real client raises an upstream's death", async () => {
  const { stream } = await setUpClient((response) =>
    openStream(response).write(GEMINI.wire(HEALTHY).slice(0, 400), () => response.destroy()),
  );
  await expect(stream()).rejects.toThrow("loopbrake: the upstream");
});

test("a plain request to Vertex keeps its path, its query and its body", async () => {
  const { post, upstream } = await setUp((response) =>
    openStream(response).end(GEMINI.wire(HEALTHY)),
  );
  const model = "/v1/projects/p/locations/l/publishers/google/models/m";
  const body = '{ "contents": [] }';
  await (await post(`${model}:generateContent?key=a%20b&alt=json`, {}, { body })).json();
  expect(upstream.requests).toMatchObject([
    { url: `${model}:streamGenerateContent?key=a%20b&alt=sse`, body },
  ]);
});

test("an error that Google writes as bare JSON passes in a stream, and is a plain request's status", async () => {
  const error = { error: { code: 503, message: "Overloaded.", status: "UNAVAILABLE" } };
  const wire = `${formatEnding("bare-sse", GEMINI.events(HEALTHY).slice(0, 2))}${JSON.stringify(error, null, 2)}\n`;
  const { post } = await setUp((response) => openStream(response).end(wire));
  expect(await (await post(GEMINI.path)).text()).toBe(wire);
  const plain = await post("/v1beta/models/m:generateContent");
  expect([plain.status, await plain.json()]).toEqual([503, error]);
});

test("without alt=sse, a healthy array passes byte for byte", async () => {
  const wire = arrayOf(GEMINI.events({ ...HEALTHY, text: 'Mind "}]" and \\' }));
  const { post, metrics } = await setUp(sending(wire));
  expect(await (await post(ARRAY_PATH)).text()).toBe(wire);
  expect(await metrics()).toContain('protocol="gemini",outcome="guarded",model="m"} 1');
});

test.each([
  ["is stopped", arrayOf(GEMINI.events({ text: LOOP })), { loopbrake: { action: "stop" } }],
  [
    "is stopped at its first item",
    arrayOf(GEMINI.events({ args: LOOPING_ARGS })),
    { loopbrake: {} },
  ],
  ["breaks off", arrayOf(GEMINI.events(HEALTHY)).slice(0, 900), { error: { code: 502 } }],
])("an array that %s is still valid JSON", async (_, wire, last) => {
  const { post } = await setUp(sending(wire));
  expect((await (await post(ARRAY_PATH)).json()).at(-1)).toMatchObject(last);
});

test("an array cut anywhere parses to the same events", () => {
  const events = GEMINI.events({ text: 'a\\"}]{[,\\', args: '{"list":[[],{}]}' });
  const wire = arrayOf(events);
  const property = fc.property(fc.array(fc.nat(wire.length), { size: "large" }), (cuts) => {
    const parsed = [];
    const onEvent = (event) => parsed.push(event);
    const parser = createEventParser("json-array", {
      onEvent,
      onInvalid: onEvent,
      onDone: () => onEvent("done"),
    });
    for (const chunk of cutAt(wire, cuts)) parser.feed(chunk);
    expect(parsed).toEqual([...events, "done"]);
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

test("a history is read with its fields in either case", () => {
  const picture = { inlineData: { data: "AAAA" } };
  const contents = [
    { parts: [{ text: "Look." }] },
    {
      role: "model",
      parts: [
        { text: "Hm.", thought: true },
        { function_call: { name: "ls" } },
        { functionCall: { id: "b", name: "cat", args: { n: 1 } } },
      ],
    },
    {
      role: "user",
      parts: [
        { function_response: { name: "ls", response: { files: [] } } },
        { functionResponse: { id: "b", name: "cat", response: { error: "No." } } },
        picture,
      ],
    },
  ];
  expect(readHistory(gemini, contents)).toEqual([
    { kind: "user", text: "Look." },
    { kind: "text", channel: "reasoning", text: "Hm." },
    { kind: "call", name: "ls", args: {}, round: 1 },
    { kind: "call", id: "b", name: "cat", args: { n: 1 }, round: 1 },
    { kind: "result", name: "ls", output: { files: [] } },
    { kind: "result", id: "b", name: "cat", output: "No.", isError: true },
  ]);
});
