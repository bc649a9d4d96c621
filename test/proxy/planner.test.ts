import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, HEALTHY } from "../support/upstream-events.js";
import { ledgerHistory, spawnProxy, temporaryFolder } from "./support.js";

const { chat } = DIALECTS;

const FAULTS = {
  "exits in a job": `const { parse } = JSON;
    JSON.parse = (text) => (text.includes("ledger") && isDoomed() ? process.exit(3) : parse(text));`,
  "exits as it starts": "if (isDoomed()) process.exit(3);",
  "throws as it starts": 'if (isDoomed()) throw new Error("broken");',
};

test.each(Object.entries(FAULTS))(
  "no request hangs on a thread that %s",
  async (_, fault) => {
    const [script, mended] = ["fault.cjs", "mended"].map((name) => join(temporaryFolder(), name));
    writeFileSync(
      script,
      `const isDoomed = () => !require("fs").existsSync(${JSON.stringify(mended)});
    if (!require("worker_threads").isMainThread) { ${fault} }`,
    );
    const upstream = await startUpstream(playing(HEALTHY));
    const flags = ["--agent-rules", "enforce", "--preset", "strict"];
    const { post, log } = await spawnProxy(upstream.origin, flags, ["--require", script]);
    const send = async () => (await post(chat.path, { messages: ledgerHistory(100, 9) })).text();

    // More than there are threads, so that some wait in line.
    const replies = await Promise.all(Array.from({ length: 6 }, send));
    expect(replies).toEqual(Array(6).fill(chat.wire(HEALTHY)));
    await vi.waitFor(() =>
      expect(log.filter(({ event }) => event === "unguarded")).toHaveLength(6),
    );

    writeFileSync(mended, "");
    await vi.waitFor(async () => expect(await send()).toContain('"identical-call"'), 10_000);
  },
  30_000,
);

test("a thread ends after a very large request, and the next reads those that waited", async () => {
  const [script, starts] = ["count.cjs", "starts"].map((name) => join(temporaryFolder(), name));
  writeFileSync(
    script,
    `if (!require("worker_threads").isMainThread)
      require("fs").appendFileSync(${JSON.stringify(starts)}, "+");`,
  );
  const upstream = await startUpstream(playing(HEALTHY));
  const flags = ["--agent-rules", "enforce"];
  const { post, log } = await spawnProxy(upstream.origin, flags, ["--require", script]);
  const send = async (mebibytes: number) => {
    const padding = "x".repeat(mebibytes * 1024 * 1024);
    return (await post(chat.path, { padding, messages: ledgerHistory(3, 9) })).text();
  };

  const replies = [...(await Promise.all([17, 2, 17].map(send))), await send(2), await send(2)];
  for (const reply of replies) expect(reply).toContain('"identical-call"');
  expect(readFileSync(starts, "utf8")).toBe("+++");
  expect(log.filter(({ event }) => event === "unguarded" || event === "failure")).toEqual([]);
}, 30_000);

/** More than there are threads, so that some wait in line. */
const REQUESTS = 6;

/** A proxy whose threads are held up, until `release`, by a request with the word "sticky" in it. */
async function withStickyJobs(flags: string[]) {
  const folder = temporaryFolder();
  const [script, begun, released] = ["s.cjs", "begun", "released"].map((name) =>
    join(folder, name),
  );
  writeFileSync(begun, "");
  writeFileSync(
    script,
    `const { parse } = JSON, fs = require("fs");
    if (!require("worker_threads").isMainThread) JSON.parse = (text) => {
      if (text.includes("sticky")) {
        fs.appendFileSync(${JSON.stringify(begun)}, "+");
        while (!fs.existsSync(${JSON.stringify(released)}));
      }
      return parse(text);
    };`,
  );
  const upstream = await startUpstream(playing(HEALTHY));
  const proxy = await spawnProxy(upstream.origin, flags, ["--require", script]);
  const jobsBegun = () => readFileSync(begun, "utf8").length;
  /** Resolves when a thread is held up, and so many requests are in progress. */
  const untilStuck = (requests: number) =>
    vi.waitFor(async () => {
      expect(jobsBegun()).toBeGreaterThan(0);
      expect(await proxy.metrics()).toContain(`loopbrake_active_requests ${requests}\n`);
    }, 10_000);
  return { ...proxy, upstream, jobsBegun, untilStuck, release: () => writeFileSync(released, "") };
}

test("a large request whose client leaves while it waits is never read", async () => {
  const { post, upstream, jobsBegun, untilStuck, release, log } = await withStickyJobs([]);
  const padding = "x".repeat(2 * 1024 * 1024);
  const leaving = new AbortController();
  for (let count = 0; count < REQUESTS; count++)
    post(chat.path, { padding, user: "sticky" }, { signal: leaving.signal }).catch(() => {});
  await untilStuck(REQUESTS);
  leaving.abort();
  await untilStuck(0);
  release();
  expect(await (await post(chat.path, { padding })).text()).toBe(chat.wire(HEALTHY));
  expect([jobsBegun(), upstream.requests.length]).toEqual([1, 1]);
  expect(log.filter(({ event }) => event === "unguarded")).toEqual([]);
}, 30_000);

test.each([64 * 1024, 2 * 1024 * 1024])(
  "a request of %i bytes that is still being read at a shutdown is told why it ends",
  async (bytes) => {
    const { post, untilStuck, child, exited } = await withStickyJobs(["--shutdown-timeout", "0"]);
    const body = { padding: "x".repeat(bytes), user: "sticky" };
    const responses = Promise.all(Array.from({ length: REQUESTS }, () => post(chat.path, body)));
    await untilStuck(REQUESTS);
    child.kill("SIGTERM");
    for (const response of await responses)
      expect([response.status, (await response.json()).error.code]).toEqual([503, "shutting_down"]);
    expect(await exited).toBe(0);
  },
  30_000,
);

test("a shutdown does not wait for requests that are being read for clients who left", async () => {
  const { post, untilStuck, child, exited, log } = await withStickyJobs([]);
  const body = { padding: "x".repeat(2 * 1024 * 1024), user: "sticky" };
  const leaving = new AbortController();
  for (let count = 0; count < REQUESTS; count++)
    post(chat.path, body, { signal: leaving.signal }).catch(() => {});
  await untilStuck(REQUESTS);
  child.kill("SIGTERM");
  await vi.waitFor(() => expect(log.at(-1).event).toBe("closing"));
  leaving.abort();
  expect(await exited).toBe(0);
  expect(log.map(({ event }) => event)).toEqual(["listening", "closing"]);
}, 30_000);
