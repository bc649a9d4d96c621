import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { loopbrake } from "../cli/command.js";
import { folderWith } from "../scan/files.js";
import {
  BLOCK,
  claudeSession,
  failingStep,
  looping,
  prose,
  readingStep,
  times,
} from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { launchChromium } from "./support/chromium.js";

let browser: Awaited<ReturnType<typeof launchChromium>>;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Scans the records and opens the report. `noise` gathers every request, error and dialog. */
async function report(records, config = {}) {
  const cwd = folderWith({ runs: jsonLines(records), config: JSON.stringify(config) });
  const { stdout } = loopbrake(
    ["scan", "runs", "--config", "config", "--html", "report.html", "--json"],
    { cwd },
  );
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const noise = [];
  page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
  for (const event of ["console", "pageerror", "dialog"])
    page.on(event, (what) => noise.push(what));
  await page.goto(pathToFileURL(join(cwd, "report.html")).href);
  return { page, noise, runs: JSON.parse(stdout).runs };
}

const placeOf = async (line) => Number.parseFloat(await line.getAttribute("x1")) / 100;

const stuck = [
  ...times(6, readingStep),
  { milestone: "read the code" },
  ...times(14, () => failingStep),
];

test("runs are ranked by waste, and open by keyboard", async () => {
  const { page } = await report([
    { id: "clean", text: prose(1, 900) },
    { id: "short", text: looping(100) },
    { id: "long", text: looping(900) },
  ]);
  expect(await page.locator(".name").allTextContents()).toEqual(["long", "short", "clean"]);
  const second = page.locator(".run").nth(1);
  expect(await second.locator("pre").isVisible()).toBe(false);
  await second.locator("summary").press("Enter");
  expect(await second.locator("pre").isVisible()).toBe(true);
});

test("a generation shows its novelty, its copies, its stop and the looped text", async () => {
  const text = `Проверка. ${looping(40, "Подожди, я должен ещё раз проверить этот ответ. ")}`;
  const { page, runs } = await report([{ text }]);
  const { start, offset, copies } = runs[0].findings.at(-1).evidence;
  const marked = (await page.locator("mark").allTextContents()).join("");
  // A stop may fall inside a character, which is then marked whole.
  expect([0, 1].map((more) => Buffer.from(text).toString("utf8", start, offset + more))).toContain(
    marked,
  );
  expect(await page.locator("line.copy").count()).toBe(copies);
  expect(await placeOf(page.locator("line.stop"))).toBeCloseTo(offset / runs[0].bytes, 3);
  const heights = await page
    .locator("polyline")
    .evaluate(({ points }) => [...points].map(({ y }) => 100 - y));
  expect([heights[0], heights.at(-1)]).toEqual([100, 0]);
});

test("an agent run shows its steps, counters, milestone and halt", async () => {
  const { page, runs } = await report([{ steps: stuck }]);
  const [{ haltedAtStep, savedSteps }] = runs;
  const cells = (kind) => page.locator(`rect.${kind}:has(title)`).count();
  expect(await Promise.all(["progress", "failed", "saved"].map(cells))).toEqual([
    6,
    haltedAtStep - 6,
    savedSteps,
  ]);
  expect(await page.locator("polyline").count()).toBe(2);
  expect(await placeOf(page.locator("line.milestone"))).toBeCloseTo(6 / 20);
  expect(await placeOf(page.locator("line.stop"))).toBeCloseTo(haltedAtStep / 20);
});

test("a sub-agent's loop is shown inside its parent", async () => {
  const child = claudeSession(
    times(14, () => failingStep),
    { isSidechain: true, agentId: "helper" },
  );
  const { page } = await report([...claudeSession([readingStep(1)]), ...child]);
  expect(await page.locator(".verdict").first().textContent()).toContain("in a sub-agent");
  expect(await page.locator(".run .run .name").allTextContents()).toEqual(["helper"]);
});

test("transcript text stays text, and the page loads nothing", async () => {
  const markup = `</pre></title>"'><script>alert(1)</script><img src=x onerror=alert(2)>\u202e`;
  const step = { tool: markup, args: markup, result: markup };
  const { page, noise } = await report([
    { id: markup, label: markup, text: looping(200, markup + BLOCK) },
    {
      id: markup,
      steps: [step, { user: markup }, { milestone: markup }, ...times(14, () => step)],
    },
  ]);
  expect(await page.locator("script, img").count()).toBe(0);
  expect(await page.locator("pre").textContent()).toContain(markup.replace("\u202e", "\\u202e"));
  expect(noise).toEqual([]);
});

test("with redact the charts stay and the text goes", async () => {
  const secret = { ...failingStep, args: { command: "hush" }, result: "hush" };
  const records = [
    { text: looping(200, `hush ${BLOCK}`) },
    { steps: [secret, { user: "hush" }, ...times(14, () => secret)] },
  ];
  const { page } = await report(records, { redact: true });
  expect(await page.locator("figure").count()).toBe(2);
  expect(await page.content()).not.toContain("hush");
});

test("a problem is listed, and nothing overflows a narrow screen", async () => {
  const { page } = await report([
    { id: "x".repeat(300), text: looping() },
    { steps: stuck },
    { what: 1 },
  ]);
  await page.setViewportSize({ width: 360, height: 700 });
  await page.locator(".steps summary").click();
  expect(await page.locator(".problems li").textContent()).toContain("runs:3");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
