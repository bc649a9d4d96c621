/** The log holds no text of a request or a reply, unless the operator asks for it. */
import { expect, test } from "vitest";
import { causeOf } from "../../src/proxy/failure.js";
import { withoutText } from "../../src/proxy/recorded.js";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS } from "../support/upstream-events.js";
import { MESSAGES, spawnProxy } from "./support.js";

const { chat } = DIALECTS;
const SECRET = "walnut-canary";

const readsSecret = (id) => [
  {
    role: "assistant",
    tool_calls: [{ id, function: { name: "bash", arguments: `{"command":"cat ${SECRET}"}` } }],
  },
  { role: "tool", tool_call_id: id, content: `API_KEY=${SECRET}` },
];

/** The log and the metrics, after the secret has been in every place that a line could quote. */
async function recordedWith(flags: string[]) {
  const upstream = await startUpstream((response, seen) =>
    seen.body.includes("break")
      ? openStream(response).end(`data: {${SECRET}\n\n`)
      : playing({ text: `The key is ${SECRET}. `.repeat(2000) })(response, { url: chat.path }),
  );
  const proxy = await spawnProxy(upstream.origin, ["--allow-overrides", ...flags]);
  const send = async (...args) => (await proxy.post(...args)).text();
  await send(chat.path, { messages: [...MESSAGES, ...["a", "b", "c"].flatMap(readsSecret)] });
  await send(`/gateway/${SECRET}${chat.path}?key=${SECRET}`);
  await send(chat.path, { stream: false, user: "break" });
  await send(chat.path, {}, { headers: { traceparent: SECRET, "x-request-id": `a ${SECRET}` } });
  const headers = { "x-loopbrake-options": JSON.stringify({ preset: SECRET }) };
  expect(await send(chat.path, {}, { headers })).toContain(SECRET);
  const metrics = await proxy.metrics();
  proxy.child.kill();
  await proxy.exited;
  return { log: proxy.log, metrics };
}

test("by default no line and no metric quotes a request or a reply", async () => {
  const { log, metrics } = await recordedWith([]);
  expect(JSON.stringify(log) + metrics).not.toContain(SECRET);
  for (const line of [
    { rule: "identical-call", evidence: expect.objectContaining({ count: 3 }) },
    { action: "stop", path: "/*/v1/chat/completions" },
    { code: "upstream_invalid" },
    { code: "bad_options" },
  ]) {
    expect(log).toContainEqual(expect.objectContaining(line));
  }
});

test("--log-text adds each finding's sample, and nothing else", async () => {
  const { log } = await recordedWith(["--log-text"]);
  expect(log.find(({ rule }) => rule === "identical-call").evidence.sample).toContain(SECRET);
  expect(JSON.stringify(log.map(({ evidence: _, ...line }) => line))).not.toContain(SECRET);
});

test("evidence keeps numbers and names, and loses any other string", () => {
  const kept = { count: 2, setting: { name: "revert.count" }, steps: [{ step: 1, tool: "edit" }] };
  expect(withoutText({ ...kept, file: SECRET, newField: [SECRET] })).toEqual({
    ...kept,
    newField: [],
  });
});

test("an unforeseen error is logged by its kind", async () => {
  const error = await new Response(SECRET).json().catch((thrown) => thrown);
  expect(error.message).toContain("walnut");
  expect(causeOf(error).message).toBe("an unexpected SyntaxError");
});
