/** The kernel as C: examples/c, built by wasm2c and the system's compiler. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { fill, LOOSE, TABLES } from "../stream/samples.js";
import { writing } from "../stream/text.js";
import { findProgram } from "./support/programs.js";

const folder = mkdtempSync(join(tmpdir(), "loopbrake-c-"));
afterAll(() => rmSync(folder, { recursive: true }));

beforeAll(() => {
  const wabt = dirname(dirname(realpathSync(findProgram("wasm2c"))));
  execFileSync("make", ["-C", "examples/c", `WABT=${wabt}`, `OUT=${folder}`]);
}, 600_000);

const guardInC = (input, ...args) =>
  spawnSync(join(folder, "guard"), args, { input, encoding: "utf8" });

const TEXTS = [
  writing(1, 190_000),
  writing(2, 190_000) + writing(3, 2434, "russian").repeat(10),
  ...Object.values({ ...LOOSE, ...TABLES }).map((kind) => fill(kind, 20_000)),
];

test.each(["balanced", "strict"])("it gives JavaScript's findings under %s", (preset) => {
  const statuses = new Set();
  for (const text of TEXTS) {
    const expected = [];
    const onFinding = ({ enforced, ...finding }) => expected.push(finding);
    const { action } = createStreamGuard({ preset, onFinding }).push(text);
    const { stdout, status } = guardInC(text, "preset", JSON.stringify(preset));
    const lines = stdout.split("\n").slice(0, -1);
    expect(lines.map((line) => JSON.parse(line))).toEqual(expected);
    expect(status).toBe(action === "stop" ? 1 : 0);
    statuses.add(status);
  }
  expect(statuses.size).toBe(2);
});

test("a bad option gets the kernel's error", () => {
  const { status, stderr } = guardInC("", "preset", '"gentle"');
  expect(status).toBe(2);
  expect(JSON.parse(stderr)).toEqual({
    code: "BAD_OPTION",
    message: expect.stringContaining("gentle"),
  });
});
