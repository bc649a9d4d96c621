// Builds made-up agent runs, and plays them through a guard as an obedient host would.

import { createHash } from "node:crypto";
import { createAgentGuard } from "../../src/agent/guard.js";

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();

/** A pronounceable word that is different for each number. */
export function word(number) {
  const syllables = ["ka", "lo", "mi", "nu", "pe", "ra", "so", "ti", "vu", "ze"];
  return [...String(number + 100)].map((digit) => syllables[digit]).join("");
}

export const sentence = (seed) => times(5, (at) => word(seed * 5 + at)).join(" ");

export const paragraph = (seed) => times(10, (at) => sentence(seed * 10 + at)).join(". ");

export const digest = (seed) => createHash("sha256").update(String(seed)).digest("hex");

export const uuid = (seed) =>
  digest(seed).replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

/** A pass with no call. */
export const reply = (text) => ({ text });

export const step = (name, args, output, more = {}) => ({
  call: { name, args },
  result: { output, ...more },
});

export const shell = (command, output, exitCode = 0) =>
  step("shell", { command }, output, { exitCode });

export const inRound = (round, steps) =>
  steps.map(({ call, result }) => ({ call: { ...call, round }, result }));

export const find = step(
  "find_symbol",
  { name: "Ledger", exact: true },
  "ledger.rs:9 struct Ledger",
);

export function read(from, count = 30, path = "ledger.rs") {
  const lines = times(count, (at) => `${from + at}\t${sentence(from + at)}`);
  return step("read", { path, from, count }, lines.join("\n"));
}

/** An edit with arguments of its own. Without hashes it gives the file a new content. */
export const edit = (seed, hashBefore = `v${seed}`, hash = `v${seed + 1}`) =>
  step("edit", { path: "ledger.rs", text: sentence(seed) }, "saved", {
    file: { path: "ledger.rs", hashBefore, hash },
  });

export const failure = (name, args, output) => step(name, args, output, { isError: true });

export function run(agent, { call, result, text }) {
  if (!call) return agent.afterReply(text);
  const before = agent.beforeTool(call);
  return before.action === "continue" ? agent.afterTool(call, result) : before;
}

export const isHalt = ({ action }) => action === "ask" || action === "stop";

/** The verdict on each step, up to the first halt. A step may be a function of the guard. */
export function play(agent, steps) {
  const verdicts = [];
  for (const item of steps) {
    if (typeof item === "function") item(agent);
    else verdicts.push(run(agent, item));
    if (agent.halted) break;
  }
  return verdicts;
}

export const verdictsOf = async (steps, options) => play(await createAgentGuard(options), steps);

/** The step, counted from 1, at which each action first came. */
export async function firsts(steps, options) {
  const found = {};
  (await verdictsOf(steps, options)).forEach(({ action }, at) => {
    if (action !== "continue") found[action] ??= at + 1;
  });
  return found;
}

const RULES = [
  "identical-call",
  "repeated-call",
  "category-streak",
  "error-cluster",
  "stagnation",
  "revert",
];

/** Options with one rule on. */
export const only = (rule, preset = "strict", settings = {}) => ({
  preset,
  rules: { ...Object.fromEntries(RULES.map((name) => [name, false])), [rule]: settings },
});
