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
