import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { loopbrake } from "../cli/command.js";
import { folderWith } from "../scan/files.js";
import {
  BLOCK,
  claudeSession,
  failingStep,
  looping,
  prose,
  readingStep,
  SHORT_COPIES,
  times,
} from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { launchChromium } from "./support/chromium.js";
import { accessibilityFaults, inView, overflowsSideways, PHONE } from "./support/page-checks.js";

let browser: Awaited<ReturnType<typeof launchChromium>>;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Scans the records and opens the report offline. `noise` gathers requests, errors and dialogs. */
async function report(records, { config = {}, files = {}, flags = [], ...browsing } = {}) {
  const inputs = { runs: jsonLines(records), ...files };
  const cwd = folderWith({ ...inputs, config: JSON.stringify(config) });
  const { stdout } = loopbrake(
    [
      "scan",
      ...Object.keys(inputs),
      "--config",
      "config",
      "--html",
      "report.html",
      "--json",
      ...flags,
    ],
    { cwd, maxBuffer: Infinity },
  );
  const page = await browser.newPage({ offline: true, ...browsing });
  const noise = [];
  onTestFinished(async () => {
    await page.close();
    expect(noise).toEqual([]);
  });
  page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
  for (const event of ["console", "pageerror", "dialog"])
    page.on(event, (what) => noise.push(what));
  await page.goto(pathToFileURL(join(cwd, "report.html")).href);
  return { page, runs: JSON.parse(stdout).runs };
}

const texts = (within, selector) => within.locator(selector).allTextContents();
const names = (page) => texts(page, ".name");
const stepsOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map(({ dataset }) => Number(dataset.step)));
const range = (first, last) => times(last - first + 1, (index) => first + index);
const placeOf = async (line) => Number.parseFloat(await line.getAttribute("x1")) / 100;

/** Opens every run by keyboard, and waits for its chart. */
async function openAll(page) {
  for (const run of await page.locator(".run").all()) {
    if ((await run.getAttribute("open")) === null)
      await run.locator("summary").first().press("Enter");
    await run.locator("figure").first().waitFor();
  }
}

const stuck = [
  ...times(6, readingStep),
  { milestone: "read the code" },
  ...times(14, () => failingStep),
];

const mixed = [
  { id: "b-clean", text: prose(1, 30_000) },
  { id: "c-short", text: looping(300) },
  { id: "d-stuck", steps: stuck },
  { id: "a-long", text: looping(400) },
];

