// What a call of the hook costs, against starting Node to do nothing. Run: node bench/hook.js

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgentGuard } from "loopbrake";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
const SAMPLES = 41;

const folder = mkdtempSync(join(tmpdir(), "loopbrake-bench-"));
const env = { XDG_STATE_HOME: folder, XDG_CACHE_HOME: folder };

// The command is timed as it is installed, without the shell that a client starts it in.
const install = [join(PACKAGE, "dist/cli.cjs"), "hook", "install", "claude"];
spawnSync(process.execPath, install, { cwd: folder, env });
const { hooks } = JSON.parse(readFileSync(join(folder, ".claude/settings.json"), "utf8"));
const launcher = hooks.PreToolUse[0].hooks[0].command.split('"')[1];
const HOOK = ["-e", launcher, PACKAGE, "hook", "claude"];

/** Step `at` reads 2 KB that the run has not seen. */
function step(at) {
  const name = (row) => (at * 50 + row).toString(36).replace(/\d/g, (digit) => "ABCDEFGHIJ"[digit]);
  const rows = Array.from(
    { length: 50 },
    (_, row) => `export const ${name(row)} = await load(options);`,
  );
  return { name: "Read", args: { file_path: `src/${name(0)}.js` }, output: rows.join("\n") };
}

function inputOf(event, { name, args, output }) {
  const call = { tool_use_id: "call", tool_name: name, tool_input: args, tool_response: output };
  return JSON.stringify({ hook_event_name: event, session_id: "bench", ...call });
}

function milliseconds(args, input) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, env, input });
  const elapsed = performance.now() - start;
  assert.equal(`${status}${stdout}${stderr}`, "0", "the hook should have nothing to say");
  return elapsed;
}

const hook = (event, at) => milliseconds(HOOK, inputOf(event, step(at)));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

hook("PreToolUse", 0);
const conversations = join(folder, "loopbrake", "conversations");
const file = join(conversations, readdirSync(conversations)[0]);
const readState = () => JSON.parse(readFileSync(file, "utf8"));

/** The state after so many steps. Taking them in this process saves starting two for each. */
async function stateAfter(steps) {
  const agent = await createAgentGuard();
  for (let at = 0; at < steps; at++) {
    const { output, ...call } = step(at);
    agent.beforeTool(call);
    assert.equal(agent.afterTool(call, { output }).action, "continue");
  }
  return JSON.stringify({ ...readState(), guard: agent.snapshot() });
}

const table = {};
for (const steps of [0, 1000]) {
  const state = await stateAfter(steps);
  writeFileSync(file, state);
  const [empty, before, after] = [[], [], []];
  for (let at = steps; at < steps + SAMPLES; at++) {
    empty.push(milliseconds(["-e", ""], ""));
    before.push(hook("PreToolUse", at));
    after.push(hook("PostToolUse", at));
  }
  const resumed = await createAgentGuard({ restore: readState().guard });
  assert.equal(resumed.report().counters.steps, steps + SAMPLES);
  const ratio = (times) => Number(median(times.map((time, at) => time / empty[at])).toFixed(2));
  table[`${steps} steps`] = {
    "state, KB": Math.round(state.length / 1000),
    "empty start, ms": Math.round(median(empty)),
    "before a tool, ×": ratio(before),
    "after it, ×": ratio(after),
  };
}
rmSync(folder, { recursive: true });

console.log("\nA call of the hook, against an empty Node start");
console.table(table);
