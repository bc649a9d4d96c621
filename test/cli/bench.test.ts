import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sampleText } from "../../src/bench/sample.js";
import { createStreamGuard } from "../../src/index.js";
import { fileWith, SAVED_FORMS } from "../scan/files.js";
import { looping, prose } from "../scan/made-up.js";
import { loopbrake } from "./command.js";

const tokensIn = ({ stdout }) => Number(stdout.match(/([\d,]+) tokens/)[1].replaceAll(",", ""));

test("with no file, it gives each way's cost and its ratio to the floor", () => {
  const { status, stdout } = loopbrake(["bench"]);
  expect(status).toBe(0);
  const rows = [...stdout.matchAll(/ ([\d.]+) +([\d.]+)$/gm)].map((row) =>
    row.slice(1).map(Number),
  );
  expect(rows).toHaveLength(4);
  const [[floor]] = rows;
  for (const [cost, ratio] of rows) expect(ratio / (cost / floor)).toBeCloseTo(1, 0);
  expect(stdout).not.toContain("stopped");
});

test.each(["balanced", "strict"])("the made-up prose has no finding under %s", (preset) => {
  expect(createStreamGuard({ preset }).push(sampleText())).toEqual({ action: "continue" });
});

test("a file is read as text, however it was saved, and so is standard input", () => {
  const text = "é".repeat(8) + prose(1, 2000).replaceAll("\n", " ").slice(0, 1992);
  expect(tokensIn(loopbrake(["bench", fileWith(SAVED_FORMS["UTF-16"](text))]))).toBe(500);
  expect(tokensIn(loopbrake(["bench", "-"], { input: text }))).toBe(500);
});

test("a loop is measured only as far as its stop, under the settings given", () => {
  const file = fileWith(looping());
  const result = loopbrake(["bench", file, "--set", "pass-budget.maxBytes=400"]);
  expect(result.stdout).toMatch(/pass-budget rule stopped this text at byte 40[01];/);
  expect(tokensIn(result)).toBeLessThanOrEqual(101);
});

test.each([
  ["", "there is no text"],
  [gzipSync("some words"), "not plain text"],
])("what cannot be measured is refused", (content, complaint) => {
  expect(loopbrake(["bench", fileWith(content)])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(complaint),
  });
});
