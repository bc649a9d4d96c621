import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { examplesIn, runExample } from "./support/examples.js";
import { endless, startUpstream } from "./support/upstream.js";

const [fetchExample, streamExample, agentExample, ...untested] = examplesIn("README.md");
const loop = readFileSync("examples/loop.txt", "utf8");

test("the SDK's line cancels a loop, and leaves one copy", async () => {
  const sentence = "Let me check that once more.";
  const { origin, requests } = await startUpstream(endless({ text: `${sentence} `.repeat(900) }));
  vi.stubEnv("OPENAI_BASE_URL", `${origin}/v1`).stubEnv("OPENAI_API_KEY", "none");
  onTestFinished(() => vi.unstubAllEnvs());
  const ask = 'return client.chat.completions.create({ model: "m", messages: [] });';
  const { choices } = await runExample(fetchExample + ask, {});
  expect(choices[0].message.content.trim()).toBe(sentence);
  expect(await requests[0].cancelled).toBe(true);
});

test("the stream example stops a loop early and says why", async () => {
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

test("the command for a clone scans the bundled loop", () => {
  const [, scan] = /^npm ci && node (.*)/m.exec(readFileSync("README.md", "utf8"));
  const { status, stdout } = spawnSync(process.execPath, scan.split(" "), { encoding: "utf8" });
  expect(status).toBe(1);
  expect(stdout).toMatch(/stop +period/);
});

test("every link leads to a heading, or to a file that the package ships", () => {
  const { files } = JSON.parse(readFileSync("package.json", "utf8"));
  const isShipped = (path) =>
    ["README.md", ...files].some((entry) => path.startsWith(entry)) &&
    !files.some((entry) => `!${path}`.startsWith(entry));
  const anchors = (page) =>
    [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const docs = readdirSync("docs").map((name) => join("docs", name));
  for (const page of [...readdirSync("."), ...docs].filter((name) => name.endsWith(".md"))) {
    for (const [, file, anchor] of readFileSync(page, "utf8").matchAll(
      /\]\(([\w./-]*)(?:#(.+?))?\)/g,
    )) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(target) && isShipped(target), `${page} links to ${target}`).toBe(true);
      if (anchor) expect(anchors(target), `${page} links into ${target}`).toContain(anchor);
    }
  }
});
