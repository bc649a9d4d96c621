import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { json, text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { endless, openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, GEMINI, HEALTHY, LOOP } from "../support/upstream-events.js";
import {
  CLI,
  clientsOf,
  ledgerHistory,
  rawRequest,
  setUp,
  signal,
  spawnProxy,
  temporaryFolder,
} from "./support.js";

const { chat } = DIALECTS;
const MiB = 1024 * 1024;
const FINE = chat.wire({ text: "Fine" });

const bodyOf = (bytes: number) =>
  JSON.stringify({ stream: true, messages: [{ role: "user", content: "x".repeat(bytes) }] });

/** The order of events shows that the proxy was free; the benchmark times its stalls. */
test("other requests are served while a long history is replayed", async () => {
  const upstream = await startUpstream(playing({ text: "Fine" }));
  const { url } = await spawnProxy(upstream.origin, ["--agent-rules", "enforce"]);
  const probe = async () => (await fetch(`${url}/healthz`)).text();
  let response: IncomingMessage | undefined;
  const sending = request(url + chat.path, { method: "POST" }, (answer) => {
    response = answer;
  });
  sending.write(JSON.stringify({ messages: ledgerHistory(10_000, 8) }));
  // By the end of these the proxy has read the body, and has only its ending to wait for.
  for (let count = 0; count < 100; count++) await probe();
  sending.end();
  let served = 0;
  for (; !response; served++) await probe();
  expect(served).toBeGreaterThan(10);
  expect((await json(response)).loopbrake.evidence.steps.at(-1).step).toBeGreaterThan(10_000);
});

test("a history that a worker read is in the halt's dump, whole", async () => {
  const dumpDir = temporaryFolder();
  const { post, close, logged } = await setUp(() => {}, { agentRules: "enforce", dumpDir });
  await (await post(chat.path, { messages: ledgerHistory(500, 8) })).text();
  await close();
  const { history } = JSON.parse(readFileSync(logged("finding").at(-1).dump, "utf8"));
  expect(history.filter(({ kind }) => kind === "result")).toHaveLength(508);
});

test("a large body that a worker changed reaches the upstream with nothing else changed", async () => {
  const { post, upstream } = await setUp(playing({ text: "Fine" }));
  const members = `"seed":18446744073709551615,"messages":[],"user":"${"é笔🚀".repeat(400_000)}"`;
  await (await post(chat.path, {}, { body: `{"stream":false,${members}}` })).text();
  expect(upstream.requests[0].body.replace(members, "…")).toBe(
    '{"stream":true,…,"stream_options":{"include_usage":true}}',
  );
});

test("a body too dense to parse passes unread, and its stream is still guarded", async () => {
  const upstream = await startUpstream(endless({ text: LOOP }));
  const { post, log } = await spawnProxy(upstream.origin, [], ["--max-old-space-size=64"]);
  const body = `{"stream":true,"messages":[${"{},".repeat(3e6)}{}]}`;
  expect(await (await post(chat.path, {}, { body })).text()).toContain('"repetition"');
  expect(upstream.requests[0].body === body).toBe(true);
  expect(log[1]).toMatchObject({ event: "unguarded", message: expect.stringContaining("values") });
});

/** An upstream that answers a large request only once `resume` fires. */
async function withSlowUpstream(settings) {
  const resume = signal();
  const proxy = await setUp(
    async (response, { body }) => {
      if (body.length > MiB) await resume.fired;
      openStream(response).end(FINE);
    },
    { maxBodyBytes: 4 * MiB, maxTotalBodyBytes: 4 * MiB, ...settings },
  );
  const send = (body: string) => rawRequest(proxy.url + chat.path, { method: "POST" }, body);
  return { ...proxy, resume: resume.fire, send };
}

test("bodies past the total wait their turn, and small ones go past them", async () => {
  const { send, resume, upstream, metrics } = await withSlowUpstream({});
  const body = bodyOf(2 * MiB);
  const waiting = Array.from({ length: 8 }, () => send(body));
  await vi.waitFor(async () => {
    expect(await metrics()).toMatch(/loopbrake_queued_requests [67]\n/);
  }, 20_000);
  expect(await text(await send(bodyOf(100_000)))).toBe(FINE);
  expect(upstream.requests.length).toBeLessThanOrEqual(3);
  resume();
  for (const response of waiting) expect(await text(await response)).toBe(FINE);
  expect(upstream.requests.filter((seen) => seen.body === body)).toHaveLength(8);
});

test("a body that waits too long for room is refused, and may be sent again", async () => {
  const { send, resume, upstream } = await withSlowUpstream({ queueSeconds: 0.1 });
  const first = send(bodyOf(3.5 * MiB));
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), 20_000);
  const refused = await send(bodyOf(3.5 * MiB));
  expect([refused.statusCode, refused.headers["retry-after"]]).toEqual([503, "1"]);
  expect((await json(refused)).error).toMatchObject({
    code: "overloaded",
    message: expect.stringContaining("--max-total-body"),
  });
  resume();
  expect(await text(await first)).toBe(FINE);
  expect(await text(await send(bodyOf(3.5 * MiB)))).toBe(FINE);
});

