// Checks the line that `scan` prints for a stopped run: every stopped row is scanned again with it.
// Run: node bench/passes-with.js FILE..., where each is gzipped JSON Lines of generations or steps.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const files = process.argv.slice(2);
if (files.length === 0) throw new Error("usage: node bench/passes-with.js FILE...");

function scan(rows, settings = []) {
  const flags = settings.flatMap((setting) => ["--set", setting]);
  const { stdout } = spawnSync(process.execPath, [CLI, "scan", "--json", "--no-config", ...flags], {
    input: rows.join("\n"),
    maxBuffer: Infinity,
  });
  return JSON.parse(stdout).runs;
}

for (const file of files) {
  const rows = gunzipSync(readFileSync(file)).toString().trim().split("\n");
  const stopped = scan(rows).filter((run) => run.stopped);

  // Rows that need the same settings share a process.
  const rowsBySettings = new Map();
  for (const { line, passesWith = [] } of stopped) {
    const key = JSON.stringify(passesWith.toSorted());
    rowsBySettings.set(key, [...(rowsBySettings.get(key) ?? []), rows[line - 1]]);
  }
  const passed = [...rowsBySettings]
    .flatMap(([key, alike]) => scan(alike, JSON.parse(key)))
    .filter((run) => !run.stopped);

  const counts = stopped.map(({ passesWith = [] }) => passesWith.length).sort((a, b) => a - b);
  const offs = stopped.filter(({ passesWith = [] }) => passesWith.join().includes("=off"));
  console.log(
    `${file}: ${passed.length} of ${stopped.length} stopped rows pass with their settings;`,
    `median ${counts[counts.length >> 1]} settings, most ${counts.at(-1)};`,
    `${offs.length} switch a rule off`,
  );
  if (passed.length < stopped.length) process.exitCode = 1;
}
