import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { examplesIn, runExample } from "./support/examples.js";

const [streamExample, agentExample, ...untested] = examplesIn("README.md");
const loop = readFileSync("examples/loop.txt", "utf8");

test("the first example stops a loop early and says why", async () => {
  const log = vi.fn();
  const tokens = loop.match(/.{1,4}/gs).values();
  await runExample(streamExample, { tokens, console: { log } });
  expect(log).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("203-byte block"));
  expect([...tokens].join("").length).toBeGreaterThan(loop.length / 2);
});

test("the agent example warns the model, and then halts", async () => {
  const [log, tellModel, run] = [vi.fn(), vi.fn(), vi.fn(() => "nothing new")];
  const nextCall = () => ({ name: "read_file", args: { path: "notes.md" } });
  await runExample(agentExample, { nextCall, run, tellModel, console: { log } });
  expect(run).toHaveBeenCalledTimes(5);
  expect(tellModel.mock.calls.length).toBeGreaterThan(1);
  expect(log).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("read_file"));
});

test("no example goes untested", () => {
  expect(untested).toEqual([]);
});

test("the first command scans the bundled loop", () => {
  const [, scan] = examplesIn("README.md", "sh")[0].trim().split(" && node ");
  const { status, stdout } = spawnSync(process.execPath, scan.split(" "), { encoding: "utf8" });
  expect(status).toBe(1);
  expect(stdout).toMatch(/stop +period/);
});

test("every link between the pages leads to a file and a heading", () => {
  const anchors = (page) =>
    [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const docs = readdirSync("docs").filter((name) => name.endsWith(".md"));
  for (const page of ["README.md", "CONTRIBUTING.md", ...docs.map((name) => join("docs", name))]) {
    for (const [, file, anchor] of readFileSync(page, "utf8").matchAll(
      /\]\(([\w./-]*)(?:#(.+?))?\)/g,
    )) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(target), `${page} links to ${target}`).toBe(true);
      if (anchor) expect(anchors(target), `${page} links into ${target}`).toContain(anchor);
    }
  }
});
