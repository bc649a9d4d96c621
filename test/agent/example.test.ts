import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("the example loop meets every action, and finishes its task", () => {
  const printed = execFileSync(process.execPath, ["examples/agent-loop.js"], { encoding: "utf8" });
  const actions = new Set(printed.match(/^\w+(?=:)/gm));
  expect(actions).toEqual(new Set(["stop", "warn", "replan", "block", "ask"]));
  expect(printed).toMatch(/The port is 8080\.\n$/);
});
