/** The time to assemble a reply for a client that does not stream, at two sizes ten times apart. */
import assert from "node:assert/strict";
import { median, round, start, startProxies } from "./servers.js";
import { wordsOf } from "./words.js";

const SIZES = [190_000, 1_900_000];
const SHAPES = ["text", "text with citations", "indexed entries"];
const TURNS = 3;

async function assemble(proxy, text) {
  const began = performance.now();
  const response = await fetch(`${proxy.url}/v1/chat/completions`, { method: "POST", body: "{}" });
  const body = await response.text();
  const ms = performance.now() - began;
  assert.ok(JSON.parse(body).choices[0].message.content === text, "the text is whole");
  return ms;
}

export async function assembly() {
  const upstream = await start("reply-upstream.js");
  const { released, current } = await startProxies(upstream);
  const rows = {};
  for (const shape of SHAPES) {
    const times = [];
    const stalls = [];
    for (const chars of SIZES) {
      await upstream.ask({ shape, chars });
      const text = wordsOf(chars).join("");
      const turns = [];
      await current.ask("watch stalls");
      for (let turn = 0; turn < TURNS; turn++) {
        turns.push([await assemble(released, text), await assemble(current, text)]);
      }
      stalls.push(await current.ask("longest stall"));
      times.push([0, 1].map((proxy) => median(turns.map((turn) => turn[proxy]))));
    }
    const [[releasedSmall, small], [releasedLarge, large]] = times;
    rows[shape] = {
      "190 KB ms": round(small, 0),
      "1.9 MB ms": round(large, 0),
      growth: round(large / small, 1),
      "released growth": round(releasedLarge / releasedSmall, 1),
      "1.9 MB over released": round(large / releasedLarge),
      "longest stall ms": round(Math.max(...stalls), 0),
    };
  }
  console.log(`Proxy: assembly, where a growth of 10 is linear; medians of ${TURNS} turns`);
  console.table(rows);
}
