import { readFileSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { loadHash } from "../../src/agent/fingerprint.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { Memory } from "../../src/agent/progress/memory.js";
import { seal } from "../../src/agent/snapshot/snapshot.js";
import { CAPS } from "../../src/core/agent-presets.js";
import { edit, failure, find, play, read, run, sentence, shell, step, times } from "./steps.js";

beforeAll(loadHash);

const STEPS = [
  find,
  read(1),
  read(11),
  edit(1, "a", "b"),
  edit(2, "b", "a"),
  shell("make", "a.c:3: error: no such type", 2),
  shell("sleep 9", ""),
  failure("fetch", {}, "503 Service Unavailable"),
  step("get_job", {}, { state: "queued" }),
  step("press", { key: "Tab" }, "ok"),
  step("think", { thought: "Hm." }, ""),
  ...times(3, (at) => step("write", { path: "ledger.rs", text: sentence(at) }, "ok")),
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
  .map(({ item: { call, result }, round, half, count }) =>
    times(count, () => [
      half !== "after" && ((agent) => agent.beforeTool({ ...call, round })),
      half !== "before" && ((agent) => agent.afterTool({ ...call, round }, result)),
    ]).filter(Boolean),
  );

const otherEvent = fc.constantFrom(
  (agent) => agent.userMessage(),
  (agent) => agent.userMessage("Try it three times."),
  (agent) => agent.afterReply("Let me see."),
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
  .map(([acts, child]) =>
    [acts].flat().map((act) => (agent) => act(child ? agent.child(child) : agent)),
  );

/** As a document store might hand it back. */
const reordered = (snapshot) =>
  JSON.parse(JSON.stringify(snapshot), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

test("a guard restored before every call, even within a round, gives the verdicts of one never saved", async () => {
  const tools = { read: { limits: { "identical-call": { stopCalls: Infinity } } } };
  const options = fc.record({
    preset: fc.constantFrom("strict", "balanced"),
    mode: fc.constantFrom("enforce", "observe"),
    tools: fc.constant(tools),
    rules: fc.constant({ baseline: { usualSteps: 9 } }),
  });
  const events = fc.array(event, { minLength: 30, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(options, events, async (options, events) => {
      const steady = await createAgentGuard(options);
      let moving = await createAgentGuard(options);
      for (const act of events.flat()) {
        moving = await createAgentGuard({ ...options, restore: reordered(moving.snapshot()) });
        expect(act(moving)).toEqual(act(steady));
      }
      expect(moving.snapshot()).toEqual(steady.snapshot());
    }),
    { seed: 11, numRuns: 15 },
  );
});

test("a snapshot stops growing, and keeps what was seen last", async () => {
  const agent = await createAgentGuard();
  const page = (at) =>
    step("read", { at }, times(200, (line) => sentence(at * 200 + line)).join("\n"));
  play(agent, times(300, page));
  const snapshot = JSON.stringify(agent.snapshot());
  expect(snapshot.length).toBeLessThan(500_000);
  const restored = await createAgentGuard({ restore: snapshot });
  run(restored, page(290));
  expect(restored.report().counters.newStates).toBe(300);
  run(restored, page(0));
  expect(restored.report().counters.newStates).toBe(301);
});

test("a memory that is saved again and again holds what one never saved does", () => {
  const steady = new Memory();
  let moving = new Memory();
  const hash = (at) => Math.imul(at % 40_000, 0x9e3779b1);
  for (let at = 0; at < 60_000; at++) {
    // Each third entry overwrites a recent one.
    for (const memory of [steady, moving]) memory.set(hash(at % 3 ? at : at - 2000), -at | 0);
    if (at % 1500 === 0) moving = new Memory(moving.save());
  }
  const all = (memory) => times(40_000, (at) => memory.get(hash(at))).join();
  expect(all(moving)).toBe(all(steady));
  expect(moving.save()).toEqual(steady.save());
});

test.for([
  ["past millions of values", (last) => [new Array(CAPS.values).fill(0), last]],
  ["hundreds of levels down", (last) => JSON.parse(`${"[".repeat(600)}${last}${"]".repeat(600)}`)],
])("the checksum notices a change %s", ([, make]) => {
  expect(seal(make(1)).checksum).not.toBe(seal(make(2)).checksum);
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

test("a version-1 snapshot keeps its memory, and its findings gain their settings", async () => {
  const migrated = (await createAgentGuard({ restore: fixture })).snapshot();
  const agent = await createAgentGuard({ restore: migrated });
  const { findings, children } = agent.report();
  expect(children[0].halted.evidence.setting).toEqual({
    name: "identical-call.stopCalls",
    value: 5,
  });
  expect(findings.at(-1).evidence.setting).toEqual({
    name: "repeated-call.replanRepeats",
    value: 5,
  });
  run(agent, step("read", { again: true }, `${find.result.output}\n`.repeat(9)));
  expect(agent.report().counters.newStates).toBe(1);
});

const current = JSON.stringify((await createAgentGuard({ restore: fixture })).snapshot());

test.for([
  ["of this version and altered", current.replace('"steps":12', '"steps":13'), "its checksum"],
  ["cut short", fixture.slice(0, -40), "not valid JSON"],
  ["altered", fixture.replace('"steps":12', '"steps":13'), "does not match its checksum"],
  ["emptied", { ...JSON.parse(fixture), state: undefined }, "damaged"],
  ["from a later release", { ...JSON.parse(fixture), version: 4 }, "version 4, newer than 3"],
  ["something else", { steps: [] }, "expected what snapshot() returned"],
  ["null", null, "expected what snapshot() returned"],
])("a snapshot that is %s is refused", async ([, restore, message]) => {
  await expect(createAgentGuard({ restore })).rejects.toMatchObject({
    code: "BAD_SNAPSHOT",
    message: expect.stringContaining(message),
  });
});

test("the stream findings of a version-1 snapshot keep their evidence, and gain a setting", async () => {
  const restore = readFileSync(
    new URL("fixtures/snapshot-v1-streams.json", import.meta.url),
    "utf8",
  );
  const stored = JSON.parse(restore).state.run.findings;
  const { findings } = (await createAgentGuard({ restore })).report();
  expect(findings).toMatchObject(stored);
  const last = (rule) => findings.findLast((finding) => finding.rule === rule).evidence;
  expect(last("pass-budget")).toMatchObject({
    setting: { name: "pass-budget.maxBytes", value: 40 },
    limit: 40,
  });
  const { start, offset, setting, limit } = last("period");
  expect([setting, limit]).toEqual([{ name: "period", value: offset - start }, offset - start]);
});

test("a version-1 snapshot knows the long outputs that it had seen", async () => {
  const restore = readFileSync(new URL("fixtures/snapshot-v1-reads.json", import.meta.url), "utf8");
  const agent = await createAgentGuard({ restore });
  play(
    agent,
    times(3, (at) => read(1 + at * 12, 12)),
  );
  expect(agent.report().counters).toMatchObject({ steps: 6, newStates: 3 });
});
