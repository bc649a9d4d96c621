import { fileURLToPath } from "node:url";
import type { Browser, Page } from "playwright-core";
import { createServer, type ViteDevServer } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { EXAMPLES as RUNS } from "../../examples/playground/agent/examples.js";
import { EXAMPLES } from "../../examples/playground/text/examples.js";
import { loopbrake } from "../cli/command.js";
import { BLOCK, prose } from "../scan/made-up.js";
import { launchChromium } from "./support/chromium.js";
import { accessibilityFaults, inView, overflowsSideways, PHONE } from "./support/page-checks.js";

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
  page = await browser.newPage({ hasTouch: true });
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(server.resolvedUrls.local[0]);
});
afterEach(async () => {
  await page.close();
  expect(errors).toEqual([]);
});

const view = () => page.locator("form:not([hidden])");
const field = (label: string) => view().getByLabel(label);
const press = (name: string) => page.getByRole("button", { name }).click();
const reaches = (state: string) =>
  view()
    .and(page.locator(`[data-state=${state}]`))
    .waitFor();
const textOf = (selector: string) => view().locator(selector).textContent();
const shown = async () => JSON.parse(await textOf("#json"));
const paste = (text: string) => field("Model’s text").fill(text);
const openLimits = () => page.getByText("Limits", { exact: true }).click();

async function tabTo(selector: string) {
  for (let presses = 0; presses < 25; presses++) {
    await page.keyboard.press("Tab");
    if (await page.locator(`${selector}:focus`).count()) return;
  }
  throw new Error(`Tab never reached ${selector}`);
}

describe("text", () => {
  test("streams, warns and stops, with its copies highlighted and its setting named", async () => {
    await press("Stream it");
    await page.waitForFunction(() => document.forms[0].dataset.state === "warn");
    await reaches("stop");
    const { evidence } = (await shown()).findings.at(-1);
    const copies = await page.locator("mark").allTextContents();
    expect(copies.join("")).toBe(EXAMPLES[0].text.slice(evidence.start, evidence.offset));
    expect(copies[0]).toHaveLength(evidence.period);
    expect(await page.locator(".flag.stop").count()).toBe(1);
    expect(await textOf("#saved")).toContain(
      (EXAMPLES[0].text.length - evidence.offset).toLocaleString("en"),
    );
    expect(await textOf("#reason")).toContain(evidence.setting.name);
    expect(await textOf("#cost")).toMatch(/^[1-9][\d,]* ns$/);
  });

  test.each(EXAMPLES)("$title ends as its title says", async ({ title, text }) => {
    await field("Example").selectOption(title);
    await press("Skip to end");
    expect(await view().getAttribute("data-state")).toBe(
      title.startsWith("Loop") ? "stop" : "clean",
    );
    expect(text.startsWith(await textOf("#transcript"))).toBe(true);
  });

  test("that is pasted gets a verdict of its own, and not the example's channel", async () => {
    await press("Skip to end");
    await paste(`${EXAMPLES[0].text} An edit.`);
    expect(await field("Channel").inputValue()).toBe("reasoning");
    await reaches("stop");
    await paste("A short answer.");
    expect(await textOf(".verdict")).not.toContain("Stopped");
    await reaches("clean");
    expect(await textOf("#example :checked")).toBe("Your own text");
    expect((await shown()).options.channel).toBe("text");
  });

  test("is the same after Back, with the verdict that belongs to it", async () => {
    await paste("A short answer.");
    await field("Preset").selectOption("strict");
    await page.goto("about:blank");
    await page.goBack();
    await reaches("clean");
    expect(await field("Model’s text").inputValue()).toBe("A short answer.");
    expect(await textOf("#transcript")).toBe("A short answer.");
    expect((await shown()).options).toEqual({ preset: "strict", channel: "text" });
  });

  test("that repeats below the limits is told how close it came", async () => {
    const closeness = async (copies) => {
      await paste(`${prose(1, 200)}\n${BLOCK.repeat(copies)}`);
      await reaches("clean");
      expect((await page.locator("mark").allTextContents()).join("")).toContain(BLOCK);
      expect(await textOf(".verdict")).not.toContain("period.");
      return Number(/It came (\d+)% of the way/.exec(await textOf(".verdict"))[1]);
    };
    expect((await closeness(6)) / (await closeness(3))).toBeCloseTo(2, 0);
    await paste(prose(1, 600));
    await reaches("clean");
    expect(await textOf(".verdict")).toContain("less than 3%");
  });

  test("stays text", async () => {
    const markup = '<img src="data:," onerror="throw 1"> <b>bold</b> and so on, ';
    await paste(markup.repeat(2000));
    await reaches("stop");
    expect(await view().locator("img, b").count()).toBe(0);
    expect(await textOf("#transcript")).toContain(markup);
  });

  test.each([
    ["", "paste some text"],
    ["word ".repeat(40_001), "200,000 characters"],
  ])("that is missing or too long is explained (%#)", async (text, explanation) => {
    await paste(text);
    await reaches("error");
    expect(await textOf(".verdict")).toContain(explanation);
  });
});

