import { fileURLToPath } from "node:url";
import type { Browser, Page } from "playwright-core";
import { createServer, type ViteDevServer } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { EXAMPLES } from "../../examples/playground/examples.js";
import { launchChromium } from "./support/chromium.js";

let server: ViteDevServer;
let browser: Browser;
let page: Page;
let errors: Error[];

beforeAll(async () => {
  const root = fileURLToPath(new URL("../../examples/playground", import.meta.url));
  server = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  await server.listen();
  browser = await launchChromium();
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

beforeEach(async () => {
  errors = [];
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(server.resolvedUrls.local[0]);
});
afterEach(async () => {
  await page.close();
  expect(errors).toEqual([]);
});

const reaches = (state: string) => page.locator(`#result[data-state=${state}]`).waitFor();
const textOf = (selector: string) => page.locator(selector).textContent();
const findings = async () => JSON.parse(await textOf("#json")).findings;

async function streamAtOnce(text: string) {
  await page.getByLabel("Speed").selectOption("At once");
  await page.locator("#text").fill(text);
  await page.getByRole("button", { name: "Stream it" }).click();
}

test("the first example streams, warns and stops, with its copies highlighted", async () => {
  await page.getByRole("button", { name: "Stream it" }).click();
  await reaches("warn");
  await reaches("stop");
  const { evidence } = (await findings()).at(-1);
  const copies = await page.locator("mark").allTextContents();
  expect(copies.join("")).toBe(EXAMPLES[0].text.slice(evidence.start, evidence.offset));
  expect(copies[0]).toHaveLength(evidence.period);
  expect(await page.locator(".flag.warn, .flag.stop").count()).toBe(2);
  expect(await textOf("#saved")).toContain(
    (EXAMPLES[0].text.length - evidence.offset).toLocaleString("en"),
  );
  expect(await textOf("#cost")).toMatch(/^[1-9][\d,]* ns$/);
});

test.each(EXAMPLES)("$title ends as its title says", async ({ title, text }) => {
  await page.getByLabel("Example").selectOption(title);
  await page.getByRole("button", { name: "Skip to end" }).click();
  const state = await page.locator("#result").getAttribute("data-state");
  expect(state).toBe(title.startsWith("Loop") ? "stop" : "clean");
  expect(text.startsWith(await textOf("#transcript"))).toBe(true);
});

test("by keyboard alone, the preset and a limit change the verdict", async () => {
  const tabTo = async (selector: string) => {
    for (let presses = 0; presses < 20; presses++) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    throw new Error(`Tab never reached ${selector}`);
  };
  await tabTo("#example");
  await page.keyboard.type("Healthy");
  await reaches("clean");
  await tabTo("[name=preset]");
  await page.keyboard.press("ArrowRight");
  await reaches("stop");
  await tabTo("[name='pass-budget.maxBytes']");
  await page.keyboard.type("10\n");
  await expect
    .poll(findings)
    .toMatchObject([{ rule: "pass-budget", evidence: { limitBytes: 10 } }]);
  expect(await page.locator("mark").count()).toBe(0);
  await tabTo("#transcript");
});

test("pasted markup stays text", async () => {
  const markup = '<img src="data:," onerror="throw 1"> <b>bold</b> and so on, ';
  await streamAtOnce(markup.repeat(500));
  await reaches("stop");
  expect(await page.locator("main :is(img, b)").count()).toBe(0);
  expect(await textOf("#transcript")).toContain(markup);
});

test("a bad limit, no text and too much text are each explained", async () => {
  await streamAtOnce("");
  expect(await textOf("#verdict")).toContain("paste some text");
  await streamAtOnce("word ".repeat(40_001));
  expect(await textOf("#verdict")).toContain("200,000 characters");
  await page.getByLabel("Stop at copies").fill("1");
  await streamAtOnce("Some text.");
  expect(await textOf("#verdict")).toContain("stopCopies");
});

test("nothing overflows a narrow screen", async () => {
  await page.setViewportSize({ width: 320, height: 640 });
  await streamAtOnce("x".repeat(50_000));
  await reaches("stop");
  await page.locator("summary").click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
