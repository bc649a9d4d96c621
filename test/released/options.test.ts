import { createAgentGuard, createStreamGuard, LoopbrakeError, trimLoop } from "loopbrake";
import { expect, test } from "vitest";
import { getStuck, LOOP } from "./made-up.js";

const GROWTH = "growthPercent grownBytes";
const STREAM_SETTINGS = {
  period: `warnCopies stopCopies shortSpanBytes textSpanBytes notationSpanBytes equationSpanBytes
    dataSpanBytes dataCopies blankCopies maxPeriodBytes ${GROWTH}`,
  counter: `sentenceBytes recordsBytes trialBytes ${GROWTH}`,
  drift: `proseBytes notationBytes dataBytes templateProseBytes templateNotationBytes
    templateDataBytes recordsBytes tableBytes ${GROWTH}`,
  phrases: `sentenceBytes formulaBytes lineBytes ${GROWTH}`,
  stutter: `stopBytes ${GROWTH}`,
  "run-on": `speechBytes saladBytes ${GROWTH}`,
  "growing-runs": `stopBytes ${GROWTH}`,
  grid: "stopRows",
  "duplicate-lines": "warnPercent minLineBytes minRecurringLines",
  "pass-budget": "maxBytes",
};
const CALL_SETTINGS = {
  "identical-call": "warnCalls stopCalls stopRoundCalls",
  "repeated-call": `windowCalls warnCalls blockCalls stopBlockedRounds recentCalls warnRepeats
    replanRepeats askRepeats`,
  "category-streak": "warnCalls stopCalls",
  "error-cluster": "warnFailures stopFailures similarPercent quietCalls",
  stagnation: `warnSteps replanSteps askSteps reliefSteps emptyPercent waitPercent neutralPercent
    graceSteps`,
  revert: "warnReverts stopReverts",
  "no-effect": "warnActions askActions",
};
const PASS_SETTINGS = {
  baseline: "usualSteps warnFactor",
  "turn-budget": "maxBytes",
  "repeated-stop": "stopPasses",
};
const ALL_SETTINGS = { ...STREAM_SETTINGS, ...CALL_SETTINGS, ...PASS_SETTINGS };

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** Rules with each of their settings at `value`. */
const allAt = (settings, value) =>
  mapValues(settings, (names) =>
    Object.fromEntries(names.split(/\s+/).map((name) => [name, value])),
  );

const byCategory = { exploration: 9, action: 9, plan: 9, wait: 9, key: 9, other: 9, mine: 9 };

const OPTIONS = {
  "each setting": { rules: allAt(ALL_SETTINGS, 50) },
  "each rule off": { rules: mapValues(ALL_SETTINGS, () => false) },
  "each rule on": { rules: mapValues(ALL_SETTINGS, () => ({})) },
  "no limit": { rules: { period: { stopCopies: Infinity }, revert: { stopReverts: Infinity } } },
  "settings by channel": {
    rules: allAt(STREAM_SETTINGS, { text: 50, reasoning: 60, "tool-input": 70 }),
  },
  "settings by category": {
    rules: {
      "identical-call": { warnCalls: byCategory, stopCalls: byCategory },
      "repeated-call": { warnCalls: byCategory, blockCalls: byCategory },
      "category-streak": { warnCalls: byCategory, stopCalls: byCategory },
      "error-cluster": { warnFailures: byCategory, stopFailures: byCategory },
    },
  },
  "settings by tool": {
    tools: {
      a: { category: "wait", identity: ["path"], limits: allAt(CALL_SETTINGS, 50) },
      b: {
        category: () => "plan",
        identity: () => 1,
        limits: mapValues(CALL_SETTINGS, () => false),
      },
      c: () => undefined,
    },
  },
  "the rest": { version: 1, mode: "observe", redact: true, onFinding() {}, feedback() {} },
  "a prompt": { prompt: "Write it 50 times." },
  reasoning: { channel: "reasoning" },
  "tool input": { channel: "tool-input" },
};

test.each(Object.entries(OPTIONS))("both guards take %s, in both presets", async (_, options) => {
  for (const preset of ["balanced", "strict"]) {
    const guard = createStreamGuard({ preset, ...options });
    expect(guard.push("Hello.").action).toBe("continue");
    guard.close();
    expect(getStuck(await createAgentGuard({ preset, ...options }), 1)).toEqual(["continue"]);
  }
});

test("a strict stream guard keeps its numbers and its finding's fields", () => {
  const actions = [];
  const guard = createStreamGuard({
    preset: "strict",
    onFinding: ({ action }) => actions.push(action),
    feedback: ({ rule }) => `my ${rule}`,
  });
  const finding = guard.push(LOOP);
  expect(finding).toMatchObject({
    ...{ action: "stop", rule: "period", enforced: true },
    ...{ message: expect.any(String), feedback: "my period" },
    evidence: {
      ...{ channel: "text", start: 0, offset: 196, period: 49, copies: 4 },
      sample: expect.any(String),
    },
  });
  expect(actions).toEqual(["warn", "stop"]);
  expect(guard).toMatchObject({ finding, mode: "enforce", bytes: expect.any(Number) });
  expect(trimLoop(LOOP, finding).trim()).toBe(LOOP.slice(0, 48));
  guard.close();
});

test("a strict agent guard keeps its numbers, and resumes when a person speaks", async () => {
  const agent = await createAgentGuard({ preset: "strict" });
  expect(getStuck(agent, 5)).toEqual(["continue", "continue", "warn", "warn", "stop"]);
  expect(agent.halted).toMatchObject({ rule: "identical-call", evidence: { count: 5, limit: 5 } });
  agent.userMessage();
  expect(getStuck(agent, 1)).toEqual(["continue"]);
});

test.each([
  ["BAD_OPTION", () => createStreamGuard({ preset: "lax" })],
  ["BAD_CHUNK", () => createStreamGuard().push(7)],
  ["BAD_SNAPSHOT", () => createAgentGuard({ restore: "{" })],
  [
    "CLOSED",
    () => {
      const guard = createStreamGuard();
      guard.close();
      guard.push("more");
    },
  ],
])("%s is still that error's code", async (code, act) => {
  const error = await Promise.resolve()
    .then(act)
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(LoopbrakeError);
  expect(error).toMatchObject({ name: "LoopbrakeError", code });
});
