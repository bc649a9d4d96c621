import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { edit, failure, find, play, read, run, sentence, shell, step, times } from "./steps.js";

const STEPS = [
  find,
  read(1),
  read(11),
  edit(1, "a", "b"),
  edit(2, "b", "a"),
  shell("make", "a.c:3: error: no such type", 2),
  shell("sleep 9", ""),
  failure("fetch", {}, "503 Service Unavailable"),
];

function pass(agent, text) {
  const stream = agent.stream();
  const verdict = stream.push(text);
  stream.close();
  return verdict;
}

const callEvent = fc
  .record({
    item: fc.constantFrom(...STEPS),
    round: fc.constantFrom(undefined, undefined, 1, 2),
    half: fc.constantFrom("both", "both", "both", "before", "after"),
    count: fc.integer({ min: 1, max: 4 }),
  })
  .map(
    ({ item: { call, result }, round, half, count }) =>
      (agent) =>
        times(count, () => [
          half !== "after" && agent.beforeTool({ ...call, round }),
          half !== "before" && agent.afterTool({ ...call, round }, result),
        ]),
  );

const otherEvent = fc.constantFrom(
  (agent) => agent.userMessage(),
  (agent) => agent.compacted(),
  (agent) => agent.milestone("built", { ok: true }),
  (agent) => pass(agent, sentence(1)),
  (agent) => pass(agent, "and round again, ".repeat(2000)),
);

const event = fc
  .tuple(
    fc.oneof({ arbitrary: callEvent, weight: 4 }, otherEvent),
    fc.constantFrom("", "", "", "sub"),
  )
  .map(
    ([act, child]) =>
      (agent) =>
        act(child ? agent.child(child) : agent),
  );

/** As a document store might hand it back. */
const reordered = (snapshot) =>
  JSON.parse(JSON.stringify(snapshot), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

test("a guard restored at any point gives the verdicts of one never saved", async () => {
  const tools = { read: { limits: { "identical-call": { stopCalls: Infinity } } } };
  const options = fc.record({
    preset: fc.constantFrom("strict", "balanced"),
    mode: fc.constantFrom("enforce", "observe"),
    tools: fc.constant(tools),
  });
  const events = fc.array(fc.tuple(event, fc.boolean()), { minLength: 30, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(options, events, async (options, events) => {
      const steady = await createAgentGuard(options);
      let moving = await createAgentGuard(options);
      for (const [act, move] of events) {
        if (move)
          moving = await createAgentGuard({ ...options, restore: reordered(moving.snapshot()) });
        expect(act(moving)).toEqual(act(steady));
      }
      expect(moving.snapshot()).toEqual(steady.snapshot());
    }),
    { seed: 11, numRuns: 30 },
  );
});

test("a snapshot stops growing, and keeps what was seen last", async () => {
  const agent = await createAgentGuard();
  const page = (at) =>
    step("read", { at }, times(200, (line) => sentence(at * 200 + line)).join("\n"));
  play(agent, times(300, page));
  const snapshot = JSON.stringify(agent.snapshot());
  expect(snapshot.length).toBeLessThan(600_000);
  const restored = await createAgentGuard({ restore: snapshot });
  run(restored, page(290));
  expect(restored.report().counters.newStates).toBe(300);
  run(restored, page(0));
  expect(restored.report().counters.newStates).toBe(301);
});

test("a guard changes neither the snapshot it gave nor the one it took", async () => {
  const agent = await createAgentGuard();
  const restore = agent.snapshot();
  const text = JSON.stringify(restore);
  play(agent, STEPS);
  play(await createAgentGuard({ restore }), STEPS);
  expect(JSON.stringify(restore)).toBe(text);
});

// Never regenerate this file: later releases must go on reading it as it is.
const fixture = readFileSync(new URL("fixtures/snapshot-v1.json", import.meta.url), "utf8");

test("a version-1 snapshot carries on where it left off", async () => {
  const agent = await createAgentGuard({ restore: `\uFEFF${fixture}` });
  expect(agent.child("review").halted).toMatchObject({ rule: "identical-call", path: ["review"] });
  expect(agent.report().counters).toMatchObject({ steps: 12, newStates: 1 });
  expect(run(agent, find)).toMatchObject({
    action: "stop",
    evidence: { count: 5, milestones: [{ name: "explored" }] },
  });
});

test.for([
  ["cut short", fixture.slice(0, -40), "not valid JSON"],
  ["altered", fixture.replace('"steps":12', '"steps":13'), "does not match its checksum"],
  ["emptied", { ...JSON.parse(fixture), state: undefined }, "damaged"],
  ["from a later release", { ...JSON.parse(fixture), version: 3 }, "version 3, newer than 2"],
  ["something else", { steps: [] }, "expected what snapshot() returned"],
  ["null", null, "expected what snapshot() returned"],
])("a snapshot that is %s is refused", async ([, restore, message]) => {
  await expect(createAgentGuard({ restore })).rejects.toMatchObject({
    code: "BAD_SNAPSHOT",
    message: expect.stringContaining(message),
  });
});
