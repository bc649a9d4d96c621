import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CLI } from "../cli/command.js";
import { stuckMessages } from "./made-up.js";
import { startLoopingProxy } from "./programs.js";

const FIXTURES = fileURLToPath(new URL("fixtures/0.1.0", import.meta.url));
const CHAT = "/v1/chat/completions";

const loopbrake = { action: "stop", enforced: true, evidence: { channel: "text" } };
const CHOICE_ENDING = { loopbrake, choices: [{ finish_reason: "repetition" }] };
const OLLAMA_ENDING = { loopbrake, done: true, done_reason: "repetition" };
const RESPONSE = { loopbrake, incomplete_details: { reason: "max_output_tokens" } };
const STOP_REASON = { stop_reason: "max_tokens" };

/** A path, its stream, its protocol's name, the event with the finding, and the unstreamed reply. */
const ROUTES = [
  [CHAT, "chat", "chat", CHOICE_ENDING, CHOICE_ENDING],
  ["/any/prefix/chat/completions", "chat", "chat", CHOICE_ENDING, CHOICE_ENDING],
  ["/v1/completions", "completions", "completions", CHOICE_ENDING, CHOICE_ENDING],
  ["/deployments/a/completions", "completions", "completions", CHOICE_ENDING, CHOICE_ENDING],
  [
    ...["/v1/responses", "responses", "responses"],
    ...[{ loopbrake, type: "response.incomplete", response: RESPONSE }, RESPONSE],
  ],
  [
    ...["/v1/messages", "anthropic", "anthropic"],
    ...[
      { loopbrake, type: "message_delta", delta: STOP_REASON },
      { loopbrake, ...STOP_REASON },
    ],
  ],
  ["/api/chat", "ollamaChat", "ollama", OLLAMA_ENDING, OLLAMA_ENDING],
  ["/api/generate", "ollamaGenerate", "ollama", OLLAMA_ENDING, OLLAMA_ENDING],
];

async function start(flags: string) {
  const proxy = await startLoopingProxy(CLI, flags.split(" "));
  onTestFinished(() => proxy.stop("SIGKILL"));
  return proxy;
}

describe("with no flags", () => {
  let proxy: Awaited<ReturnType<typeof startLoopingProxy>>;
  beforeAll(async () => {
    proxy = await startLoopingProxy(CLI);
  });
  afterAll(() => proxy.stop("SIGKILL"));
  const get = async (path: string) => (await fetch(proxy.url + path)).text();

  test.each(ROUTES)("%s keeps its ending", async (path, play, protocol, ending, reply) => {
    const stream = await (await proxy.post(path, play)).text();
    expect(JSON.parse(stream.match(/\{.*"loopbrake".*/)[0])).toMatchObject(ending);
    expect(await (await proxy.post(path, play, { stream: false })).json()).toMatchObject(reply);
    expect(await get("/metrics")).toContain(
      `loopbrake_requests_total{protocol="${protocol}",outcome="stopped"`,
    );
  });

  test("other routes pass, and the proxy answers its own", async () => {
    await (await proxy.post(CHAT, "chat")).text();
    expect(await get("/v1/models?a=1")).toBe("GET /v1/models?a=1");
    expect(JSON.parse(await get("/healthz"))).toMatchObject({ status: "ok" });
    const metrics = await get("/metrics");
    for (const line of [
      /^loopbrake_requests_total\{protocol="other",outcome="passed"\} 1$/m,
      /^loopbrake_findings_total\{rule="[\w-]+",action="stop",enforced="true".*\} \d+$/m,
      /^loopbrake_active_requests \d+$/m,
      /^loopbrake_invalid_events_total 0$/m,
      /^loopbrake_guard_failures_total 0$/m,
      /^process_resident_memory_bytes \d+$/m,
    ]) {
      expect(metrics).toMatch(line);
    }
  });
});

test("the log and the dumps keep their fields", async () => {
  const folder = mkdtempSync(join(tmpdir(), "loopbrake-released-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const proxy = await start(`--preset strict --agent-rules enforce --dump-dir ${folder}`);
  await (await proxy.post(CHAT, "chat")).text();
  await (await proxy.post(CHAT, "chat", { messages: stuckMessages(6) })).text();
  expect(await (await fetch(`${proxy.url}/metrics`)).text()).toMatch(/outcome="halted".*\} 1/);
  expect(await proxy.stop()).toBe(0);

  const text = expect.any(String);
  expect(proxy.log[0]).toMatchObject({
    ...{ time: text, event: "listening", url: text, upstream: text },
    ...{ mode: "enforce", agentRules: "enforce" },
  });
  expect(proxy.log.find(({ action }) => action === "stop")).toMatchObject({
    ...{ time: text, event: "finding", request: text, protocol: "chat", path: CHAT, model: "m" },
    ...{ lane: text, rule: "period", enforced: true, message: text, dump: text },
    evidence: { offset: 196 },
  });
  expect(proxy.log.at(-1)).toMatchObject({ event: "closing" });

  const varying = ["time", "request", "message", "feedback"];
  const readDumps = (from: string, reviver?) =>
    readdirSync(from).map((name) => JSON.parse(readFileSync(join(from, name), "utf8"), reviver));
  expect(readDumps(folder)).toMatchObject(
    readDumps(join(FIXTURES, "dumps"), (key, value) => (varying.includes(key) ? text : value)),
  );
});

test.each(["length", "content_filter", "stop"])("--finish-reason %s", async (finish_reason) => {
  const proxy = await start(`--finish-reason ${finish_reason}`);
  const reply = await (await proxy.post(CHAT, "chat", { stream: false })).json();
  expect(reply).toMatchObject({ choices: [{ finish_reason }] });
});

test.each([
  ["--max-body 10", 413, "body_too_large"],
  ["--max-event 10", 502, "upstream_too_large"],
  ["--observe --idle-timeout 0.2", 504, "upstream_stalled"],
])("%s gives a %i", async (flags, status, code) => {
  const response = await (await start(flags)).post(CHAT, "chat", { stream: false });
  expect({ status: response.status, ...(await response.json()) }).toMatchObject({
    status,
    error: { code },
  });
});

test("the other flags are taken, and SIGINT ends it with 0", async () => {
  const proxy = await start(
    "--host 127.0.0.1 --agent-rules off --finish-reason repetition --streamed-only --redact " +
      "--hold-calls 0.5 --max-body 256MiB --max-event 64KiB --shutdown-timeout 0 --set drift=off " +
      `--config ${join(FIXTURES, "config.json")}`,
  );
  expect(await (await proxy.post(CHAT, "chat")).text()).toContain('"rule":"pass-budget"');
  expect(await proxy.stop("SIGINT")).toBe(0);
});