describe("the list", () => {
  test("holds all of 10,000 runs, and finds any by its id", async () => {
    const record = (index) => ({
      id: `run-${index}`,
      text: index % 4 ? `Answer ${index}.` : BLOCK.repeat(300 - (index % 100)),
    });
    const { page } = await report(times(10_000, record));
    expect(await page.getByRole("status").textContent()).toContain("All 10,000 runs");
    expect(await page.locator(".run").count()).toBe(100);
    await page.getByRole("button", { name: "Show 100 more (9,900 left)" }).press("Enter");
    expect(await texts(page, ":focus .name")).toEqual([(await names(page))[100]]);

    await page.getByLabel("Search").fill("RUN-999");
    expect((await names(page))[0]).toBe("run-999");
    expect(await page.getByRole("status").textContent()).toBe("11 of 10,000 runs match.");
    // The least wasteful of 2,500 loops.
    await page.getByLabel("Search").fill("run-9996");
    expect(await page.locator("pre").textContent()).toContain(BLOCK);
  });

  test("is sorted in each order", async () => {
    const { page } = await report(mixed);
    const orders = {
      "Most wasteful": "dacb",
      "Output saved": "acdb",
      Longest: "bacd",
      Name: "abcd",
      "As in the input": "bcda",
    };
    for (const [order, initials] of Object.entries(orders)) {
      await page.getByLabel("Sort by").selectOption({ label: order });
      expect((await names(page)).map(([initial]) => initial).join("")).toBe(initials);
    }
  });

  test("is filtered by rule, verdict, kind and call, and keeps that over a reload", async () => {
    const { page } = await report(mixed);
    const filtered = async (label, value) => {
      await page.getByLabel(label, { exact: true }).selectOption(value);
      const shown = await names(page);
      await page.reload();
      expect(await names(page)).toEqual(shown);
      await page.getByLabel(label, { exact: true }).selectOption("Any");
      return shown;
    };
    expect(await filtered("Rule", "period")).toEqual(["a-long", "c-short"]);
    expect(await filtered("Verdict", "No loop (1)")).toEqual(["b-clean"]);
    expect(await filtered("Kind", "Agent runs (1)")).toEqual(["d-stuck"]);
    await page.getByLabel("Search").fill("make bash");
    expect(await names(page)).toEqual(["d-stuck"]);
    await page.getByLabel("Search").fill("nothing like it");
    expect(await page.getByRole("status").textContent()).toBe("0 of 4 runs match.");
  });

  test("does not take “no loop” for a match of “loop”", async () => {
    const { page } = await report([...mixed, { id: "e", label: "loop", text: looping() }]);
    await page.getByLabel("Search").fill("loop");
    expect(await names(page)).toEqual(["e"]);
  });

  test("opens the run that the address names, though another's name holds it", async () => {
    const { page } = await report(["run-70", "run-7"].map((id) => ({ id, text: looping() })));
    await page.goto(`${page.url()}#search=run-7`);
    await page.reload();
    expect(await names(page)).toEqual(["run-7", "run-70"]);
    expect(await texts(page, ".run[open] .name")).toEqual(["run-7"]);
  });

  test("keeps runs that end in a loop, and those that recovered, apart from the stopped", async () => {
    const { page } = await report([
      { id: "endless", text: looping(), finish_reason: "length" },
      { id: "got-out", text: `${looping()}So, 7.`, finish_reason: "stop" },
      { id: "short", text: looping(SHORT_COPIES), finish_reason: "length" },
    ]);
    expect(await page.locator("main h2").textContent()).toMatch(
      /^2 of 3 runs would have been stopped/,
    );
    await page.getByRole("link", { name: "1 stopped run recovered" }).click();
    await expect.poll(() => names(page)).toEqual(["got-out"]);
    expect(await page.locator(".cause").textContent()).toContain("finished by itself");
    await page.getByRole("link", { name: "1 other run ended in a loop" }).click();
    await expect.poll(() => names(page)).toEqual(["short"]);
    expect(await page.locator(".verdict .badge").textContent()).toBe("ends in a loop");
    expect(await page.locator("mark").first().textContent()).toContain("verify this");
  });

  test("is headed by the settings in force", async () => {
    const config = { preset: "strict", rules: { drift: false } };
    const flags = ["--set", "pass-budget.maxBytes.text=64KiB", "--set", "revert.stopReverts=none"];
    const { page } = await report(mixed, { config, flags });
    expect(await page.locator("header .settings").innerText()).toBe(
      `Settings: the strict preset · --set drift=off ${flags.join(" ")} · read from config`,
    );
  });

  test("shows every run and its cause where scripts are off", async () => {
    const { page } = await report(mixed, { javaScriptEnabled: false });
    expect(await names(page)).toEqual(["d-stuck", "a-long", "c-short", "b-clean"]);
    await page.locator(".run summary").first().click();
    expect(await page.locator(".culprit").innerText()).toContain("bash make");
    expect(await page.getByLabel("Search").isVisible()).toBe(false);
  });

  test("of clean files says that nothing looped, and names a file that was skipped", async () => {
    const records = times(3, (seed) => ({ text: prose(seed, 900) }));
    const { page } = await report(records, { files: { "empty.txt": "" } });
    expect(await page.locator("main h2").textContent()).toBe("Nothing looped in 3 runs");
    expect(await page.locator(".skipped").innerText()).toMatch(/skipped.*\s+empty\.txt: .*empty/);
    expect(await page.locator("main").textContent()).not.toMatch(/waste/i);
  });

  test("does not call input clean that it could not read", async () => {
    const { page } = await report([{ text: "Fine." }, { what: 1 }]);
    expect(await page.locator("main h2").textContent()).toContain("that could be read");
    expect(await page.locator(".problems li").textContent()).toContain("runs:2");
  });
});

