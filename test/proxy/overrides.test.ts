import { expect, test } from "vitest";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { chatChunk, DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { eventsOf, ledgerHistory, setUp, spawnProxy } from "./support.js";

const { chat } = DIALECTS;
const HEADER = "x-loopbrake-options";
const BUDGET = { rules: { "pass-budget": { maxBytes: 20 } } };

/** A header's bytes are written as latin1. */
const asking = (options) => ({
  headers: {
    [HEADER]:
      typeof options === "string"
        ? options
        : Buffer.from(JSON.stringify(options)).toString("latin1"),
  },
});

async function withOverrides(script, settings = {}) {
  const proxy = await setUp(playing(script), { allowOverrides: true, ...settings });
  const findingWith = async (options, body = {}) =>
    (await eventsOf(chat, await proxy.post(chat.path, body, asking(options)))).at(-1).loopbrake;
  return { ...proxy, findingWith };
}

test("a request's options apply to it alone", async () => {
  const { findingWith, post } = await withOverrides(HEALTHY);
  expect(await findingWith(BUDGET)).toMatchObject({ rule: "pass-budget" });
  expect(await (await post(chat.path)).text()).toBe(chat.wire(HEALTHY));
});

test.each([true, false])("the header never goes upstream (allowed: %s)", async (allowed) => {
  const upstream = await startUpstream(playing(HEALTHY));
  const { post } = await spawnProxy(upstream.origin, allowed ? ["--allow-overrides"] : []);
  const reply = await (await post(chat.path, {}, asking(BUDGET))).text();
  expect(reply.includes("pass-budget")).toBe(allowed);
  await (await post(`${chat.path}/other`, {}, asking("{"))).text();
  expect(upstream.requests.map(({ headers }) => headers[HEADER])).toEqual([undefined, undefined]);
});

test("without the flag, even a bad header is ignored", async () => {
  const { post } = await setUp(playing(HEALTHY));
  expect(await (await post(chat.path, {}, asking("{"))).text()).toBe(chat.wire(HEALTHY));
});

test("they are laid over the proxy's own, one setting at a time", async () => {
  const { findingWith } = await withOverrides(HEALTHY, { options: BUDGET });
  const roomToReason = { "pass-budget": { maxBytes: { reasoning: 9999 } }, drift: false };
  expect((await findingWith({ rules: roomToReason })).evidence).toMatchObject({
    channel: "text",
    limitBytes: 20,
  });
  expect(await findingWith({ rules: { "pass-budget": false } })).toBeUndefined();
});

test("a request may ask only to be observed", async () => {
  const { findingWith, logged } = await withOverrides({ text: LOOP });
  expect(await findingWith({ mode: "observe" })).toBeUndefined();
  expect(logged("finding").at(-1)).toMatchObject({ action: "stop", enforced: false });
});

test.each([2, 200])("they reach the agent rules, on a history of %i pages", async (pages) => {
  const { findingWith } = await withOverrides(HEALTHY, { agentRules: "enforce" });
  const messages = JSON.parse(JSON.stringify(ledgerHistory(pages, 1)).replaceAll('"read"', '"读"'));
  const tools = { 读: { limits: { "identical-call": { stopCalls: 2 } } } };
  expect(await findingWith({}, { messages })).toBeUndefined();
  expect(await findingWith({ tools }, { messages })).toMatchObject({ rule: "identical-call" });
});

test.each([
  ["{", "not valid JSON"],
  ["null", "options must be an object"],
  ['{"__proto__":{}}', '"__proto__"'],
  [{ presett: "strict" }, '"presett"'],
  [{ preset: "lax" }, "preset must be"],
  [{ restore: "{}" }, '"restore"'],
  [{ wasm: {} }, '"wasm"'],
  [{ redact: false }, "redact must be"],
  [{ tools: { a: { limit: 1 } } }, "tools.a"],
  [{ rules: { period: { stopCopies: 1 } } }, "rules.period.stopCopies"],
  [
    { rules: { period: { maxPeriodBytes: { text: 16e6 } } } },
    "period.maxPeriodBytes must be at most",
  ],
  [
    '{"rules":{"repeated-call":{"windowCalls":1e999}}}',
    "repeated-call.windowCalls must be at most",
  ],
  [
    { tools: { a: { limits: { "repeated-call": { recentCalls: 1e6 } } } } },
    "tools.a.limits.repeated-call.recentCalls must be at most",
  ],
])("%j gets a 400 that says why", async (options, reason) => {
  const { post, upstream } = await withOverrides(HEALTHY, { options: { redact: true } });
  const response = await post(chat.path, {}, asking(options));
  const { code, message } = (await response.json()).error;
  expect([response.status, code, upstream.requests]).toEqual([400, "bad_options", []]);
  expect(message).toContain(HEADER);
  expect(message).toContain(reason);
});

test("limits so low that everything is a warning do not flood the log", async () => {
  const stutter = Array.from({ length: 500 }, (_, at) =>
    ` the word is ${at.toString(36)};`.repeat(3),
  );
  const { post, logged, metrics } = await setUp(
    (response) =>
      openStream(response).end(
        `data: ${JSON.stringify(chatChunk({ content: stutter.join("") }))}\n\n`,
      ),
    { allowOverrides: true },
  );
  await (await post(chat.path, {}, asking({ preset: "strict", rules: { drift: false } }))).text();
  expect(logged("finding")).toHaveLength(100);
  expect(await metrics()).toMatch(
    /rule="period",action="warn",enforced="true",model="m"} [2-9]\d\d\n/,
  );
});
