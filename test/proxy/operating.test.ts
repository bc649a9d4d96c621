import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import {
  CLI,
  eventsOf,
  KEY,
  rawRequest,
  setUp,
  signal,
  spawnProxy,
  temporaryFolder,
} from "./support.js";

const { chat } = DIALECTS;
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

test("the proxy answers /healthz and /metrics itself", async () => {
  const { url, post, metrics, upstream } = await setUp(playing({ text: LOOP }));
  await (await post(chat.path)).text();
  expect(await (await fetch(`${url}/healthz`)).json()).toEqual({ status: "ok" });
  const scraped = await metrics();
  expect(scraped).toContain(
    'loopbrake_requests_total{protocol="chat",outcome="stopped",model="m"} 1\n',
  );
  expect(scraped).toMatch(
    /loopbrake_findings_total{rule="\w+",action="stop",enforced="true",model="m"} 1\n/,
  );
  expect(upstream.requests).toHaveLength(1);
});

test("no credential reaches the log, a dump or the metrics; with --redact, no text either", async () => {
  const folder = join(temporaryFolder(), "made");
  const upstream = await startUpstream(playing({ text: LOOP }));
  const { post, metrics, log, child, exited } = await spawnProxy(upstream.origin, [
    "--dump-dir",
    folder,
    "--redact",
  ]);
  const send = async () =>
    (
      await post(
        `${chat.path}?key=${KEY}`,
        {},
        { headers: { authorization: KEY, "x-api-key": KEY } },
      )
    ).text();
  await send();
  upstream.close();
  await send();
  const scraped = await metrics();
  child.kill();
  await exited;

  const [dump] = readdirSync(folder).map((name) => readJson(join(folder, name)));
  expect(log.map(({ event }) => event)).toEqual(expect.arrayContaining(["finding", "failure"]));
  expect(dump.finding.action).toBe("stop");
  expect(JSON.stringify([log, dump, scraped])).not.toMatch(new RegExp(`${KEY}|should check`));
});

test("without WebAssembly it fails open, and says so", async () => {
  const upstream = await startUpstream(playing({ text: LOOP }));
  const { post, metrics, log } = await spawnProxy(upstream.origin, [], ["--no-expose-wasm"]);
  expect(await (await post(chat.path)).text()).toBe(chat.wire({ text: LOOP }));
  expect(await metrics()).toContain("loopbrake_guard_failures_total 1");
  expect(log[1]).toMatchObject({ event: "unguarded", code: "NO_WASM" });
});

test("it listens on loopback, and SIGTERM lets a stream finish", async () => {
  const wire = chat.wire(HEALTHY);
  const resume = signal();
  const upstream = await startUpstream(async (response) => {
    openStream(response).write(wire.slice(0, 500));
    await resume.fired;
    response.end(wire.slice(500));
  });
  const { url, post, child, exited, log } = await spawnProxy(upstream.origin);
  expect(new URL(url).hostname).toBe("127.0.0.1");
  const response = await post(chat.path);
  child.kill("SIGTERM");
  await vi.waitFor(() => expect(log.at(-1)).toMatchObject({ event: "closing", active: 1 }), 10_000);
  await expect(post(chat.path)).rejects.toThrow();
  resume.fire();
  expect(await response.text()).toBe(wire);
  expect(await exited).toBe(0);
});

test("a shutdown waits for a slow reader of a reply that is already written", async () => {
  const content = "x".repeat(12e6);
  const chunk = JSON.stringify({
    choices: [{ delta: { padding: content }, finish_reason: "stop" }],
  });
  const { url, close } = await setUp((response) => openStream(response).end(`data: ${chunk}\n\n`), {
    shutdownSeconds: 60,
  });
  const response = await rawRequest(url + chat.path, { method: "POST" }, "{}");
  const closed = close();
  expect((await text(response)).length).toBeGreaterThan(content.length);
  await closed;
});

test("a stream that outlasts the shutdown's patience is told why it ends", async () => {
  const { post, close } = await setUp((response) => openStream(response).flushHeaders());
  const response = await post(chat.path);
  await close();
  expect(await eventsOf(chat, response)).toMatchObject([{ error: { code: "shutting_down" } }]);
});

const ORIGIN = "--upstream http://127.0.0.1:1";

test.each([
  ["--port 0", "--upstream is needed"],
  ["--upstream localhost:8080", "an http or https origin"],
  [`--upstream http://me:${KEY}@127.0.0.1:1/v1`, "only an origin, http://127.0.0.1:1;"],
  [`${ORIGIN} --upstream http://${KEY}@127.0.0.1:2`, "--upstream was given twice"],
  [`${ORIGIN} --port 70000`, "--port must be"],
  [`${ORIGIN} --max-body lots`, "--max-body"],
  [`${ORIGIN} --finish-reason loop`, '--finish-reason must be "repetition"'],
  [`${ORIGIN} --observe --agent-rules enforce`, "cannot go with observe mode"],
])("loopbrake proxy %s is refused", (flags, message) => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, "proxy", ...flags.split(" ")], {
    encoding: "utf8",
    timeout: 20_000,
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain(KEY);
});

test("a port that is taken is named", async () => {
  const { origin } = await startUpstream(() => {});
  const { port } = new URL(origin);
  const args = [CLI, "proxy", "--upstream", origin, "--port", port];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" }).stderr).toContain(
    `port ${port}: address already in use`,
  );
});