describe("a generation", () => {
  test("has one stop and one count of copies in its heading, message, chart and text", async () => {
    const text = `Проверка. ${looping(60, "Подожди, я должен ещё раз проверить этот ответ. ")}`;
    const { page, runs } = await report([{ text }], { config: { preset: "strict" } });
    await openAll(page);
    const { start, offset, copies, setting } = runs[0].findings.at(-1).evidence;
    const stop = `Stopped at byte ${offset.toLocaleString("en-US")}`;
    expect(await texts(page, ".cause h3, text.stop")).toEqual([stop, stop]);
    expect((await texts(page, ".cause > :not(.allow)")).join().split(setting.name)).toHaveLength(2);
    const counts = (await page.locator(".run").innerText()).match(/\d+(?= copies| times)/g);
    expect(counts.map(Number)).toEqual([copies, copies]);
    expect(await page.locator("line.copy").count()).toBe(copies);
    expect(await placeOf(page.locator("line.stop"))).toBeGreaterThan(
      await placeOf(page.locator("line.copy").last()),
    );
    // A stop may fall inside a character, which is then marked whole.
    expect(
      [0, 1].map((more) => Buffer.from(text).toString("utf8", start, offset + more)),
    ).toContain((await texts(page, "mark")).join(""));
    const heights = await page
      .locator("polyline")
      .evaluate(({ points }) => [...points].map(({ y }) => 100 - y));
    expect([heights[0], heights.at(-1)]).toEqual([100, 0]);
  });

  test.each([
    ["prose", prose(4, 2000)],
    ["many short lines", times(99, (index) => (index * 37) % 101).join("\n")],
  ])("opens with the start of its loop in view, after %s", async (_, opening) => {
    const { page } = await report([{ text: `${opening}\n${"Let me see.\n".repeat(2000)}` }]);
    await openAll(page);
    const [box, start] = await Promise.all(
      ["pre", "mark"].map((selector) => page.locator(selector).first().boundingBox()),
    );
    expect(start.y).toBeGreaterThan(box.y);
    expect(start.y + start.height).toBeLessThan(box.y + box.height);
  });

  test("says “1 byte” of one byte that is not shown", async () => {
    const config = { rules: { "pass-budget": { maxBytes: 1000 } } };
    const { page } = await report([{ text: prose(1, 1162) }], { config });
    await openAll(page);
    expect((await texts(page, ".gap")).at(-1)).toBe("1 byte not shown");
  });

  test("has the flags that would allow it, to copy", async () => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const { page, runs } = await report([{ text: looping() }], { permissions });
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `--set ${runs[0].passesWith.join(" --set ")}`,
    );
  });
});

