// Stuck runs caught and healthy ones halted, each run with its request: in all, by source, and with
// each source left out of the choice of limits.
// Run: node bench/detection-runs.js FILE..., each gzipped JSON Lines of { label, source, steps }.
// A label is healthy, working or stuck. agent-runs.js describes a step.

import { fileURLToPath } from "node:url";
import { createAgentGuard } from "loopbrake";
import { runnerImport } from "vite";
import { replay } from "./agent-runs.js";
import { bySource, leaveEachSourceOut, readRows } from "./refit.js";

/** The settings that are scaled together: a rule's limits that block or halt. */
const LIMITS = {
  "identical-call": ["stopCalls", "stopRoundCalls"],
  "repeated-call": ["blockCalls", "askRepeats"],
  "error-cluster": ["stopFailures"],
  stagnation: ["askSteps"],
};
/** A run may circle and still succeed, so one limit may halt this share of the healthy runs. */
const TOLERANCE = 0.004;

const files = process.argv.slice(2);
if (files.length === 0) throw new Error("usage: node bench/detection-runs.js FILE...");
const runs = readRows(files);

const presets = fileURLToPath(new URL("../src/core/agent-presets.ts", import.meta.url));
const { limits } = (await runnerImport(presets)).module.AGENT_PRESETS.balanced;

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

const scaled = (value, scale) =>
  typeof value === "number"
    ? Math.max(2, Math.round(value * scale))
    : mapValues(value, (each) => scaled(each, scale));

const scaledBy = (scaleOf) => ({
  rules: mapValues(LIMITS, (names, rule) =>
    Object.fromEntries(names.map((name) => [name, scaled(limits[rule][name], scaleOf(rule))])),
  ),
});

const haltOf = async ({ steps }, options) =>
  replay(await createAgentGuard(options), steps).haltedAt;

async function haltedRuns(options) {
  const halted = new Set();
  for (const run of runs) if ((await haltOf(run, options)) !== undefined) halted.add(run);
  return halted;
}

function figures(halted, chosen = runs) {
  const cell = (label) => {
    const labelled = chosen.filter((run) => run.label === label);
    const count = labelled.filter((run) => halted.has(run)).length;
    const percent = ((100 * count) / labelled.length).toFixed(2);
    return labelled.length ? `${count} of ${labelled.length}, ${percent}%` : "";
  };
  return {
    "healthy halted": cell("healthy"),
    "working halted": cell("working"),
    "stuck caught": cell("stuck"),
  };
}

const balanced = await haltedRuns({});
const { stops: leftOut } = await leaveEachSourceOut({
  rows: runs,
  limits: Object.keys(LIMITS),
  judge: (run, scaleOf) => haltOf(run, scaledBy(scaleOf)),
  tolerance: TOLERANCE,
});

console.table({
  balanced: figures(balanced),
  "balanced, limits 20% lower": figures(await haltedRuns(scaledBy(() => 0.8))),
  "limits chosen without the run's source": figures(leftOut),
  strict: figures(await haltedRuns({ preset: "strict" })),
});

const sources = Object.fromEntries(bySource(runs));
for (const [title, halted] of [
  ["By source, under balanced", balanced],
  ["By source, under the limits that the other sources choose", leftOut],
]) {
  console.log(title);
  console.table(mapValues(sources, (own) => figures(halted, own)));
}
