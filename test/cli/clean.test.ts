import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { BIN } from "../hook/support.js";
import { folderWith } from "../scan/files.js";
import { BLOCK, looping, SHORT_COPIES } from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { loopbrake } from "./command.js";

const rows = (...texts) => jsonLines(texts.map((text) => ({ text })));
const INPUT = rows("Fine.", `${looping(900)}So, 7.`);
const OUTPUT = rows("Fine.", `${looping(1)}So, 7.`);

function workspace(files = {}) {
  const cwd = folderWith({ in: INPUT, ...files });
  const env = { ...process.env, XDG_STATE_HOME: folderWith() };
  return {
    cwd,
    clean: (line, options?) => loopbrake(["clean", ...line.split(" ")], { cwd, env, ...options }),
    read: (name, encoding: "utf8" | null = "utf8") => readFileSync(join(cwd, name), encoding),
  };
}

test("clean writes the cleaned rows, and says what share was loop", () => {
  const { clean, read } = workspace();
  const { status, stdout } = clean("in --out out");
  expect([status, read("out")]).toEqual([0, OUTPUT]);
  expect(stdout).toMatch(/Collapsed 1 of 2 rows\nLoop +49,445 of 50,012 bytes \(98.9%\)\n$/);
  expect(JSON.parse(clean("in --out out --drop --json").stdout)).toEqual({
    ...{ version: 1, rows: 2, looped: 1, doubtful: 0, problems: 0 },
    ...{ bytes: 50_012, loopBytes: 899 * BLOCK.length, loopShare: 0.9887 },
  });
  expect(read("out")).toBe(rows("Fine."));
});

test.each([0o600, 0o640])("clean keeps the copy of a private file private (%#)", (mode) => {
  const { clean, cwd } = workspace();
  chmodSync(join(cwd, "in"), mode);
  clean("in --out out");
  expect(statSync(join(cwd, "out")).mode & 0o777).toBe(0o600);
});

test("clean works in a pipe, and gzips by the name", () => {
  const { clean, read } = workspace();
  expect(clean("- --out -", { input: INPUT })).toMatchObject({
    stdout: OUTPUT,
    stderr: expect.stringContaining("1 of 2 rows"),
  });
  clean("in --out out.gz");
  expect(gunzipSync(read("out.gz", null)).toString()).toBe(OUTPUT);
});

test("clean replaces neither a file that it did not write, nor one that has changed since", () => {
  const { clean, read, cwd } = workspace({ mine: OUTPUT });
  clean("in --out added");
  appendFileSync(join(cwd, "added"), "{}");
  for (const name of ["mine", "added"]) {
    const before = read(name);
    expect(clean(`--out ${name} in`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(
        `--out ${name}: that file is not one that loopbrake clean wrote`,
      ),
    });
    expect(read(name)).toBe(before);
  }
});

test("clean never writes over its input, by any name", () => {
  const { clean, cwd } = workspace();
  clean("in --out own");
  symlinkSync("own", join(cwd, "link"));
  const redirected = { input: undefined, stdio: [openSync(join(cwd, "own")), "pipe", "pipe"] };
  for (const [line, options] of [
    ["own --out own"],
    ["own --out link"],
    ["- --out own", redirected],
  ])
    expect(clean(line, options).stderr).toContain("that file is also an input");
});

test("clean names a damaged row, keeps it, and exits with 2", () => {
  const { clean, read } = workspace({ in: `${INPUT}{"text": "cu` });
  expect(clean("in --out out")).toMatchObject({
    status: 2,
    stderr: "loopbrake: in:3: not a valid JSON object, so the row was kept as it is\n",
  });
  expect(read("out")).toBe(`${OUTPUT}{"text": "cu`);
});

test.each([
  ["missing", "missing: no such file"],
  ["cut.gz", "cut.gz: the gzip data is cut off"],
])("clean writes nothing if it cannot read all of %s", (name, message) => {
  const { clean, cwd } = workspace({ "cut.gz": gzipSync(INPUT.repeat(20)).subarray(0, -9) });
  expect(clean(`${name} --out out`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`loopbrake: ${message}`),
  });
  expect(readdirSync(cwd)).toEqual(["cut.gz", "in"]);
});

test("clean leaves nothing behind when it is interrupted", async () => {
  const { cwd } = workspace();
  const child = spawn(process.execPath, [BIN, "clean", "-", "--out", "out"], { cwd });
  child.stdin.on("error", () => {}).write(INPUT.repeat(20));
  await expect.poll(() => readdirSync(cwd), { timeout: 30_000 }).toHaveLength(2);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([2, null]);
  expect(readdirSync(cwd)).toEqual(["in"]);
});

test("clean leaves a short loop of unknown ending, and says how to take it", () => {
  const { clean } = workspace({ in: rows(looping(SHORT_COPIES)) });
  expect(clean("in --out -")).toMatchObject({
    stdout: rows(looping(SHORT_COPIES)),
    stderr: expect.stringMatching(/Left +1 row .* --cut-off/),
  });
  expect(clean("in --out - --cut-off").stdout).toBe(rows(looping(1)));
});

test("clean takes no budget for a loop", () => {
  const { clean } = workspace();
  expect(clean("in --out - --set pass-budget.maxBytes=3").stdout).toBe(OUTPUT);
});