describe("a limit", () => {
  test("and the preset change the verdict, by keyboard alone", async () => {
    await tabTo("#example");
    await page.keyboard.type("Healthy");
    await reaches("clean");
    await tabTo("#transcript");
    await tabTo("#preset");
    await page.keyboard.press("ArrowDown");
    await reaches("stop");
    await tabTo("#limits summary");
    await page.keyboard.press("Enter");
    await tabTo("[name='pass-budget.maxBytes']");
    await page.keyboard.type("10");
    await reaches("stop");
    expect((await shown()).findings).toMatchObject([{ evidence: { limitBytes: 10 } }]);
    expect(await page.locator("mark").count()).toBe(0);
  });

  test("is explained, and shows the number of the chosen preset", async () => {
    await openLimits();
    const budget = field("Budget, in bytes");
    expect(await textOf(".limit:last-child")).toContain("whether it repeats or not");
    expect(await budget.getAttribute("placeholder")).toBe("none");
    await field("Preset").selectOption("strict");
    await expect.poll(() => budget.getAttribute("placeholder")).toBe("16,384");
  });

  test.each(["1e", "1e3", "1", "2.5", "-4"])("of %s is refused by its label", async (typed) => {
    await openLimits();
    await field("Copies in a row").fill(typed);
    await reaches("error");
    expect(await textOf(".verdict span")).toBe(
      `“Copies in a row” takes a whole number of 2 or more, not “${typed}”.`,
    );
    expect(await field("Copies in a row").getAttribute("aria-invalid")).toBe("true");
    expect(await textOf("#transcript")).toBe("");
  });
});

describe("a setting with no field on show", () => {
  const SETTING = "period.shortSpanBytes";

  test("gets one when a stop names it, which is still in sight after a reload", async () => {
    await openLimits();
    expect(await field(SETTING).isVisible()).toBe(false);
    await paste("=".repeat(20_000));
    await reaches("stop");
    expect(await textOf("#reason")).toContain(SETTING);
    await field(SETTING).fill("100");
    await reaches("stop");
    await page.reload();
    await reaches("stop");
    expect(await field(SETTING).isVisible()).toBe(true);
    expect((await shown()).findings.at(-1).evidence.setting.value).toBe(100);
  });
});

