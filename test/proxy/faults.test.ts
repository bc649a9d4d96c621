import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { formatEvent } from "../../src/protocols/framing.js";
import { openStream, playing } from "../support/upstream.js";
import { ALL, chatChunk, DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { eventsOf, MESSAGES, rawRequest, setUp } from "./support.js";

const { chat } = DIALECTS;
const FIRST = formatEvent("sse", chatChunk({ role: "assistant", content: "Hello" }));

/** Sets up an upstream whose first answer is `fault`, and whose next ones are healthy. */
async function withFault(fault, settings = {}) {
  let answers = 0;
  const proxy = await setUp(
    (...args) => (answers++ ? playing({ text: "Fine" }) : fault)(...args),
    settings,
  );
  const expectServing = async () =>
    expect(await (await proxy.post(chat.path)).text()).toBe(chat.wire({ text: "Fine" }));
  return { ...proxy, expectServing };
}

const dyingAfter = (text: string) => (response) =>
  openStream(response).write(text, () => response.destroy());

test.each(ALL)(
  "$name: an upstream that dies mid-event gives whole events and then an error",
  async (dialect) => {
    const whole = dialect.events(HEALTHY).slice(0, 2);
    const wire = whole.map((event) => formatEvent(dialect.protocol.framing, event)).join("");
    const { post, logged, expectServing } = await withFault(dyingAfter(wire + wire.slice(0, 40)));
    const events = await eventsOf(dialect, await post(dialect.path));
    expect(events).toEqual([
      ...whole,
      dialect.protocol.error("upstream_failed", expect.stringContaining("ECONNRESET")),
    ]);
    expect(logged("failure")).toMatchObject([{ code: "upstream_failed" }]);
    await expectServing();
  },
);

test("the SDKs raise an upstream's death", async () => {
  const { openai, anthropic } = await setUp((response, { url }) =>
    dyingAfter(
      ALL.find(({ path }) => path === url)
        .wire(HEALTHY)
        .slice(0, 700),
    )(response),
  );
  const asked = { model: "m", messages: MESSAGES, max_tokens: 9 };
  await expect(openai.chat.completions.stream(asked).done()).rejects.toThrow(
    "loopbrake: the upstream",
  );
  await expect(openai.responses.stream({ model: "m" }).done()).rejects.toThrow(
    "loopbrake: the upstream",
  );
  await expect(anthropic.messages.stream(asked).done()).rejects.toThrow("loopbrake: the upstream");
});

test.each([
  [
    "ends mid-event",
    (response) => openStream(response).end(`${FIRST}data: {"cho`),
    "upstream_failed",
  ],
  ["stalls", (response) => openStream(response).write(FIRST), "upstream_stalled"],
  [
    "sends an endless event",
    (response) => openStream(response).write(`${FIRST}data: ${LOOP}`),
    "upstream_too_large",
  ],
  [
    "sends a huge event",
    (response) => openStream(response).write(`${FIRST}: ${"x".repeat(1001)}\n\n`),
    "upstream_too_large",
  ],
])("a stream whose upstream %s ends in an error that says so", async (_, fault, code) => {
  const { post, expectServing } = await withFault(fault, { idleSeconds: 0.5, maxEventBytes: 1000 });
  expect(await eventsOf(chat, await post(chat.path))).toMatchObject([
    { id: "chatcmpl-1" },
    { error: { code } },
  ]);
  await expectServing();
});

test.each([
  ["hangs up", (response) => response.destroy(), 502, "upstream_failed"],
  ["never answers", () => {}, 504, "upstream_stalled"],
  ["dies", dyingAfter(FIRST), 502, "upstream_failed"],
  ["ends early", (response) => openStream(response).end(FIRST), 502, "upstream_failed"],
  [
    "sends invalid JSON",
    (response) => openStream(response).write(`${FIRST}data: {oops\n\n`),
    502,
    "upstream_invalid",
  ],
  [
    "sends broken gzip",
    (response) => openStream(response, { "content-encoding": "gzip" }).end(FIRST),
    502,
    "upstream_failed",
  ],
  [
    "sends too much",
    (response) => openStream(response).write(formatEvent("sse", chatChunk({ audio: LOOP }))),
    502,
    "upstream_too_large",
  ],
])(
  "a request that is not streamed, whose upstream %s, gets an error status",
  async (_, fault, status, code) => {
    const { post, expectServing } = await withFault(fault, {
      idleSeconds: 0.5,
      maxBodyBytes: 1000,
    });
    const response = await post(chat.path, { stream: false });
    expect([response.status, (await response.json()).error.code]).toEqual([status, code]);
    await expectServing();
  },
);

test("invalid JSON in a stream passes as it is, and the rest is still guarded", async () => {
  const { post, metrics } = await setUp((response) =>
    openStream(response).write(`data: {oops\n\n${chat.wire({ text: LOOP })}`),
  );
  const events = await eventsOf(chat, await post(chat.path));
  expect([events[0], events.at(-1).loopbrake.action]).toEqual(["{oops", "stop"]);
  expect(await metrics()).toContain("loopbrake_invalid_events_total 1");
});

test("a tool call that the upstream dies in is not handed on", async () => {
  const wire = chat.wire({ args: HEALTHY.args });
  const { post } = await setUp(
    dyingAfter(wire.slice(0, wire.indexOf('"finish_reason":"tool_calls"'))),
  );
  expect(await (await post(chat.path)).text()).not.toContain("write");
});

test.each([true, false])("a client that stops reading is dropped (stream: %s)", async (stream) => {
  const huge = formatEvent("sse", chatChunk({ padding: "x".repeat(12e6) }, "stop"));
  const { url, metrics, logged } = await setUp((response) => openStream(response).end(huge), {
    idleSeconds: 0.5,
  });
  const response = await rawRequest(
    url + chat.path,
    { method: "POST" },
    JSON.stringify({ stream }),
  );
  await vi.waitFor(
    async () => expect(await metrics()).toContain("loopbrake_active_requests 0"),
    10_000,
  );
  await expect(json(response)).rejects.toThrow("aborted");
  expect(logged("failure")).toEqual([]);
});

test("an upstream that is down is a 502", async () => {
  const { post, upstream } = await setUp(() => {});
  upstream.close();
  const response = await post("/v1/embeddings");
  expect([response.status, (await response.json()).error.message]).toEqual([
    502,
    expect.stringContaining("ECONNREFUSED"),
  ]);
});

test("on another route, an upstream's death breaks the client's connection too", async () => {
  const { url } = await setUp(dyingAfter("half"));
  await expect(fetch(`${url}/a`).then((response) => response.text())).rejects.toThrow();
});

test.each([
  ["declared", { "content-length": 1e9 }, ""],
  ["chunked", {}, "x".repeat(101)],
])("a %s body past the limit is refused before it ends", async (_, headers, start) => {
  const { url, upstream } = await setUp(() => {}, { maxBodyBytes: 100 });
  const sending = request(url + chat.path, { method: "POST", headers });
  sending.write(start);
  const [response] = await once(sending, "response");
  expect([response.statusCode, (await json(response)).error.message]).toEqual([
    413,
    expect.stringContaining("100 bytes"),
  ]);
  expect(upstream.requests).toEqual([]);
  sending.destroy();
});
