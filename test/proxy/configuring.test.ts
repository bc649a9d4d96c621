/** One proxy for many models: the config file's `models`, SIGHUP, the environment and the metrics. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readConfig } from "../../src/cli/options.js";
import { optionsFor } from "../../src/core/models.js";
import { loopbrake } from "../cli/command.js";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, GEMINI, HEALTHY, LOOP } from "../support/upstream-events.js";
import { ledgerHistory, setUp, signal, spawnProxy, temporaryFolder } from "./support.js";

const { chat } = DIALECTS;
const budget = (maxBytes) => ({ rules: { "pass-budget": { maxBytes } } });

function configFile(config, file = join(temporaryFolder(), "loopbrake.json")) {
  writeFileSync(file, typeof config === "string" ? config : JSON.stringify(config));
  return file;
}

const isStopped = async (response) => (await (await response).text()).includes('"loopbrake"');

test.each([
  ["Qwen/Qwen3-8B", "*qwen3*"],
  ["qwen3-32b", "qwen3-32b"],
  ["gpt-4.1", "gpt-4.*"],
  ["gpt-441", "*"],
  ["opus[1m]", "opus[1m]"],
  [undefined, "none"],
])("the model %s gets the options of %s", (model, pattern) => {
  const patterns = ["*", "*qwen3*", "qwen3-32b", "gpt-4.*", "opus[1m]"];
  const models = Object.fromEntries(patterns.map((prompt) => [prompt, { prompt }]));
  expect(optionsFor({ options: { prompt: "none" }, models }, model).prompt).toBe(pattern);
});

test("a model's options lie over the file's, one setting at a time, and under the flags", () => {
  const models = { "a*": { mode: "enforce", ...budget({ text: 1, reasoning: 2 }) } };
  const config = configFile({ version: 1, mode: "observe", ...budget(9), models });
  const read = readConfig({ config, set: ["pass-budget.maxBytes.text=3"] });
  expect(read.models["a*"]).toEqual({
    ...{ version: 1, mode: "enforce" },
    ...budget({ text: 3, reasoning: 2, "tool-input": 9 }),
  });
  expect(read.options).toMatchObject({ mode: "observe", ...budget({ text: 3, reasoning: 9 }) });
});

test.each([
  [[], "models must be an object"],
  [{ a: "strict" }, 'models["a"]: options must be an object'],
  [{ "a*": { presett: "strict" } }, /models\["a\*"\]: .*"presett"/],
  [{ a: { models: {} } }, /models\["a"\]: .*"models"/],
  [{ "{a,b}": {} }, "the only wildcard is *"],
])("models: %j is refused", (models, message) => {
  expect(() => readConfig({ config: configFile({ models }) })).toThrow(message);
});

test("the other commands take a file that has models", () => {
  const config = configFile({ version: 1, models: { "*": budget(1) } });
  const { status } = loopbrake(["scan", "-", "--text", "--config", config], { input: "A note." });
  expect(status).toBe(0);
});

test("each request gets its model's options, and may lay its own over them", async () => {
  const { post } = await setUp(playing(HEALTHY), {
    models: { m: budget(5) },
    allowOverrides: true,
  });
  const observing = { headers: { "x-loopbrake-options": '{"mode":"observe"}' } };
  const other = { headers: { "x-loopbrake-options": '{"rules":{"drift":false}}' } };
  expect({
    named: await isStopped(post(chat.path)),
    inPath: await isStopped(post(GEMINI.path, { model: undefined })),
    inWorker: await isStopped(post(chat.path, { messages: ledgerHistory(100) }, other)),
    another: await isStopped(post(chat.path, { model: "n" })),
    observed: await isStopped(post(chat.path, {}, observing)),
  }).toEqual({ named: true, inPath: true, inWorker: true, another: false, observed: false });
});

test("--observe holds for a model that the file enforces", async () => {
  const { origin } = await startUpstream(playing({ text: LOOP }));
  const config = configFile({ models: { m: { mode: "enforce" } } });
  const { post, log } = await spawnProxy(origin, ["--config", config, "--observe"]);
  expect(await isStopped(post(chat.path))).toBe(false);
  expect(log[0]).toMatchObject({ mode: "observe", models: { m: "observe" } });
});

async function hangUp({ child, log }) {
  const { length } = log;
  child.kill("SIGHUP");
  const isReload = ({ event }) => event.startsWith("reload");
  return vi.waitUntil(() => log.slice(length).find(isReload), 10_000);
}

test("SIGHUP reads the file again for later requests, and a bad one leaves the old in force", async () => {
  const { origin } = await startUpstream(playing(HEALTHY));
  const config = configFile({ version: 1 });
  const proxy = await spawnProxy(origin, ["--config", config]);
  expect(await isStopped(proxy.post(chat.path))).toBe(false);

  configFile({ models: { m: budget(5) } }, config);
  expect(await hangUp(proxy)).toMatchObject({ event: "reloaded", models: { m: "enforce" } });
  expect(await isStopped(proxy.post(chat.path))).toBe(true);

  configFile('{"models": {', config);
  expect((await hangUp(proxy)).message).toMatch(/loopbrake\.json: not valid JSON at line 1/);
  expect(await isStopped(proxy.post(chat.path))).toBe(true);
  expect(await proxy.metrics()).toContain('loopbrake_reloads_total{outcome="failed"} 1\n');
});

test("SIGHUP leaves a stream in flight whole, with no config file too", async () => {
  const wire = chat.wire(HEALTHY);
  const resume = signal();
  const { origin } = await startUpstream(async (response) => {
    openStream(response).write(wire.slice(0, 500));
    await resume.fired;
    response.end(wire.slice(500));
  });
  const proxy = await spawnProxy(origin);
  const response = await proxy.post(chat.path);
  await hangUp(proxy);
  resume.fire();
  expect(await response.text()).toBe(wire);
});

test("flags come from the environment, unless the command line gives them", async () => {
  const { origin } = await startUpstream(playing(HEALTHY));
  const { post, log } = await spawnProxy(origin, [], [], {
    LOOPBRAKE_UPSTREAM: "http://127.0.0.1:1",
    LOOPBRAKE_AGENT_RULES: "off",
    LOOPBRAKE_OBSERVE: "false",
    LOOPBRAKE_RESCUE: "",
    LOOPBRAKE_SET: "drift=off pass-budget.maxBytes=5",
  });
  expect(log[0]).toMatchObject({ upstream: origin, agentRules: "off", mode: "enforce" });
  expect(await isStopped(post(chat.path))).toBe(true);
});

test.each([
  [{ LOOPBRAKE_OBSERVE: "yes please" }, "LOOPBRAKE_OBSERVE must be true, false, 1 or 0"],
  [{ LOOPBRAKE_PORT: "many" }, '--port must be a number from 0 to 65535, not "many"'],
  [{ LOOPBRAKE_PORT: "tcp://127.0.0.1:80", LOOPBRAKE_MAX_BODY: "0" }, "--max-body must be"],
])("with %j it says: %s", (variables, message) => {
  const env = { ...process.env, LOOPBRAKE_UPSTREAM: "http://127.0.0.1:1", ...variables };
  expect(loopbrake(["proxy"], { env, timeout: 20_000 }).stderr).toContain(message);
});

test("the metrics name a hundred models, and none that the upstream refused", async () => {
  const { post, metrics } = await setUp((response, seen) =>
    seen.body.includes("made-up") ? response.writeHead(404).end() : playing({})(response, seen),
  );
  const models = ["made-up", ...Array.from({ length: 102 }, (_, at) => `m${at}`)];
  for (const model of models) await (await post(chat.path, { model })).text();
  const scraped = await metrics();
  expect(new Set(scraped.match(/model="m.*?"/g)).size).toBe(100);
  expect(scraped).not.toContain("made-up");
  expect(scraped).toContain('outcome="guarded",model="other"} 2\n');
});

test("the metrics give the bytes at a stop", async () => {
  const { post, metrics, logged } = await setUp(playing({ text: LOOP }));
  await (await post(chat.path)).text();
  const { offset } = logged("finding").at(-1).evidence;
  expect(await metrics()).toContain(`stop_bytes_sum{enforced="true",model="m"} ${offset}\n`);
});

test.each([
  [{ "x-request-id": "from-client" }, "from-client"],
  [{}, "from-upstream"],
])("with the headers %j, the log's requestId is %s", async (headers, requestId) => {
  const { post, logged } = await setUp((response, seen) =>
    playing({ text: LOOP })(response.setHeader("x-request-id", "from-upstream"), seen),
  );
  await (await post(chat.path, {}, { headers })).text();
  expect(logged("finding").at(-1)).toMatchObject({ requestId });
});
