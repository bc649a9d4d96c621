import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { formatEnding } from "../../src/protocols/framing.js";
import { loopbrake } from "../cli/command.js";
import { endless, openStream, playing } from "../support/upstream.js";
import { chatChunk, DIALECTS, EVERY_PROTOCOL, HEALTHY, LOOP } from "../support/upstream-events.js";
import { setUp, temporaryFolder } from "./support.js";

const { chat } = DIALECTS;
const FIXTURE = fileURLToPath(new URL("fixtures/dump-v1.json", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const options = { mode: "observe" };
const LONG_LOOP = LOOP.slice(0, 20_000);

const chunks = (sent) => (response) => openStream(response).end(formatEnding("sse", sent));
const readWhole = async ({ post }) => (await post(chat.path)).text();

/** The one dump that a request leaves. */
async function dumpAfter(answer, settings = {}, ask = readWhole) {
  const dumpDir = temporaryFolder();
  const proxy = await setUp(answer, { dumpDir, ...settings });
  await ask(proxy);
  await proxy.close();
  const file = proxy.logged("finding").find(({ action }) => action === "stop").dump;
  expect(readdirSync(dumpDir).map((name) => join(dumpDir, name))).toEqual([file]);
  return { ...proxy, file, dump: readJson(file) };
}

test("a stop's dump has the text that its evidence counts in, for its owner alone", async () => {
  const { dump, file } = await dumpAfter(playing({ reasoning: HEALTHY.reasoning, text: LOOP }));
  expect(Object.keys(dump)).toEqual(expect.arrayContaining(Object.keys(readJson(FIXTURE))));
  expect(dump).toMatchObject({ version: 1, lane: "0.text", ending: "stopped" });
  expect(dump.prompt).toContain("Save a note.");
  const text = LOOP.slice(0, Math.ceil(dump.finding.evidence.offset / 12) * 12);
  expect(dump.lanes).toEqual([
    { lane: "0.reasoning", channel: "reasoning", text: HEALTHY.reasoning },
    { lane: "0.text", channel: "text", text },
  ]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.each(EVERY_PROTOCOL)("$name: an observed reply is dumped whole", async ({ path }) => {
  const text = `${LONG_LOOP}So it is eleven.`;
  const ask = async ({ post }) => (await post(path)).text();
  const { dump } = await dumpAfter(playing({ text }), { options }, ask);
  expect(dump).toMatchObject({ ending: "finished", lanes: [{ text }] });
});

test("an observed reply has one dump, however many of its lanes loop", async () => {
  const script = { reasoning: LONG_LOOP, text: LONG_LOOP };
  const { dump } = await dumpAfter(playing(script), { options });
  expect(dump.lane).toBe("0.reasoning");
  expect(dump.lanes.map(({ text }) => text)).toEqual([LONG_LOOP, LONG_LOOP]);
});

const LOOPING = chatChunk({ content: LONG_LOOP });

async function leave({ post, logged, metrics }) {
  const response = await post(chat.path);
  await vi.waitUntil(() => logged("finding").some(({ dump }) => dump), 10_000);
  await response.body.cancel();
  await vi.waitUntil(async () => (await metrics()).includes("client_left"), 10_000);
}

const unfinished = (response) => openStream(response).write(`data: ${JSON.stringify(LOOPING)}\n\n`);

test.each([
  ["meets its token limit", "token-limit", chunks([LOOPING, chatChunk({}, "length")])],
  ["ends in an error", "broken", chunks([LOOPING, chat.protocol.error("busy", "Later.")])],
  ["loses its client", "broken", unfinished, leave],
  [
    "outlasts a shutdown",
    "broken",
    unfinished,
    async ({ post, logged }) => {
      await post(chat.path);
      await vi.waitUntil(() => logged("finding").some(({ dump }) => dump), 10_000);
    },
  ],
])("an observed reply that %s has the ending %s", async (_, ending, answer, ask) => {
  const { dump } = await dumpAfter(answer, { options }, ask);
  expect(dump).toMatchObject({ ending, lanes: [{ text: LONG_LOOP }] });
});

test("a dump says when it holds only the start of its reply", async () => {
  const settings = { options, maxBodyBytes: 8000 };
  const { dump, file } = await dumpAfter(playing({ text: LONG_LOOP }), settings);
  expect(dump.clipped).toBe(true);
  expect(loopbrake(["scan", file]).stderr).toContain("only the start");
});

test("with redact, an observed reply's dump has its ending and no text", async () => {
  const settings = { options: { ...options, redact: true }, rescue: "ask" };
  const { dump } = await dumpAfter(playing({ text: LONG_LOOP }), settings);
  expect(dump.ending).toBe("finished");
  expect(JSON.stringify(dump)).not.toMatch(/should check|Save a note/);
});

test("scan opens a dump that has no ending", () => {
  const { status, stderr } = loopbrake(["scan", FIXTURE, "--preset", "strict"]);
  expect([status, stderr]).toEqual([1, ""]);
});

test("a dump that cannot be written is logged, and the stop stands", async () => {
  const dumpDir = join(temporaryFolder(), "gone");
  const { post, close, logged } = await setUp(endless({ text: LOOP }), { dumpDir });
  expect(await (await post(chat.path)).text()).toContain('"repetition"');
  await close();
  expect(logged("dump_failed")).toMatchObject([{ code: "ENOENT" }]);
});
