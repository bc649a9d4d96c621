import { expect, test } from "vitest";
import { assign, assignmentsOf } from "../../src/scan/settings.js";
import { flagsText } from "../../src/scan/wording.js";
import { jsonLines } from "../transcripts/samples.js";
import { failingStep, looping, prose, readingStep, times } from "./made-up.js";
import { scanText } from "./scanned.js";

const RECORDS = {
  "an exact loop": { text: looping(2000) },
  "a counter": { text: times(3000, (n) => `Let me try the number ${n} as well. `).join("") },
  "a failing call": { steps: times(40, () => failingStep) },
  "a cycle of calls": { steps: times(60, (n) => readingStep(n % 3)) },
  "loops in a run's text and in its calls": {
    steps: [
      { ...readingStep(1), text: looping() },
      { ...readingStep(2), args: { content: looping(2000) } },
      { user: "Go on" },
      ...times(30, () => failingStep),
    ],
  },
};

const isHeldUp = ({ stopped, findings }) =>
  stopped || findings.some(({ action }) => action === "block");

test.each(
  Object.keys(RECORDS).flatMap((name) => ["balanced", "strict"].map((preset) => [name, preset])),
)("%s, under %s, gets through with all of its settings", async (name, preset) => {
  const scan = (set) => scanText(jsonLines([RECORDS[name]]), set.reduce(assign, { preset }));
  const { stopped, passesWith } = await scan([]);
  expect(stopped).toBe(true);
  expect(isHeldUp(await scan(passesWith))).toBe(false);
  expect(isHeldUp(await scan(passesWith.slice(0, -1)))).toBe(true);
  expect(passesWith.join()).not.toMatch(/=off|=none/);
});

test("a limit goes to the next power of two that fits, in the one channel", async () => {
  const options = { channel: "reasoning", rules: { "pass-budget": { maxBytes: 1000 } } };
  expect((await scanText(prose(1, 5000), options)).passesWith).toEqual([
    "pass-budget.maxBytes.reasoning=8KiB",
  ]);
});

test("a very long run gets limits past its length", async () => {
  const { passesWith } = await scanText(jsonLines([{ steps: times(300, () => failingStep) }]));
  expect(passesWith).toContain("identical-call.stopCalls.other=512");
});

test("a run that was not stopped has none", async () => {
  expect((await scanText(prose(1, 5000))).passesWith).toBeUndefined();
});

test("options are written as the flags that would make them, safe for a shell", () => {
  const set = [
    "drift=off",
    "grid=on",
    "period.stopCopies=none",
    "error-cluster.stopFailures.it's=9",
  ];
  expect(assignmentsOf(set.reduce(assign, {}))).toEqual(set);
  expect(flagsText(set.slice(2))).toBe(
    String.raw`--set period.stopCopies=none --set 'error-cluster.stopFailures.it'\''s=9'`,
  );
});
