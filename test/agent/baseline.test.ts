import { expect, test } from "vitest";
import { deriveBaseline, withBaseline } from "../../src/calibrate/baseline.js";
import { times } from "./steps.js";

const calls = (count) => times(count, () => [{ kind: "call" }, { kind: "result" }]);
const user = { kind: "user", text: "Go on." };
const milestone = { kind: "milestone", name: "built" };

test("the baseline covers nine in ten of the stretches between a person's messages", () => {
  const runs = times(10, (at) => ({
    entries: [user, ...calls(1 + at), user, ...calls(at ? 11 + at : 500)],
  }));
  expect(deriveBaseline(runs)).toEqual({ usualSteps: 19, stretches: 20, between: "messages" });
});

test("where there are milestones, only the stretches that reach one count", () => {
  const marked = {
    entries: [...times(5, () => [...calls(2), user, ...calls(1), milestone]), ...calls(90)],
  };
  const baseline = deriveBaseline([marked, { entries: calls(70) }]);
  expect(baseline).toEqual({ usualSteps: 3, stretches: 5, between: "milestones" });
});

test("a reply is a step only if the harness answered it", () => {
  const text = { kind: "text", channel: "text", text: "Soon." };
  const entries = [text, { kind: "note", text: "Continue." }, text, ...calls(1), text, user];
  expect(deriveBaseline(times(5, () => ({ entries })))).toHaveProperty("usualSteps", 2);
});

test("too few stretches give no baseline", () => {
  expect(deriveBaseline(times(4, () => ({ entries: [user, ...calls(3), user] })))).toBeUndefined();
});

test("a config keeps its factor, and a rule that it switched off", () => {
  const derive = (baseline) =>
    withBaseline({ rules: { baseline } }, { usualSteps: 9 }).rules.baseline;
  expect([derive({ warnFactor: 3 }), derive(false)]).toEqual([
    { warnFactor: 3, usualSteps: 9 },
    false,
  ]);
});
