// What a guard says of a loop that is too short to stop: `suspectedFrom` and `cutOff()`.

import { expect, test } from "vitest";
import { createStreamGuard, trimLoop } from "../../src/index.js";
import { COUNTED, fill, LOOSE, TABLES } from "./samples.js";
import { lines, writing } from "./text.js";

const opening = `${writing(1, 900)}#`;
const LINE = "Hold on, I should verify the total again.\n";
const SHORT_LOOP = opening + LINE.repeat(11);

function guardAfter(text, options) {
  const guard = createStreamGuard(options);
  guard.push(text);
  return guard;
}

test("a pass that is cut off in a short loop gets a warning that can trim it", () => {
  const heard = [];
  const guard = guardAfter(SHORT_LOOP, { onFinding: (finding) => heard.push(finding) });
  const finding = guard.cutOff();
  expect(finding).toMatchObject({
    action: "warn",
    rule: "period",
    evidence: { start: opening.length, offset: SHORT_LOOP.length, period: LINE.length, copies: 11 },
  });
  expect(heard.at(-1)).toBe(finding);
  expect(guard.suspectedFrom).toBe(opening.length);
  expect(trimLoop(SHORT_LOOP, finding)).toBe(opening + LINE);
});

test.each([
  ["a sentence with a counter", lines(20, (i) => `Try ${i}: look at the settings once more.`)],
  ["a field with a counter", lines(60, (i) => `  int frames_in_list_${i};`)],
  ["two signs", "-=".repeat(600)],
  ["sentences in any order", fill(LOOSE["sentences in any order"], 3500)],
  ["code in any order", fill(LOOSE["code in any order"], 3500)],
])("a pass that is cut off in %s was in a loop", (_, loop) => {
  expect(guardAfter(opening + loop).cutOff().action).toBe("warn");
});

test.each([
  ["nothing", ""],
  ["a divider", `${opening}${"=".repeat(300)}`],
  ["records that count", fill(COUNTED.JSON, 9000)],
  ["prose", writing(2, 5000)],
  ["prose after a refrain", SHORT_LOOP + writing(3, 600)],
  ["a long table", fill(TABLES["SQL rows"], 90_000)],
])("a pass that is cut off in %s was not in a loop", (_, text) => {
  const guard = guardAfter(text);
  expect(guard.cutOff()).toEqual({ action: "continue" });
  expect(guard.suspectedFrom).toBeUndefined();
});

test("after a stop, both give that stop", () => {
  const guard = guardAfter(opening + LINE.repeat(900));
  expect(guard.cutOff()).toBe(guard.finding);
  expect(guard.suspectedFrom).toBe(opening.length);
});

test("a closed guard suspects nothing, and refuses to be cut off", () => {
  const guard = guardAfter(SHORT_LOOP);
  guard.close();
  expect(guard.suspectedFrom).toBeUndefined();
  expect(() => guard.cutOff()).toThrow("after close()");
});