test("clients that announce bodies and send little, or leave, hold no room", async () => {
  const { url, send, resume, metrics } = await withSlowUpstream({ queueSeconds: 5 });
  resume();
  const begin = (start: string) => {
    const headers = { "content-length": 4 * MiB };
    const sending = request(url + chat.path, { method: "POST", headers }).on("error", () => {});
    onTestFinished(() => void sending.destroy());
    return new Promise((resolve) => sending.write(start, () => resolve(sending)));
  };
  for (const start of ["{", "{", "{"]) await begin(start);
  (await begin(" ".repeat(3.5 * MiB))).destroy();
  await vi.waitFor(async () => expect(await metrics()).toContain('"client_left"} 1'), 20_000);
  expect(await text(await send(bodyOf(3.5 * MiB)))).toBe(FINE);
});

test("a stream that has begun holds no room", async () => {
  const { post } = await setUp((response) => openStream(response).flushHeaders(), {
    maxTotalBodyBytes: 1000,
    queueSeconds: 5,
  });
  const asked = Array.from({ length: 4 }, () => post(chat.path, { user: "x".repeat(2000) }));
  expect((await Promise.all(asked)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
});

/** Answers the first request on each connection, and does `onReuse` to any other. */
function oncePerConnection(onReuse = (response) => response.destroy()) {
  const used = new WeakSet();
  return (response) => {
    if (used.has(response.socket)) return onReuse(response);
    used.add(response.socket);
    openStream(response).end(FINE);
  };
}

test.each([
  ["a generation", ({ post }) => post(chat.path), 3],
  ["a GET", ({ url }) => fetch(`${url}/v1/models`), 3],
  // It might have an effect, so it never risks an old connection.
  ["another POST", ({ post }) => post("/v1/batches"), 2],
])("%s survives a stale connection", async (_, ask, upstreamRequests) => {
  const proxy = await setUp(oncePerConnection());
  await (await proxy.post(chat.path)).text();
  expect(await (await ask(proxy)).text()).toBe(FINE);
  expect(proxy.upstream.requests).toHaveLength(upstreamRequests);
  expect(proxy.logged("failure")).toEqual([]);
});

test("the retry takes a new connection, however many are stale", async () => {
  const answer = oncePerConnection();
  const allOpen = signal();
  const { post, upstream } = await setUp(async (response) => {
    if (upstream.requests.length === 3) allOpen.fire();
    await allOpen.fired;
    answer(response);
  });
  await Promise.all([1, 2, 3].map(async () => (await post(chat.path)).text()));
  expect(await (await post(chat.path)).text()).toBe(FINE);
  expect(upstream.requests).toHaveLength(5);
});

test.each([
  ["began to answer", (response) => response.socket.end("HTTP/1.1 200 OK\r\n")],
  ["worked on it", (response) => setTimeout(1500).then(() => response.destroy())],
])("a request is not sent again if the upstream %s", async (_, onReuse) => {
  const { post, upstream } = await setUp(oncePerConnection(onReuse));
  await (await post(chat.path)).text();
  expect((await post(chat.path)).status).toBe(502);
  expect(upstream.requests).toHaveLength(2);
});

test("a request is sent again only once", async () => {
  const { post, upstream } = await setUp((response, seen) =>
    upstream.requests.length === 1 ? playing(HEALTHY)(response, seen) : response.destroy(),
  );
  await (await post(chat.path)).text();
  expect((await post(chat.path)).status).toBe(502);
  expect(upstream.requests).toHaveLength(3);
});

test("a log that no one reads neither grows without end nor prevents the exit", async () => {
  const { origin } = await startUpstream((response) =>
    endless({ text: LOOP.slice(0, 500) })(response, { url: GEMINI.path }),
  );
  const args = [CLI, "proxy", "--upstream", origin, "--port", "0", "--preset", "strict"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [firstLine] = await once(child.stdout, "data");
  child.stdout.pause();

  const { post, metrics } = clientsOf(JSON.parse(firstLine).url);
  // The path is in each finding's line, so a long one fills the pipe soon.
  const path = GEMINI.path.replace("m:", `${"m".repeat(12_000)}:`);
  for (let count = 0; count < 250; count++) await (await post(path)).text();
  const scraped = await metrics();
  child.kill("SIGTERM");
  await vi.waitFor(() => expect(child.exitCode).toBe(0), 10_000);
  expect(scraped).toMatch(/loopbrake_dropped_log_lines_total [1-9]/);
});
