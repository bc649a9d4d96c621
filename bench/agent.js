// The agent guard's cost a step, beside the last release's, and its memory.
// Run: node --expose-gc bench/agent.js

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { createAgentGuard } from "loopbrake";
import { Bench } from "tinybench";
import { releasedBuild } from "./released.js";

assert(globalThis.gc, "run this with node --expose-gc");

const released = await import(pathToFileURL(`${releasedBuild()}/dist/index.js`));

const MiB = 1024 * 1024;
const rounded = (value) => Number(value.toFixed(2));

/** A different word for each number, with no digits for the guard to see through. */
const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

function lines(first, bytes, line) {
  const rows = [];
  for (let length = 0; length < bytes; length += rows.at(-1).length)
    rows.push(`${line(first + rows.length)}\n`);
  return rows.join("");
}

const source = (row) =>
  `${row % 900}\t  const ${word(row)} = await load(options.${word(row * 7)});`;
const log = (row) =>
  `2027-01-09T10:${10 + (row % 50)}:07Z ok ${word(row)}.test.js (${row % 97} ms)`;

const element = (row) => `\t[${row % 900}] link '${word(row)} ${word(row * 7)}', clickable`;

/** Each makes step `at`, with output that the run has not seen. */
const STEPS = {
  "read a file": (at) => [
    { name: "read_file", args: { path: `src/${word(at)}.js` } },
    { output: lines(at * 64, 2000, source) },
  ],
  "run tests": (at) => [
    { name: "bash", args: { command: `cd app && npm test -- ${word(at)}` } },
    { output: lines(at * 64, 2000, log), exitCode: 0 },
  ],
  "fail a build": (at) => [
    { name: "bash", args: { command: `make ${word(at)}` } },
    {
      output: `${lines(at * 64, 1950, log)}${word(at)}.c:4:1: error: unknown type ${word(at)}`,
      exitCode: 2,
    },
  ],
  "click on a page": (at) => [
    { name: "click", args: { bid: String(at) } },
    { output: lines(at * 64, 2000, element) },
  ],
  "search, in JSON": (at) => [
    { name: "web_search", args: { query: `${word(at)} ${word(at * 7)}` } },
    {
      output: JSON.stringify(
        Array.from({ length: 32 }, (_, hit) => ({
          title: source(at * 64 + hit).slice(6),
          score: 1 / (hit + 2),
        })),
      ),
    },
  ],
  "one short line": (at) => [
    { name: "get_owner", args: { path: word(at) } },
    { output: `${word(at * 7)} of ${word(at)}` },
  ],
};

function take(agent, [call, result]) {
  assert.equal(agent.beforeTool(call).action, "continue");
  assert.equal(agent.afterTool(call, result).action, "continue");
}

async function stepCosts() {
  const table = {};
  for (const [name, make] of Object.entries(STEPS)) {
    // More steps than a guard remembers, so that each is new again when its turn comes round.
    const steps = Array.from({ length: name === "one short line" ? 20_000 : 3000 }, (_, at) =>
      make(at),
    );
    const bench = new Bench({ time: 150, warmupTime: 50, throws: true });
    for (const create of [released.createAgentGuard, createAgentGuard]) {
      const agent = await create();
      let taken = 0;
      bench.add(String(bench.tasks.length), () => take(agent, steps[taken++ % steps.length]));
    }
    // The middle of five short heats, so that a change in the machine's load cannot pick a side.
    const heats = Array.from({ length: 5 }, () => {
      bench.reset();
      return bench.runSync().map((task) => task.result.latency.p50 * 1000);
    });
    const [before, now] = heats.sort((a, b) => a[1] / a[0] - b[1] / b[0])[2];
    table[name] = {
      µs: rounded(now),
      "last release, µs": rounded(before),
      ratio: rounded(now / before),
    };
  }
  return table;
}

function usedMiB() {
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / MiB;
}

async function longRun() {
  const table = {};
  const start = usedMiB();
  const agent = await createAgentGuard();
  for (let at = 1; at <= 1_000_000; at++) {
    take(agent, [{ name: "read_file", args: { at } }, { output: source(at) }]);
    if (at % 250_000 === 0 || at === 50_000)
      table[`${at} steps`] = { "held, MiB": rounded(usedMiB() - start) };
  }
  assert.equal(agent.report().counters.steps, 1_000_000);
  return table;
}

/** What is live when the guard reaches the end of the result, which a getter there lets us see. */
async function hugeResults() {
  const table = {};
  for (const size of [5, 50]) {
    const text = lines(0, size * 1e6, log);
    const agent = await createAgentGuard();
    let live;
    const output = {
      text,
      get zzz() {
        live = usedMiB();
        return "";
      },
    };
    const before = usedMiB();
    const started = performance.now();
    take(agent, [{ name: "read_file", args: {} }, { output }]);
    const msPerMB = (performance.now() - started) / size;
    table[`${size} MB result`] = {
      "extra, MiB": rounded(live - before),
      "ms a MB": rounded(msPerMB),
    };
  }
  return table;
}

/** Linear work costs the same for each byte at both sizes, so `growth` stays near 1. */
async function awkwardOutput() {
  const table = {};
  for (const unit of [
    "1.1.1.",
    "=",
    "9",
    " ",
    "a.b:",
    "pid ",
    "<system-reminder>",
    "a1",
    "id: ",
    "link [1",
    "is ",
  ]) {
    const agent = await createAgentGuard();
    const bench = new Bench({ time: 50, throws: true });
    for (const bytes of [1400, 16_000]) {
      const output = `error ${unit.repeat(bytes / unit.length)}x</total_tokens>`;
      bench.add(String(bytes), () => {
        agent.userMessage();
        take(agent, [{ name: "bash", args: { command: "make" } }, { output }]);
      });
    }
    const [small, large] = bench
      .runSync()
      .map((task) => (task.result.latency.p50 * 1e6) / task.name);
    table[JSON.stringify(unit)] = { "ns a byte": rounded(large), growth: rounded(large / small) };
  }
  return table;
}

for (const [title, measure] of [
  ["Agent guard: a step, with 2 KB of output but for the last", stepCosts],
  ["Agent guard: memory over a long run", longRun],
  ["Agent guard: one huge result", hugeResults],
  ["Agent guard: output that invites backtracking", awkwardOutput],
]) {
  console.log(title);
  console.table(await measure());
}
