/**
 * 1,000 concurrent chat streams through each proxy and through a bare pass-through one, in
 * alternating waves. Every stream's bytes are checked against what the upstream sent it.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { MiB, median, round, start, startProxies, startProxy } from "./servers.js";

const STREAMS = 1000;
/** One wave can be a fifth off the next, on a machine that the three processes share. */
const WAVES = 21;
const PATIENCE_MS = 120_000;

/** A server writes each token as it is made. In bursts the upstream is cheap, and the proxy is the limit. */
const LOADS = {
  "an event a write": { events: 30, burst: 1 },
  "20 events a write": { events: 200, burst: 20 },
  // As OpenAI and Ollama send them: a second field changes with every event.
  "20 events a write, numbered": { events: 200, burst: 20, numbered: true },
};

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

export async function throughput() {
  const upstream = await start("stream-upstream.js");
  const proxies = {
    bare: await start("bare.js", [upstream.url]),
    ...(await startProxies(upstream)),
    trimming: await startProxy(upstream, ["--trim"]),
  };
  const speeds = {};
  const memories = {};

  for (const [name, load] of Object.entries(LOADS)) {
    for (const proxy of Object.values(proxies)) await wave(upstream, proxy, load);
    const turns = [];
    for (let count = 1; count <= WAVES; count++) {
      const turn = {};
      for (const [key, proxy] of Object.entries(proxies))
        turn[key] = await wave(upstream, proxy, load);
      turns.push(turn);
      if (count !== 1 && count !== WAVES) continue;
      memories[`${name}, wave ${count}`] = {
        "live MiB": round(turn.current.live / MiB, 1),
        "over wave 1": round(turn.current.live / turns[0].current.live),
        "resident MiB": round(turn.current.resident / MiB, 0),
        "released live MiB": round(turn.released.live / MiB, 1),
        "bare live MiB": round(turn.bare.live / MiB, 1),
      };
    }
    for (const [key, flag] of [
      ["current", ""],
      ["trimming", ", --trim"],
    ]) {
      const over = (other, figure) => turns.map((turn) => turn[key][figure] / turn[other][figure]);
      speeds[name + flag] = {
        "events/s": round(median(turns.map((turn) => turn[key].rate)), 0),
        "over bare": round(median(over("bare", "rate"))),
        "worst wave": round(Math.min(...over("bare", "rate"))),
        "over released": round(median(over("released", "rate"))),
        "CPU over bare": round(median(over("bare", "cpu"))),
        "CPU over released": round(median(over("released", "cpu"))),
      };
    }
  }
  const total = STREAMS * (WAVES + 1) * Object.keys(LOADS).length;
  for (const { log, url } of [proxies.current, proxies.trimming]) {
    assert.deepEqual(log.slice(1), [], "no stream was flagged, failed or left unguarded");
    const metrics = await (await fetch(`${url}/metrics`)).text();
    assert.ok(metrics.includes(`outcome="guarded"} ${total}\n`), "every stream was guarded");
  }

  console.log(
    `Proxy: ${STREAMS} concurrent streams, none lost or mixed; medians of ${WAVES} waves`,
  );
  console.table(speeds);
  console.log("Proxy: memory after a collection, with every stream open and at its full length");
  console.table(memories);
}