describe("an agent run", () => {
  test("names its repeated call and error, marks their steps, and opens with the halt in view", async () => {
    const steps = [...times(80, readingStep), ...times(14, () => failingStep)];
    const { page, runs } = await report([{ steps }, ...mixed.slice(0, 2)]);
    const [{ haltedAtStep }] = runs;
    await page.locator(".run summary").first().click();
    await expect.poll(() => inView(page.locator(".ending"))).toBe(true);
    expect(await inView(page.locator(".cause").first())).toBe(true);
    expect(await texts(page, ".culprit :is(dt, dd)")).toEqual([
      ...["Repeated call", `bash make steps 81–${haltedAtStep}`],
      ...["Error", "no rule"],
    ]);
    expect(await stepsOf(page, ".step.marked")).toEqual(range(81, haltedAtStep));
    expect(await page.locator(".cause .facts").first().textContent()).toMatch(
      /Setting met: \S+=\d+$/,
    );
    expect(await stepsOf(page, "rect.marked")).toEqual(range(81, haltedAtStep));
  });

  test("shows the setting behind a second halt too", async () => {
    const cycle = times(40, (index) => readingStep(index % 3));
    const { page, runs } = await report([{ steps: [...stuck, { user: "Read on" }, ...cycle] }]);
    const { name, value } = runs[0].findings.at(-1).evidence.setting;
    expect(await page.locator(".others li").last().textContent()).toMatch(/^halt at step/);
    expect(await page.locator(".others code").textContent()).toBe(`${name}=${value}`);
  });

  test("explains “ask” as a halt, and names each call of a cycle", async () => {
    const steps = times(40, (index) => readingStep(index % 3));
    const { page, runs } = await report([{ steps }]);
    expect(runs[0].findings.at(-1).action).toBe("ask");
    expect(await page.locator(".verdict .badge").textContent()).toBe("halt");
    expect(await page.locator(".cause").innerText()).toContain("“ask” is a halt");
    expect((await texts(page, ".culprit .line code")).sort()).toEqual(
      times(3, (index) => `read_file src/${index}.c`),
    );
  });

  test("names the reply of a model that promises and never calls", async () => {
    const steps = [readingStep(1), ...times(30, () => ({ reply: "I will fix it now." }))];
    const { page, runs } = await report([{ steps }]);
    await openAll(page);
    expect(await page.locator(".culprit").innerText()).toMatch(/^Replies\s.*I will fix it now/);
    expect((await stepsOf(page, ".step.marked")).at(-1)).toBe(runs[0].haltedAtStep);
    expect(await stepsOf(page, ".step")).toEqual(range(1, 31));
  });

  test("draws as failures those that only their text tells", async () => {
    const failure = {
      tool: "bash",
      args: { command: "python app.py" },
      result: 'Traceback (most recent call last):\n  File "app.py", line 1\nKeyError: 7',
    };
    const steps = [...times(6, readingStep), { milestone: "read" }, ...times(14, () => failure)];
    const { page, runs } = await report([{ steps }]);
    const [{ haltedAtStep }] = runs;
    await openAll(page);
    for (const drawn of ["rect.cell", ".step"]) {
      expect(await stepsOf(page, `${drawn}.progress`)).toEqual(range(1, 6));
      expect(await stepsOf(page, `${drawn}.failed`)).toEqual(range(7, haltedAtStep));
      expect(await stepsOf(page, `${drawn}.saved`)).toEqual(range(haltedAtStep + 1, 20));
    }
    expect(await placeOf(page.locator("line.milestone"))).toBeCloseTo(6 / 20);
  });

  test("has one halt in its heading, chart and steps, though a pass was stopped before it", async () => {
    const steps = [readingStep(9), { ...readingStep(8), text: looping() }, ...stuck];
    const { page, runs } = await report([{ steps }]);
    const [{ haltedAtStep }] = runs;
    await openAll(page);
    const halt = `Halted at step ${haltedAtStep}`;
    const timeline = page.locator("figure").first();
    expect(await page.locator(".cause h3").textContent()).toBe(halt);
    expect(await texts(timeline, "text:not(.axis)")).toEqual([halt]);
    expect(await texts(page, ".steps > .ending b")).toEqual([halt]);
    expect(await placeOf(timeline.locator("line.stop").last())).toBeCloseTo(haltedAtStep / 22);
    expect(await page.locator("h4").textContent()).toContain("Pass 2");
  });

  test("marks the right steps after a call that was never answered", async () => {
    const [unanswered] = claudeSession([{ ...readingStep(1), tool: "lost" }]);
    unanswered.message.id = unanswered.message.content[0].id = "lost";
    const [, spoke] = claudeSession([readingStep(1)]);
    spoke.message.content = "Go on with the build, please.";
    const { page, runs } = await report([
      unanswered,
      spoke,
      ...claudeSession(times(14, () => failingStep)),
    ]);
    await openAll(page);
    expect(await stepsOf(page, ".step.unjudged")).toEqual([1]);
    expect(await stepsOf(page, ".step.marked")).toEqual(range(2, runs[0].haltedAtStep));
  });

  test.each(["keyboard", "touch", "its cell"])("opens a step's whole text by %s", async (way) => {
    const long = { ...readingStep(1), text: "I will read it.", result: prose(7, 12_000) };
    const { page } = await report([{ steps: [long, readingStep(2)] }], {
      flags: ["--all"],
      ...PHONE,
    });
    const step = page.locator(".step").first();
    await step.waitFor();
    expect(await step.locator("pre").last().isVisible()).toBe(false);
    if (way === "keyboard") await step.locator("summary").press("Enter");
    else await (way === "touch" ? step : page.locator("rect.cell").first()).tap();
    expect(await step.locator("pre").allInnerTexts()).toEqual([long.text, "src/1.c", long.result]);
  });

  test("that is very long keeps the steps around its halt, and says what it left out", async () => {
    const huge = { ...failingStep, result: `first ${prose(5, 40_000)} last` };
    const steps = [...times(1200, readingStep), ...times(14, () => huge)];
    const { page, runs } = await report([{ steps }]);
    await openAll(page);
    expect(await stepsOf(page, ".step.marked")).toEqual(range(1201, runs[0].haltedAtStep));
    expect(await page.locator(".body").textContent()).toContain("214 more steps did not fit");
    expect(await page.locator(".step.marked pre").last().textContent()).toMatch(
      /^first .*\[24,011 characters left out.* last$/s,
    );
  });

  test("shows a sub-agent's loop inside its parent, and is found by the sub-agent's name", async () => {
    const child = claudeSession(
      times(14, () => failingStep),
      { isSidechain: true, agentId: "helper" },
    );
    const files = { other: "Fine." };
    const { page } = await report([...claudeSession([readingStep(1)]), ...child], {
      files,
      flags: ["--all"],
    });
    await page.getByLabel("Search").fill("helper");
    expect(await page.locator(".verdict").first().textContent()).toContain("in a sub-agent");
    await openAll(page);
    expect(await texts(page, ".run .run .name")).toEqual(["helper"]);
    expect(await page.locator(".run .run .ending").isVisible()).toBe(true);
  });
});

test("transcript text stays text", async () => {
  const markup = `</pre></title></script>"'><script>alert(1)</script><img src=x onerror=alert(2)>\u202e`;
  const step = { tool: markup, args: markup, result: markup, text: markup };
  const { page } = await report([
    { id: markup, label: markup, text: looping(200, markup + BLOCK) },
    {
      id: markup,
      steps: [step, { user: markup }, { milestone: markup }, ...times(14, () => step)],
    },
  ]);
  await openAll(page);
  expect(await page.locator("body :is(script, img)").count()).toBe(0);
  const shown = markup.replace("\u202e", "\\u202e");
  expect(await names(page)).toEqual([shown, shown]);
  for (const text of await texts(page, "pre")) expect(text).toContain(shown);
});

test("with redact the charts stay and the text goes", async () => {
  const secret = { ...failingStep, args: { command: "hush" }, result: "hush", text: "hush" };
  const records = [
    { text: looping(200, `hush ${BLOCK}`) },
    { steps: [secret, { user: "hush" }, { milestone: "hush" }, ...times(14, () => secret)] },
  ];
  const { page } = await report(records, { config: { redact: true } });
  await openAll(page);
  expect(await page.locator("figure").count()).toBe(2);
  expect(await page.content()).not.toContain("hush");
});

test.each([
  ["wide", {}],
  ["narrow", PHONE],
])("on a %s screen nothing overflows, and axe finds no fault", async (_, screen) => {
  const cycle = [{ user: "Fix it" }, ...times(20, (index) => readingStep(index % 3))];
  const records = [
    { id: "x".repeat(300), label: "loop", text: looping() },
    { steps: stuck },
    { steps: cycle },
    { what: 1 },
  ];
  const { page } = await report(records, { files: { empty: "" }, ...screen });
  expect(await accessibilityFaults(page)).toEqual([]);
  await openAll(page);
  await page
    .locator("details")
    .evaluateAll((all) => all.map((each) => each.setAttribute("open", "")));
  expect(await overflowsSideways(page)).toBe(false);
  expect(await accessibilityFaults(page)).toEqual([]);
});
