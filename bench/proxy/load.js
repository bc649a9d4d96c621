/** What a heavy request costs all others: the event loop's longest stall, and the peak of memory. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { MiB, median, round, start, startProxies, stopAll } from "./servers.js";
import { wordsOf } from "./words.js";

const TURNS = 5;
const THINK_MS = 20;

const prose = (chars, seed) => wordsOf(chars, seed).join("");

function history(steps, resultChars) {
  const step = (_, at) => {
    const call = { name: "read_file", arguments: JSON.stringify({ path: `notes/${at}.txt` }) };
    return [
      { role: "assistant", tool_calls: [{ id: `${at}`, type: "function", function: call }] },
      { role: "tool", tool_call_id: `${at}`, content: prose(resultChars, at + 1) },
    ];
  };
  const messages = Array.from({ length: steps }, step).flat();
  return Buffer.from(
    JSON.stringify({ messages: [{ role: "user", content: "Read." }, ...messages] }),
  );
}

async function send(proxy, body) {
  const sending = request(`${proxy.url}/v1/chat/completions`, { method: "POST", agent: false });
  const [response] = await once(sending.end(body), "response");
  const reply = await json(response);
  assert.equal(reply.choices?.[0].finish_reason, "stop", `${proxy.name}: ${JSON.stringify(reply)}`);
}

async function measure(proxy, body, copies) {
  await proxy.ask("watch stalls");
  const began = performance.now();
  await Promise.all(Array.from({ length: copies }, () => send(proxy, body)));
  return { ms: performance.now() - began - THINK_MS, stall: await proxy.ask("longest stall") };
}

export async function load() {
  const large = history(1000, 38_000);
  const loads = {
    "40 steps, 16 KB": [history(40, 200), 1, TURNS],
    "100 steps, 230 KB": [history(100, 2000), 1, TURNS],
    "10,000 steps": [history(10_000, 200), 1, TURNS],
    "40 MB": [large, 1, TURNS],
    "16 × 40 MB at once": [large, 16, 1],
  };
  const rows = {};
  for (const [name, [body, copies, turns]] of Object.entries(loads)) {
    const upstream = await start("reply-upstream.js");
    await upstream.ask({ shape: "text", chars: 100, thinkMs: THINK_MS });
    const proxies = Object.entries(await startProxies(upstream));
    const results = { released: [], current: [] };
    for (let turn = 0; turn < turns; turn++) {
      for (const [build, proxy] of proxies) results[build].push(await measure(proxy, body, copies));
    }
    for (const [build, proxy] of proxies) {
      assert.deepEqual(proxy.log.slice(1), [], "no request was flagged, failed or left unguarded");
      rows[`${name}, ${build}`] = {
        "longest stall ms": round(Math.max(...results[build].map(({ stall }) => stall)), 0),
        "median ms": round(median(results[build].map(({ ms }) => ms)), 0),
        "peak resident MiB": round((await proxy.ask("peak memory")) / MiB, 0),
      };
    }
    stopAll();
  }
  console.log("Proxy: heavy requests, whose history is replayed and whose body is edited");
  console.table(rows);
}