describe("an agent run", () => {
  beforeEach(() => page.getByRole("link", { name: "Agent run" }).click());

  const pasteRun = (steps) => field("The run, as JSON").fill(JSON.stringify(steps));
  const same = (times) => Array(times).fill({ tool: "ls", args: {}, result: "a.txt" });

  test("that is pasted does not keep the example's prompt, but an edited example does", async () => {
    const { title, request, entries } = RUNS.at(-1);
    await field("Example").selectOption(title);
    await pasteRun(entries.slice(1));
    expect(await field("Prompt").inputValue()).toBe(request);
    await pasteRun(same(8));
    expect(await field("Prompt").inputValue()).toBe("");
    await reaches("stop");
  });

  test.each([{ milestone: "listed" }, { user: "Go on." }])(
    "that was halted says so, though %o follows",
    async (later) => {
      await pasteRun([...same(8), later]);
      await page.locator("#entries li").nth(8).waitFor();
      expect(await textOf(".verdict strong")).toBe("Halted");
    },
  );

  test.each([
    ["replies", Array(12).fill({ reply: "I will list the files now." })],
    ["a compaction", [...same(3), { compacted: true }, ...same(8)]],
  ])("with %s is halted where scan halts it", async (_, steps) => {
    const { stdout } = loopbrake(["scan", "--json"], { input: JSON.stringify({ steps }) });
    const [{ haltedAtStep }] = JSON.parse(stdout).runs;
    await pasteRun(steps);
    await reaches("stop");
    expect(await textOf(".verdict span")).toContain(`At step ${haltedAtStep} of`);
  });

  test("is stepped through by keyboard, from progress to a warning and a halt", async () => {
    await tabTo("#next");
    const labels = [];
    while (labels.at(-1) !== "Halted" && labels.length < RUNS[0].entries.length) {
      await page.keyboard.press("Enter");
      labels.push(await textOf(".verdict strong"));
    }
    expect([...new Set(labels)]).toEqual(["Running", "Warning", "Halted"]);
    expect(await page.locator("#entries li").count()).toBe(labels.length + 1);
    expect(await textOf(".finding.stop")).toMatch(/It met the setting .*The model is told/);
    await press("Step back");
    expect(await textOf(".verdict strong")).toBe("Warning");
    await page.goBack();
    await page.locator("#transcript").waitFor();
  });

  test.each(RUNS)("$title ends as its title says", async ({ title }) => {
    await field("Example").selectOption(title);
    await press("Run to end");
    expect(await view().getAttribute("data-state")).toBe(
      title.startsWith("Stuck") ? "stop" : "clean",
    );
  });

  test("of the user's own stays text, and a mistake in it is named", async () => {
    const markup = '<img src="data:," onerror="throw 1">';
    const steps = Array(12).fill({ tool: markup, args: markup, result: markup });
    await field("The run, as JSON").fill(JSON.stringify({ steps }));
    await reaches("stop");
    expect(await page.locator("img").count()).toBe(0);
    expect(await textOf("li:first-child samp")).toBe(markup);
    const mistakes = {
      "[{": "not JSON",
      "7": "Write a list",
      '[{"user":"a"},null]': "Entry 2 has no",
      '[{"tool":"ls","output":"a.txt"}]': 'Entry 1 has "output"',
    };
    for (const [text, named] of Object.entries(mistakes)) {
      await field("The run, as JSON").fill(text);
      expect(await textOf(".verdict")).toContain(named);
      expect(await page.locator("#entries li").count()).toBe(0);
    }
  });
});

test.each([
  ["Text", "Healthy: lines that were asked for", "Skip to end"],
  ["Agent run", "Healthy: repeats that were asked for", "Run to end"],
])("%s that was asked for is stopped once its prompt is gone", async (name, example, finish) => {
  await page.getByRole("link", { name }).click();
  await field("Example").selectOption(example);
  await press(finish);
  await reaches("clean");
  await field("Prompt").fill("");
  await reaches("stop");
});

test("on a narrow screen the verdict stays in view, and streaming shows the text", async () => {
  await page.setViewportSize(PHONE.viewport);
  await paste("x".repeat(50_000));
  await page.getByRole("button", { name: "Stream it" }).tap();
  await reaches("stop");
  expect(await inView(page.locator("#transcript"))).toBe(true);
  expect(await textOf("#block")).toBe("1 byte");
  await openLimits();
  await field("Budget, in bytes").fill("9");
  await page.locator("#text-result summary").tap();
  await field("Budget, in bytes").tap();
  expect(await inView(view().getByRole("status"))).toBe(true);
  expect(await overflowsSideways(page)).toBe(false);
});

test.each([{ width: 1280, height: 720 }, PHONE.viewport])(
  "axe finds no fault at a width of $width",
  async (viewport) => {
    await page.setViewportSize(viewport);
    await press("Skip to end");
    await openLimits();
    expect(await accessibilityFaults(page)).toEqual([]);
    await field("Copies in a row").fill("1e");
    await reaches("error");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("link", { name: "Agent run" }).click();
    await press("Run to end");
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await overflowsSideways(page)).toBe(false);
  },
);
