import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loopbrake } from "../cli/command.js";
import { healthyText, LOOP, RECORDS } from "./made-up.js";

const cwd = mkdtempSync(join(tmpdir(), "loopbrake-released-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const FILES = {
  "healthy.txt": healthyText(1),
  "loop.txt": LOOP,
  "records.jsonl": RECORDS,
  "nested.jsonl": JSON.stringify({ out: [{ words: LOOP }] }),
  "damaged.jsonl": `${RECORDS}{"text": "cut\n`,
  "config.json": '{ "version": 1, "preset": "strict" }',
};
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);

const run = (line: string, input = "") =>
  loopbrake(line.split(" ").filter(Boolean), { cwd, input });
const read = (name: string) => readFileSync(join(cwd, name), "utf8");
const SWEEP = "--sweep pass-budget.maxBytes=2KiB,1MiB";

test.each([
  ["", 2],
  ["dance", 2],
  ["scan healthy.txt", 0],
  ["scan --all --channel reasoning --preset balanced healthy.txt", 0],
  ["scan --channel=tool-input -- healthy.txt loop.txt", 1],
  ["scan loop.txt --config config.json", 1],
  ["scan --text records.jsonl", 1],
  ["scan --field out.0.words nested.jsonl", 1],
  ["scan healthy.txt --set drift=off --set pass-budget.maxBytes.text=16", 1],
  ["scan healthy.txt --set pass-budget=on --set pass-budget.maxBytes=none", 0],
  ["scan absent.txt", 2],
  ["scan --dance healthy.txt", 2],
  ["scan --preset lax healthy.txt", 2],
  [`calibrate records.jsonl --false-stops 5% ${SWEEP} --sweep period.stopCopies`, 0],
  [`calibrate records.jsonl ${SWEEP} --config config.json --preset balanced --set drift=off`, 1],
  [`calibrate --healthy healthy.txt --loops loop.txt --text --channel reasoning ${SWEEP}`, 1],
  [`calibrate --field text records.jsonl ${SWEEP}`, 1],
  ["calibrate records.jsonl --false-stops 5", 2],
  ["proxy", 2],
  ["proxy --upstream http://127.0.0.1:9 --port many", 2],
])("loopbrake %s exits with %i", (line, code) => {
  const { status, stderr } = run(line);
  expect(status, stderr).toBe(code);
  if (code === 2) expect(stderr).not.toBe("");
});

test.each(["--help", "-h", "help", "help scan", "scan -h", "calibrate --help", "proxy --help"])(
  "loopbrake %s prints help",
  (line) => expect(run(line)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Usage/) }),
);

test.each(["--version", "-v"])("loopbrake %s prints the version", (line) => {
  expect(run(line)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+/) });
});

test.each(["scan", "scan -"])("loopbrake %s reads standard input", (line) => {
  expect(run(line, LOOP).status).toBe(1);
});

test("scan --html writes a page", () => {
  expect(run("scan loop.txt --html report.html").status).toBe(1);
  expect(read("report.html")).toMatch(/^<!doctype html>/i);
});

test("scan --json has labels and problems", () => {
  const { status, stdout } = run("scan --json damaged.jsonl");
  const { version, runs, problems, summary } = JSON.parse(stdout);
  expect({ status, version }).toEqual({ status: 2, version: 1 });
  expect(runs.at(-1)).toMatchObject({
    id: "ferns",
    label: "loop",
    line: 81,
    format: "generations",
  });
  expect(problems).toMatchObject([
    { file: "damaged.jsonl", line: 82, message: expect.any(String) },
  ]);
  expect(summary.labels).toMatchObject([
    { kind: "generation", label: "healthy", runs: 80, stopped: 0 },
    { kind: "generation", label: "loop", runs: 1, stopped: 1 },
  ]);
});

test("calibrate has its JSON fields, and writes a config", () => {
  const { stdout } = run(`calibrate records.jsonl --false-stops 5% ${SWEEP} --json --out out.json`);
  const number = expect.any(Number);
  const outcome = {
    ...{ healthyStopped: 0, loopsCaught: 1, savedBytes: number, savedSteps: 0 },
    falseStops: [0, number],
  };
  const rows = [2048, 1024 * 1024, null].map((value) => ({ value, ...outcome }));
  expect(JSON.parse(stdout)).toMatchObject({
    ...{ version: 1, falseStopRate: 0.05, config: JSON.parse(read("out.json")) },
    groups: [
      {
        ...{ kind: "generation", healthy: 80, loops: 1, presumed: false, leftOut: 0 },
        ...{ bytes: number, steps: 0, baseline: outcome },
        sweeps: [{ setting: "pass-budget.maxBytes", current: null, rows }],
        advice: { status: "recommended", changes: expect.any(Array), outcome },
      },
    ],
  });
});
