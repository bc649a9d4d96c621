/** The manual's path from the first day to enforcing. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readOptions } from "../../src/cli/options.js";
import { loopbrake } from "../cli/command.js";
import { atTokenLimit } from "../support/loops.js";
import { openStream, startUpstream } from "../support/upstream.js";
import { DIALECTS, LOOP } from "../support/upstream-events.js";
import { spawnProxy, temporaryFolder } from "./support.js";

const { chat } = DIALECTS;
const REPLIES = {
  runaway: atTokenLimit(chat.wire({ text: LOOP })),
  recovers: chat.wire({ text: `${LOOP.slice(0, 20_000)}So it is eleven.` }),
};

test("dumps from observe mode give the true saving and the limits to enforce with", async () => {
  const [config, dumps] = ["loopbrake.json", "dumps"].map((name) => join(temporaryFolder(), name));
  const { origin } = await startUpstream((response, { body }) =>
    openStream(response).end(REPLIES[JSON.parse(body).model]),
  );
  writeFileSync(config, '{"version": 1, "mode": "observe"}');
  const { post, child, log } = await spawnProxy(origin, ["--config", config, "--dump-dir", dumps]);
  const send = async (model) => (await post(chat.path, { model })).text();
  for (const [model, wire] of Object.entries(REPLIES)) expect(await send(model)).toBe(wire);
  await vi.waitUntil(
    () => readdirSync(dumps).filter((name) => name.endsWith(".json")).length === 2,
    10_000,
  );

  const scan = (...flags) =>
    JSON.parse(loopbrake(["scan", dumps, "--config", config, "--json", ...flags]).stdout);
  const { runs, summary } = scan();
  const stopAt = log.find(({ action }) => action === "stop").evidence.offset;
  expect(summary).toMatchObject({ stopped: 2, recovered: 1, savedBytes: 120_016 - 2 * stopAt });

  const set = runs.find(({ ending }) => ending === "finished").passesWith;
  writeFileSync(config, JSON.stringify({ ...readOptions({ config, set }), mode: "enforce" }));
  expect(scan().summary).toMatchObject({ stopped: 1, recovered: 0 });

  child.kill("SIGHUP");
  await vi.waitUntil(() => log.some(({ event }) => event === "reloaded"), 10_000);
  expect(await send("recovers")).toBe(REPLIES.recovers);
  expect(await send("runaway")).toContain('"finish_reason":"repetition"');
}, 60_000);
