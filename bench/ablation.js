// Switches off each pattern, word list and branch of the agent guard's judgement in turn, and counts
// the runs whose fate changes: recorded ones, and the made-up ones of the tests.
// Run: node bench/ablation.js [--only TEXT] FILE..., with files as for detection-runs.js, or modules
// whose default export lists { name, steps, haltBy?, options? }. --only selects parts by their place.

import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import ts from "typescript";
import { build } from "vite";
import { inlineWasm } from "../rollup.config.js";
import { replay } from "./agent-runs.js";
import { readRows } from "./refit.js";

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string", default: "" } },
});
const JUDGEMENT =
  /src\/agent\/(read\/(?!selector|tools|asked|stamps|lines)|progress\/(?!memory)|rules\/(?!ladder|baseline|attempt|rule))/;

/** A part that has earned this many runs needs no more trials, which saves most of the time. */
const ENOUGH = 3;

/** The parts that can be switched off, the one that is, and those that mattered in the current run. */
const parts = [];
let off = -1;
let used = new Set();

globalThis.branch = (id, value, forced) => {
  if (Boolean(value) === forced) return value;
  used?.add(id);
  return id === off ? forced : value;
};
globalThis.list = (id, list) => {
  const method = list instanceof Set ? "has" : "exec";
  const find = list[method];
  parts[id].watch = (on) => {
    if (!on) return delete list[method];
    list[method] = (text) => branch(id, find.call(list, text), false) || null;
  };
  return list;
};

/** A condition can be forced false, one side of an `&&` true, and a list to match nothing. */
function instrument(code, path) {
  const file = ts.createSourceFile(path, code, ts.ScriptTarget.Latest, true);
  const isLogic = (node, kind) => ts.isBinaryExpression(node) && node.operatorToken.kind === kind;
  const { AmpersandAmpersandToken: AND, BarBarToken: OR } = ts.SyntaxKind;
  function print(node) {
    let [text, at] = ["", node.getStart()];
    node.forEachChild((child) => {
      text += code.slice(at, child.getStart()) + print(child);
      at = child.end;
    });
    text += code.slice(at, node.end);
    const { parent } = node;
    if (!parent || !ts.isExpression(node)) return text;
    const add = (kind, name) => {
      const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      const place = `${path.split("src/agent/")[1]}:${line}`;
      return parts.push({ kind, place, name: name.replace(/\s+/g, " ").slice(0, 70) }) - 1;
    };
    const isList =
      /^(?:new RegExp|words)\(/.test(text) && /New|Call/.test(ts.SyntaxKind[node.kind]);
    const isShared = !ts.findAncestor(node, ts.isFunctionLike);
    if ((isList || ts.isRegularExpressionLiteral(node)) && isShared)
      return `list(${add("list", parent.name?.text ?? text)}, ${text})`;
    if (isLogic(parent, AND) && !isLogic(node, AND))
      return `branch(${add("branch", `always ${node.getText()}`)}, ${text}, true)`;
    const decides = (ts.isIfStatement(parent) ? parent.expression : parent.condition) === node;
    if ((isLogic(parent, OR) || decides) && !isLogic(node, OR) && !ts.isForStatement(parent))
      return `branch(${add("branch", `never ${node.getText()}`)}, ${text}, false)`;
    return text;
  }
  return print(file);
}

const switches = {
  name: "switches",
  enforce: "pre",
  transform: (code, path) => (JUDGEMENT.test(path) ? instrument(code, path) : undefined),
};
const { output } = await build({
  configFile: false,
  logLevel: "error",
  plugins: [inlineWasm, switches],
  build: { ssr: "test/agent/runs/index.ts", write: false },
});
mkdirSync("build", { recursive: true });
writeFileSync("build/ablation.js", output[0].code);
const load = (path) => import(pathToFileURL(resolve(path)));
const { createAgentGuard, play, STUCK, WORKING } = await load("build/ablation.js");

const isRefusal = ({ action }) => ["block", "ask", "stop"].includes(action);

/** Only runs that far lower limits would halt are tried, since one part seldom decides another. */
const LOW = {
  "identical-call": { stopCalls: 3 },
  "repeated-call": { askRepeats: 3 },
  "error-cluster": { stopFailures: 3 },
  stagnation: { askSteps: 4 },
};
const near = [];
for (const run of readRows(files.filter((file) => file.endsWith(".gz"))))
  if (replay(await createAgentGuard({ rules: LOW }), run.steps).haltedAt) near.push(run);
console.log(`${parts.length} parts, ${near.length} recorded runs`);

/** A trial says whether the guard got a run right. */
const recorded = near.map(({ id, label, steps }) => ({
  name: id,
  group: label,
  passes: async () => {
    const { haltedAt } = replay(await createAgentGuard(), steps);
    return (haltedAt !== undefined) === (label === "stuck");
  },
}));
const cases = (await Promise.all(files.filter((file) => file.endsWith("js")).map(load)))
  .flatMap((module) => module.default)
  .filter(({ steps }) => steps)
  .map(({ name, steps, haltBy, options }) => ({
    name,
    group: "cases",
    passes: async () => {
      const { haltedAt, blocked } = replay(await createAgentGuard(options), steps);
      return haltBy ? haltedAt <= haltBy : haltedAt === undefined && !blocked;
    },
  }));
const tests = [...STUCK, ...WORKING.map(([name, steps]) => [name, 0, steps])].map(
  ([name, haltBy, steps]) => ({
    name,
    group: "tests",
    passes: async () => {
      const agent = await createAgentGuard();
      const verdicts = play(agent, steps);
      return haltBy
        ? Boolean(agent.halted) && verdicts.length <= haltBy
        : !verdicts.some(isRefusal);
    },
  }),
);

const trials = [...cases, ...tests, ...recorded];
for (const part of parts) part.watch?.(true);
for (const trial of trials) {
  used = new Set();
  Object.assign(trial, { passed: await trial.passes(), used });
}
for (const part of parts) part.watch?.(false);
used = undefined;

/** By group, how many runs the part gets right (+) and wrong (-). */
async function earningsOf(id) {
  const earnings = {};
  let [net, example] = [0, ""];
  for (const trial of trials.filter(({ used }) => used.has(id))) {
    // A branch that narrows a type cannot be taken out, and shows that by throwing.
    const passed = await trial.passes().catch(() => undefined);
    if (passed === undefined) return "needed";
    if (passed === trial.passed) continue;
    const key = `${trial.group} ${passed ? "-" : "+"}`;
    earnings[key] = (earnings[key] ?? 0) + 1;
    example ||= trial.name ? ` (${trial.name})` : "";
    net += passed ? -1 : 1;
    if (net === ENOUGH) break;
  }
  const counts = Object.entries(earnings).map(([key, count]) => key + count);
  return counts.join(", ") + example || "nothing";
}

for (const [id, part] of parts.entries()) {
  if (!new RegExp(values.only).test(`${part.kind} ${part.place}`)) continue;
  off = id;
  part.watch?.(true);
  console.log(`${part.place}\t${part.name}\t${await earningsOf(id)}`);
  part.watch?.(false);
}
