import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { clientsOf, MESSAGES, signal, spawnProxy } from "../proxy/support.js";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { findProgram, freePort } from "./support/programs.js";

const { chat } = DIALECTS;
const PATIENCE = { timeout: 20_000 };

/** Two copies of the proxy behind nginx, configured by the manual's own text with free ports. */
async function startCluster(answer) {
  const upstream = await startUpstream(answer);
  const flags = ["--preset", "strict", "--agent-rules", "enforce"];
  const copies = await Promise.all([0, 1].map(() => spawnProxy(upstream.origin, flags)));
  const url = `http://127.0.0.1:${await freePort()}`;
  const hosts = { 8000: url, 8787: copies[0].url, 8788: copies[1].url };

  const manual = await readFile(new URL("../../docs/proxy-operations.md", import.meta.url), "utf8");
  const site = /```nginx\n(.*?)```/s
    .exec(manual)[1]
    .replace(/127\.0\.0\.1:(\d+)/g, (_, port) => new URL(hosts[port]).host);
  const folder = await mkdtemp(join(tmpdir(), "loopbrake-nginx-"));
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  await writeFile(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { access_log off; ${scratch.join(" ")} ${site} }`,
  );
  const nginx = spawn(findProgram("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "error.log"], {
    stdio: "inherit",
  });
  const exited = once(nginx, "close");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
    await rm(folder, { recursive: true });
  });
  await vi.waitFor(async () => expect((await fetch(`${url}/healthz`)).status).toBe(200), PATIENCE);
  return { ...clientsOf(url), upstream, copies };
}

test("both copies stop loops, and cancel them upstream", async () => {
  const { openai, upstream, copies } = await startCluster(playing({ text: LOOP }, { end: false }));
  const asking = [0, 1, 2, 3].map(() =>
    openai.chat.completions.stream({ model: "m", messages: MESSAGES }).finalChatCompletion(),
  );
  for (const { choices } of await Promise.all(asking))
    expect(choices[0].finish_reason).toBe("repetition");
  for (const { cancelled } of upstream.requests) expect(await cancelled).toBe(true);
  for (const copy of copies) expect(await copy.metrics()).toMatch(/outcome="stopped".*} 2\n/);
});

test("an agent whose requests alternate between the copies is halted at its fifth call", async () => {
  const { openai, copies } = await startCluster(playing({ args: HEALTHY.args }));
  const write = vi.fn(() => "Nothing changed.");
  const tools = [
    { type: "function", function: { name: "write", function: write, parameters: {} } },
  ];
  const { loopbrake } = await openai.chat.completions
    .runTools({ model: "m", messages: MESSAGES, tools })
    .finalChatCompletion();
  expect(loopbrake).toMatchObject({ rule: "identical-call", action: "stop" });
  expect(write).toHaveBeenCalledTimes(5);
  for (const copy of copies) expect(await copy.metrics()).toContain('outcome="guarded"');
});

test("a copy can be taken down in the middle of a stream, and no request is lost", async () => {
  const wire = chat.wire(HEALTHY);
  const resume = signal();
  const { post, copies } = await startCluster(async (response) => {
    openStream(response).write(wire.slice(0, 500));
    await resume.fired;
    response.end(wire.slice(500));
  });
  const responses = [await post(chat.path), await post(chat.path)];
  const [leaving] = copies;
  leaving.child.kill("SIGTERM");
  await vi.waitFor(
    () => expect(leaving.log.at(-1)).toMatchObject({ event: "closing", active: 1 }),
    PATIENCE,
  );
  responses.push(await post(chat.path), await post(chat.path));
  resume.fire();
  for (const response of responses) expect(await response.text()).toBe(wire);
  expect(await leaving.exited).toBe(0);
});
