/** The example page, and so `guardFetch` and the OpenAI SDK, in Chromium against llama-server. */
import { fileURLToPath } from "node:url";
import type { Browser, Page } from "playwright-core";
import { createServer, type ViteDevServer } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchChromium } from "./support/chromium.js";
import { type LlamaServer, startLlamaServer } from "./support/llama-server.js";
import { CYCLE, OPENING } from "./support/looping-model.js";
import { accessibilityFaults, overflowsSideways, PHONE } from "./support/page-checks.js";
import { freePort } from "./support/programs.js";

const TOKENS = 30_000;

let llama: LlamaServer;
let server: ViteDevServer;
let browser: Browser;
let page: Page;
let errors: Error[];

beforeAll(async () => {
  const root = fileURLToPath(new URL("../../examples/chat", import.meta.url));
  server = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  [llama, browser] = await Promise.all([startLlamaServer(), launchChromium(), server.listen()]);
});
afterAll(() => Promise.all([browser?.close(), server?.close(), llama?.close()]));

beforeEach(async () => {
  errors = [];
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByLabel("Server").fill(llama.origin);
  await page.getByLabel("Token limit").fill(String(TOKENS));
});
afterEach(async () => {
  await page.close();
  expect(errors).toEqual([]);
});

async function say(message: string) {
  await page.getByLabel("Message").fill(message);
  await page.getByRole("button", { name: "Send" }).click();
  await page.locator("[aria-busy=false]").waitFor({ state: "attached" });
}

const shownReply = () => page.locator(".assistant p").last().textContent();
const saved = () => page.evaluate(() => JSON.parse(Object.values(localStorage)[0] ?? "[]"));
const copiesIn = (text: string) => text.split(CYCLE).length - 1;

const expectClean = (reply: string) => expect(reply.trim()).toBe((OPENING + CYCLE).trim());

test("a looping reply ends cleanly, and the next turn's history has no loop", async () => {
  await say("How many jars <b>remain</b>?");
  const reply = await shownReply();
  expectClean(reply);
  expect(await page.locator("small").textContent()).toMatch(/^Stopped\. The text repeats/);
  expect(await llama.decodedTokens()).toBeLessThan(TOKENS / 2);

  const sent = page.waitForRequest((request) => request.method() === "POST");
  await say("Try again.");
  const { messages } = (await sent).postDataJSON();
  expect(messages.map(({ content }) => content.trim())).toEqual([
    "How many jars <b>remain</b>?",
    reply,
    "Try again.",
  ]);

  await page.reload();
  await page.locator(".assistant").first().waitFor();
  expect(await page.locator(".user").first().textContent()).toBe("How many jars <b>remain</b>?");
  expectClean((await saved())[3].content);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE.viewport);
  expect(await overflowsSideways(page)).toBe(false);

  await page.getByRole("button", { name: "New chat" }).click();
  expect(await saved()).toEqual([]);
});

test("a loop that meets the token limit is dropped too", async () => {
  await page.getByLabel("Token limit").fill("250");
  await say("How many jars remain?");
  expectClean(await shownReply());
  expect(await page.locator("small").textContent()).toMatch(/^The token limit came in a loop/);
});

test("without trim, the loop stays up to the stop", async () => {
  await page.getByLabel("Trim loops").uncheck();
  await say("How many jars remain?");
  expect(copiesIn(await shownReply())).toBeGreaterThan(30);
});

test("a server that is not running is named, and the message is kept", async () => {
  const origin = `http://127.0.0.1:${await freePort()}`;
  await page.getByLabel("Server").fill(origin);
  await say("Anyone there?");
  expect(await page.getByRole("alert").textContent()).toContain(`No reply from ${origin}`);
  expect(await page.getByLabel("Message").inputValue()).toBe("Anyone there?");
  expect(await saved()).toEqual([]);
});
