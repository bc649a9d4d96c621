/**
 * Records a release's exports and flags, and has it write what its users may have stored. Run it
 * once for each release, and never change what it wrote:
 * `node test/released/write-fixtures.js FOLDER_OF_THE_BUILT_RELEASE [NAME]`.
 */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { getStuck, RECORDS, RUNS, stuckMessages } from "./made-up.js";
import { failInHook, startLoopingProxy } from "./programs.js";
import { exportsOf, flagsOf } from "./surface.js";

const release = resolve(process.argv[2]);
const require = createRequire(join(release, "package.json"));
const { createAgentGuard } = require("loopbrake");
const cli = join(release, "dist/cli.js");
const releaseName = process.argv[3] ?? require("loopbrake/package.json").version;
const folder = fileURLToPath(new URL(`fixtures/${releaseName}`, import.meta.url));
mkdirSync(folder);

const save = (name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value)}\n`);
const run = (args, input) =>
  spawnSync(process.execPath, [cli, ...args], { cwd: folder, input, encoding: "utf8" }).stdout;

save("surface.json", { exports: exportsOf(release, "module"), flags: flagsOf(cli) });

failInHook(cli, join(folder, "hook-state"), 3);

for (const [name, play] of Object.entries(RUNS)) {
  const agent = await createAgentGuard({ preset: "strict" });
  play(agent);
  const saved = { snapshot: agent.snapshot(), report: agent.report() };
  const next = { parent: getStuck(agent, 4), child: getStuck(agent.child("digger"), 4) };
  save(`snapshot-${name}.json`, { ...saved, next });
}

const settings = ["pass-budget.maxBytes.text=2KiB", "period.stopCopies=none", "drift=off"];
run(
  [
    ...["calibrate", "--preset", "strict", ...settings.flatMap((setting) => ["--set", setting])],
    ...["--false-stops", "5%", "--sweep", "period.warnCopies=2", "--out", "config.json"],
  ],
  RECORDS,
);

const flags = [
  "--preset",
  "strict",
  "--agent-rules",
  "enforce",
  "--dump-dir",
  join(folder, "dumps"),
];
const proxy = await startLoopingProxy(cli, flags);
await (await proxy.post("/v1/chat/completions", "chat")).text();
await (await proxy.post("/v1/chat/completions", "chat", { messages: stuckMessages(6) })).text();
await proxy.stop();

const scan = run(["scan", "--json", "--preset", "strict", "dumps"]);
writeFileSync(join(folder, "scan-of-dumps.json"), scan);
