import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the adapters take the engines' own types", () => {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "test/integration/engines"];
  const { stdout, status } = spawnSync(process.execPath, tsc, { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
