// What `loopbrake clean` costs against the loop that one would write to only find the loops.
// Run: node bench/clean.js [FILE], where FILE is JSON Lines of { text }, and perhaps a `prompt`.

import { execFileSync } from "node:child_process";
import { createReadStream, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createStreamGuard } from "loopbrake";

const ROWS = 20_000;
const LOOP_EVERY = 20;
const TURNS = 5;

async function plainLoop(file) {
  let stopped = 0;
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const { text, prompt } = JSON.parse(line);
    const guard = createStreamGuard({ prompt });
    if (guard.push(text).action === "stop") stopped++;
    guard.close();
  }
  console.log(stopped);
}

function madeUpRows() {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const word = () =>
    Array.from({ length: 2 + random(7) }, () => "etaoinshrdlucmfwyp"[random(18)]).join("");
  const words = Array.from({ length: 5000 }, word);
  const sentence = () => `${Array.from({ length: 12 }, () => words[random(5000)]).join(" ")}. `;
  const row = (_, id) => {
    const loop = id % LOOP_EVERY === 0 ? sentence().repeat(400) : "";
    const text = Array.from({ length: 10 + random(100) }, sentence).join("") + loop;
    return `${JSON.stringify({ id, prompt: sentence(), text })}\n`;
  };
  return Array.from({ length: ROWS }, row).join("");
}

function compare(given) {
  const folder = mkdtempSync(join(tmpdir(), "loopbrake-bench-"));
  const file = given ?? join(folder, "rows.jsonl");
  if (!given) writeFileSync(file, madeUpRows());
  const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
  const time = (...args) => {
    const start = performance.now();
    const printed = execFileSync(process.execPath, args, { env: { XDG_STATE_HOME: folder } });
    return { ms: performance.now() - start, printed: JSON.parse(printed) };
  };
  const turns = Array.from({ length: TURNS }, () => {
    const plain = time(fileURLToPath(import.meta.url), "--plain", file);
    const clean = time(cli, "clean", file, "--out", join(folder, "out"), "--json", "--no-config");
    if (clean.printed.looped < plain.printed) throw new Error("clean missed a row that loops");
    return { ratio: clean.ms / plain.ms, ...clean.printed };
  });
  const { ratio, rows, looped } = turns.sort((a, b) => a.ratio - b.ratio)[TURNS >> 1];
  const megabytes = Math.round(statSync(file).size / 1e6);
  console.log(
    `clean: ${ratio.toFixed(2)} × a plain loop, on ${rows} rows (${megabytes} MB) of which ${looped} loop`,
  );
  rmSync(folder, { recursive: true });
}

const [first, second] = process.argv.slice(2);
if (first === "--plain") await plainLoop(second);
else compare(first);
