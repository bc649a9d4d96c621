/**
 * 1,000 concurrent chat streams through `loopbrake proxy` and through a bare pass-through proxy,
 * in alternating waves. The client (this process), the upstream and each proxy are processes of
 * their own on loopback. Every stream's bytes are checked against what the upstream sent it.
 */
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";

const STREAMS = 1000;
const WAVES = 5;
const PATIENCE_MS = 120_000;
const MiB = 1024 * 1024;

/** A server writes each token as it is made. In bursts the upstream is cheap, and the proxy is the limit. */
const LOADS = {
  "an event a write": { events: 120, burst: 1 },
  "20 events a write": { events: 400, burst: 20 },
  // As OpenAI and Ollama send them: a second field changes with every event.
  "an event a write, numbered": { events: 120, burst: 1, numbered: true },
  "20 events a write, numbered": { events: 400, burst: 20, numbered: true },
};

const here = (path) => new URL(path, import.meta.url);
const children = [];

/** Starts a server that prints its address as a JSON line. */
async function start(path, args = []) {
  const execArgv = ["--expose-gc", "--import", here("proxy/probe.js").href];
  const child = fork(here(path), args, { execArgv, stdio: ["ignore", "pipe", "inherit", "ipc"] });
  children.push(child);
  const log = [];
  await once(
    createInterface(child.stdout).on("line", (line) => log.push(JSON.parse(line))),
    "line",
  );
  async function ask(message) {
    child.send(message);
    return (await once(child, "message"))[0];
  }
  return { url: log[0].url, log, ask };
}

async function openStream(url, id) {
  const body = JSON.stringify({ stream: true, messages: [{ role: "user", content: "Go on." }] });
  const sending = request(`${url}/v1/chat/completions?${id}`, { method: "POST", agent: false });
  sending.setTimeout(PATIENCE_MS, () => sending.destroy(new Error(`${url} lost stream ${id}`)));
  const [response] = await once(sending.end(body), "response");
  return response;
}

/** Resolves to the digest of a stream's first `bytes` bytes, and leaves it open. */
function receive(response, bytes) {
  const hash = createHash("sha1");
  let left = bytes;
  return new Promise((resolve, reject) => {
    response.on("error", reject).on("data", (chunk) => {
      hash.update(chunk);
      left -= chunk.length;
      if (left <= 0) resolve(hash.digest("hex"));
    });
  });
}

async function wave(upstream, proxy, load) {
  const opening = Array.from({ length: STREAMS }, (_, id) => openStream(proxy.url, id));
  const streams = await Promise.all(opening);
  const planned = await upstream.ask({ prepare: load });
  const receiving = streams.map((stream, id) => receive(stream, planned[id].bytes));

  const cpuBefore = await proxy.ask("cpu");
  const began = performance.now();
  const [digests] = await Promise.all([Promise.all(receiving), upstream.ask("play")]);
  const seconds = (performance.now() - began) / 1000;
  const cpu = (await proxy.ask("cpu")) - cpuBefore;
  const memory = await proxy.ask("memory");

  await Promise.all([...streams.map((stream) => once(stream, "end")), upstream.ask("end")]);
  const sent = planned.map(({ digest }) => digest);
  assert.deepEqual(digests, sent, "no stream is lost or mixed");
  const events = STREAMS * load.events;
  return { rate: events / seconds, cpu: cpu / events, ...memory };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const round = (value, digits = 2) => Number(value.toFixed(digits));

try {
  const upstream = await start("proxy/upstream.js");
  const bare = await start("proxy/bare.js", [upstream.url]);
  const guarded = await start("../dist/cli.js", [
    "proxy",
    "--upstream",
    upstream.url,
    "--port",
    "0",
  ]);
  const speeds = {};
  const memories = {};

  for (const [name, load] of Object.entries(LOADS)) {
    for (const proxy of [bare, guarded]) await wave(upstream, proxy, { ...load, events: 40 });
    const pairs = [];
    for (let count = 1; count <= WAVES; count++) {
      const pair = {
        bare: await wave(upstream, bare, load),
        guarded: await wave(upstream, guarded, load),
      };
      pairs.push(pair);
      memories[`${name}, wave ${count}`] = {
        "live MiB": round(pair.guarded.live / MiB, 1),
        "over wave 1": round(pair.guarded.live / pairs[0].guarded.live),
        "resident MiB": round(pair.guarded.resident / MiB, 0),
        "bare live MiB": round(pair.bare.live / MiB, 1),
      };
    }
    const ratios = (figure) => pairs.map((pair) => pair.guarded[figure] / pair.bare[figure]);
    speeds[name] = {
      "bare events/s": round(median(pairs.map((pair) => pair.bare.rate)), 0),
      "loopbrake events/s": round(median(pairs.map((pair) => pair.guarded.rate)), 0),
      "over bare": round(median(ratios("rate"))),
      "worst wave": round(Math.min(...ratios("rate"))),
      "CPU an event over bare": round(median(ratios("cpu"))),
    };
  }
  assert.deepEqual(guarded.log.slice(1), [], "no stream was flagged, failed or left unguarded");
  const metrics = await (await fetch(`${guarded.url}/metrics`)).text();
  const total = STREAMS * (WAVES + 1) * Object.keys(LOADS).length;
  assert.ok(metrics.includes(`outcome="guarded"} ${total}\n`), "every stream was guarded");

  console.log(
    `Proxy: ${STREAMS} concurrent streams, none lost or mixed; medians of ${WAVES} waves`,
  );
  console.table(speeds);
  console.log("Proxy: memory after a collection, with every stream open and at its full length");
  console.table(memories);
} finally {
  for (const child of children) child.kill("SIGKILL");
}
