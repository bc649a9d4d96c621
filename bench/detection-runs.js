// Stuck runs caught and healthy ones halted: in all, by source, with lower limits, and with each
// source left out of the choice of limits.
// Run: node bench/detection-runs.js FILE, where FILE is gzipped JSON Lines of { label, source, steps }.
// A label is healthy, working or stuck. A step is { tool, args, result, isError, exitCode }, { reply }
// or { user }; the tool "(invalid)" stands for a pass whose `text` held no call that parsed.

import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { createAgentGuard } from "loopbrake";
import { runnerImport } from "vite";
import { releasedBuild } from "./released.js";

/** Of the limits, from the lowest. The margin is how much lower they must still be safe. */
const SCALES = [0.5, 0.75, 1, 1.25, 1.5];
const MARGIN = 0.75;
const MOST_HALTED = { asChosen: 0.003, withMargin: 0.01 };

const [file] = process.argv.slice(2);
if (!file) throw new Error("usage: node bench/detection-runs.js FILE");
const runs = gunzipSync(readFileSync(file))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const presets = fileURLToPath(new URL("../src/core/agent-presets.ts", import.meta.url));
const { limits, off } = (await runnerImport(presets)).module.AGENT_PRESETS.balanced;

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/** Every setting that warns, blocks or halts, times `scale` and rounded down. */
function scaledRules(scale) {
  const scaled = (value) =>
    typeof value === "number" ? Math.max(1, Math.floor(value * scale)) : mapValues(value, scaled);
  const isLimit = (name) => /^(warn|block|replan|ask|stop)[A-Z]/.test(name);
  return mapValues(limits, (settings, rule) =>
    off.includes(rule)
      ? false
      : mapValues(settings, (value, name) => (isLimit(name) ? scaled(value) : value)),
  );
}

function take(agent, { user, reply, tool, args, text, result, isError, exitCode }) {
  if (user !== undefined) return agent.userMessage(user);
  if (reply !== undefined) return agent.afterReply?.(reply);
  const call = { name: tool, args: tool === "(invalid)" ? { text } : args };
  if (agent.beforeTool(call).action !== "continue") return;
  agent.afterTool(call, {
    output: result,
    isError: isError ?? undefined,
    exitCode: exitCode ?? undefined,
  });
}

async function haltedRuns(options, create = createAgentGuard) {
  const halted = new Set();
  for (const run of runs) {
    const agent = await create(options);
    for (const step of run.steps) if (!agent.halted) take(agent, step);
    if (agent.halted) halted.add(run);
  }
  return halted;
}

const haltedAtScale = new Map();
async function haltedAt(scale) {
  if (!haltedAtScale.has(scale))
    haltedAtScale.set(scale, await haltedRuns({ rules: scaledRules(scale) }));
  return haltedAtScale.get(scale);
}

function tally(halted, chosen, label) {
  const labelled = chosen.filter((run) => run.label === label);
  const count = labelled.filter((run) => halted.has(run)).length;
  return { count, of: labelled.length, share: count / labelled.length };
}

function figures(halted, chosen = runs) {
  const cell = (label) => {
    const { count, of, share } = tally(halted, chosen, label);
    return of ? `${count} of ${of} ${(100 * share).toFixed(2)}%` : "";
  };
  return {
    "healthy halted": cell("healthy"),
    "working halted": cell("working"),
    "stuck caught": cell("stuck"),
  };
}

/** The lowest limits that are safe on these runs, with their margin. */
async function chooseScale(chosen) {
  const healthyHalted = async (scale) => tally(await haltedAt(scale), chosen, "healthy").share;
  for (const scale of SCALES) {
    if ((await healthyHalted(scale)) > MOST_HALTED.asChosen) continue;
    if ((await healthyHalted(scale * MARGIN)) <= MOST_HALTED.withMargin) return scale;
  }
  return SCALES.at(-1);
}

const released = await import(pathToFileURL(`${releasedBuild()}/dist/index.js`));
const balanced = await haltedRuns({});
console.table({
  balanced: figures(balanced),
  "balanced, every limit 25% lower": figures(await haltedAt(MARGIN)),
  strict: figures(await haltedRuns({ preset: "strict" })),
  "first release, balanced": figures(await haltedRuns({}, released.createAgentGuard)),
});

const sources = {};
for (const run of runs) {
  const [source] = run.source.split("@");
  sources[source] ??= [];
  sources[source].push(run);
}

console.log("By source");
const lower = await haltedAt(MARGIN);
console.table(
  mapValues(sources, (own) => ({
    ...figures(balanced, own),
    "healthy halted, 25% lower": figures(lower, own)["healthy halted"],
  })),
);

console.log("Each source under the limits that the others choose, as a multiple of balanced's");
const leftOut = {};
for (const [source, own] of Object.entries(sources)) {
  const scale = await chooseScale(runs.filter((run) => !own.includes(run)));
  leftOut[source] = { limits: scale, ...figures(await haltedAt(scale), own) };
}
console.table(leftOut);
