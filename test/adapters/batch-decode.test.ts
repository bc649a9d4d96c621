import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("in the example, a stopped sequence gives its place to one that waits", () => {
  const printed = execFileSync(process.execPath, ["examples/batch-decode.js"], {
    encoding: "utf8",
  });
  expect(printed.match(/\w+ (finishes|is stopped|runs out)/g).sort()).toEqual([
    "jars finishes",
    "poem is stopped",
    "port finishes",
    "proof is stopped",
  ]);
  expect(printed).toMatch(/^step (\d+): \w+ is stopped.*\nstep \1: port joins$/m);
});
