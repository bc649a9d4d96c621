import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { failure, read, shell, step, verdictsOf } from "./steps.js";

const manual = readFileSync(new URL("../../docs/agent-rules.md", import.meta.url), "utf8");

const STEPS = {
  grep: (args, output) => step("grep", { args }, output),
  fetch: ([url], output) => failure("fetch", { url }, output),
  git: (args, output) => shell(`git ${args.join(" ")}`, output),
  read([path, range]) {
    const [from, to] = range.split("-").map(Number);
    return read(from, to - from + 1, path);
  },
};

const examples = [...manual.matchAll(/```text\n(.*?)\n```/gs)].map(([, text]) => text.split("\n"));

test("the manual has an example of each idea, and of the middle limit", () => {
  expect(examples).toHaveLength(4);
});

test.for(examples.map((lines) => [lines[0], lines]))(
  "the manual is right on %j",
  async ([, lines]) => {
    const parts = lines.map((line) => /^(.*?) +→ (.*?)(?: {3}(\w+))?$/.exec(line));
    const steps = parts.map(([, call, output]) => {
      const [tool, ...args] = call.split(" ");
      return STEPS[tool](args, output);
    });
    const actions = (await verdictsOf(steps)).map(({ action }) => action);
    expect(actions).toEqual(parts.map((part) => part[3] ?? "continue"));
  },
);
