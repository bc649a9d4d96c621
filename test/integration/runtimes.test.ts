import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "./support/chromium.js";
import { installPackedBuild, run } from "./support/packed.js";
import { findProgram } from "./support/programs.js";
import { runInWorkerd } from "./support/workerd.js";

const NO_CALLING_HOME = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };

let project: string;
let onNode: Record<string, unknown>;

async function printedBy(program: string, ...args: string[]) {
  const env = { ...process.env, ...NO_CALLING_HOME };
  return JSON.parse((await run(program, [...args, "print.js"], { cwd: project, env })).stdout);
}

beforeAll(async () => {
  project = await installPackedBuild();
  await cp(new URL("runtimes", import.meta.url), project, { recursive: true });
  onNode = await printedBy(process.execPath);
});
afterAll(() => project && rm(project, { recursive: true }));

test("Node gives the right verdicts, which the other runtimes must then match exactly", () => {
  const once = "Let us see. Снова и снова, 又一次 🔁. ";
  const period = Buffer.byteLength("Снова и снова, 又一次 🔁. ");
  const stopped = {
    name: "StreamStoppedError",
    trimmed: { text: expect.toBeOneOf([once, once.trimEnd()]), reasoning: "" },
  };
  expect(onNode).toMatchObject({
    exactLoop: { action: "stop", rule: "period", evidence: { period, copies: 4 } },
    exactLoopInBytes: onNode.exactLoop,
    trimmed: stopped.trimmed.text,
    tokenIds: [
      ["warn", expect.any(Number)],
      ["stop", 3081],
    ],
    countingLoop: { action: "stop" },
    healthy: null,
    manyStreams: [expect.any(Number)],
    agent: ["continue", "continue", "warn", expect.any(String), "stop"],
    iterable: stopped,
    transform: stopped,
    recovery: "Recovered.",
  });
});

test("Deno, with no permissions", async () => {
  expect(await printedBy(findProgram("deno"), "run", "--cached-only")).toEqual(onNode);
});

test("Bun", async () => {
  expect(await printedBy(findProgram("bun"), "--no-install")).toEqual(onNode);
});

describe("workerd", () => {
  const seenBy = async (entry, alias?) => JSON.parse(await runInWorkerd(project, entry, alias));

  /** What a bundler that ignores the `workerd` condition would pick. */
  const inlinedBuild = () => {
    const dist = join(project, "node_modules/loopbrake/dist");
    return [
      { find: /^loopbrake$/, replacement: join(dist, "index.js") },
      { find: /^loopbrake\/(\w+)$/, replacement: join(dist, "$1.js") },
    ];
  };

  test("through the export condition", async () => {
    expect(await seenBy("workerd.js")).toEqual(onNode);
  });

  test("without the condition, the error is NO_WASM", async () => {
    expect((await seenBy("workerd.js", inlinedBuild())).error.code).toBe("NO_WASM");
  });

  test("without the condition, given loopbrake/kernel.wasm", async () => {
    expect(await seenBy("workerd-own-wasm.js", inlinedBuild())).toEqual(onNode);
  });
});

describe("Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    await build({ root: project, logLevel: "error" });
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function seenUnder(policy: string, where: string) {
    const headers = { "Content-Security-Policy": policy };
    const server = await preview({
      root: project,
      preview: { host: "127.0.0.1", port: 0, headers },
    });
    onTestFinished(() => server.close());
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    return JSON.parse(await page.locator(`#${where}:not(:empty)`).textContent());
  }

  test.each(["page", "worker"])("in a %s", async (where) => {
    expect(await seenUnder("script-src 'self' 'wasm-unsafe-eval'", where)).toEqual(onNode);
  });

  test("under a policy that forbids wasm, the error is NO_WASM", async () => {
    expect((await seenUnder("script-src 'self'", "page")).error.code).toBe("NO_WASM");
  });
});
