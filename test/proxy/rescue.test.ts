/** The proxy's side of a rescue. test/reply has what each protocol sends and receives. */
import { expect, test, vi } from "vitest";
import { endless, openStream, playing } from "../support/upstream.js";
import { DIALECTS, LOOP } from "../support/upstream-events.js";
import { eventsOf, ledgerHistory, setUp } from "./support.js";

const { chat } = DIALECTS;
const ANSWER = "The note is saved.";

/** An upstream that loops in its reasoning, and gives `second` to any later request. */
async function withSecond(second, settings = {}) {
  const proxy = await setUp(
    (response, seen) =>
      (seen === proxy.upstream.requests[0] ? endless({ reasoning: LOOP }) : second)(response, seen),
    { rescue: "llama.cpp", ...settings },
  );
  return proxy;
}

async function replyTo({ openai }, stream: boolean, messages = ledgerHistory(1)) {
  const { completions } = openai.chat;
  const asked = { model: "m", messages };
  return stream ? completions.stream(asked).finalChatCompletion() : completions.create(asked);
}

test.each([
  [true, 1],
  [false, 1],
  [true, 200],
  [false, 200],
])("a rescue is logged and counted (stream: %s, pages: %i)", async (stream, pages) => {
  const proxy = await withSecond(playing({ text: ANSWER }));
  const messages = ledgerHistory(pages);
  expect(await replyTo(proxy, stream, messages)).toMatchObject({
    choices: [{ message: { content: ANSWER }, finish_reason: "stop" }],
    loopbrake: { action: "stop", rescued: true },
  });
  const [first, second] = proxy.upstream.requests;
  expect(await first.cancelled).toBe(true);
  expect(second.headers.authorization).toBe(first.headers.authorization);
  expect(JSON.parse(second.body)).toMatchObject({
    stream: true,
    messages: [...messages, { role: "assistant" }],
  });
  expect(proxy.logged("rescue")).toMatchObject([{ style: "llama.cpp", outcome: "answered" }]);
  const metrics = await proxy.metrics();
  expect(metrics).toContain('loopbrake_rescues_total{outcome="answered",model="m"} 1\n');
  expect(metrics).toContain(
    'loopbrake_requests_total{protocol="chat",outcome="rescued",model="m"} 1\n',
  );
});

const FAILURES = [
  ["loops", endless({ reasoning: LOOP }), { outcome: "unanswered" }],
  [
    "gets a 400",
    (response) => response.writeHead(400).end("No"),
    { outcome: "refused", status: 400 },
  ],
  ["is hung up on", (response) => response.destroy(), { outcome: "failed" }],
  ["stalls", (response) => openStream(response).flushHeaders(), { outcome: "failed" }],
];

test.each(FAILURES.flatMap((failure) => [true, false].map((stream) => [stream, ...failure])))(
  "with stream: %s, a rescue that %s is an ordinary stop after two requests",
  async (stream, _, second, result) => {
    const proxy = await withSecond(second, { idleSeconds: 1 });
    const { choices, loopbrake } = await replyTo(proxy, stream);
    expect([choices[0].finish_reason, loopbrake.action]).toEqual(["repetition", "stop"]);
    expect(loopbrake.rescued).toBeUndefined();
    expect(proxy.upstream.requests).toHaveLength(2);
    expect(proxy.logged("rescue")).toMatchObject([result]);
    expect(await proxy.metrics()).toContain('outcome="stopped",model="m"} 1\n');
  },
);

test("a client that leaves during a rescue cancels it", async () => {
  const { post, upstream, metrics } = await withSecond(endless({ text: "The" }));
  const response = await post(chat.path);
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(2), 10_000);
  await response.body.cancel();
  expect(await upstream.requests[1].cancelled).toBe(true);
  expect(await metrics()).toContain('outcome="client_left",model="m"} 1\n');
});

test.each([
  ["without the flag", { reasoning: LOOP }, {}],
  ["for a loop in the answer", { text: LOOP }, { rescue: "ask" }],
])("there is no second request %s", async (_, script, settings) => {
  const { post, upstream, logged } = await setUp(endless(script), settings);
  expect((await eventsOf(chat, await post(chat.path))).at(-1).loopbrake.action).toBe("stop");
  expect([upstream.requests.length, logged("rescue")]).toEqual([1, []]);
});
