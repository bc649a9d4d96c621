import { expect, test } from "vitest";
import { STUCK, WORKING } from "./runs/index.js";
import { redTests } from "./runs/routine.js";
import { firsts, isHalt, read, step, times, verdictsOf } from "./steps.js";

test.for(STUCK)("halts %s", async ([, haltBy, steps, rule]) => {
  const verdicts = await verdictsOf(steps);
  expect(verdicts.filter(isHalt)).toMatchObject([rule ? { rule } : {}]);
  expect(verdicts.length).toBeLessThanOrEqual(haltBy);
  if (rule) expect(verdicts.some(({ action }) => action === "warn")).toBe(true);
});

test.for(WORKING)("lets through %s", async ([, steps]) => {
  const verdicts = await verdictsOf(steps);
  const refusals = verdicts.filter((verdict) => isHalt(verdict) || verdict.action === "block");
  expect(refusals.map(({ message }) => message)).toEqual([]);
});

test.for([
  ["an answer", "finished", {}],
  ["an answer that was seen before", "ready", {}],
  ["nothing", "", {}],
  ["a failure", "Error: the job was cancelled", { isError: true }],
])("a poll is not warned when it ends in %s", async ([, output, more]) => {
  const poll = (text, flags?) => step("check_job", { id: 1 }, text, flags);
  const steps = [poll("ready"), ...times(9, () => poll("state: queued")), poll(output, more)];
  expect(await firsts(steps)).toEqual({});
});

test("a limit on repeats above their window can be reached", async () => {
  const rules = { "repeated-call": { askRepeats: 30, blockCalls: Infinity }, stagnation: false };
  const halt = (
    await verdictsOf(
      times(90, (at) => read(1 + (at % 3) * 30)),
      { rules },
    )
  ).at(-1);
  expect(halt.evidence.setting).toEqual({ name: "repeated-call.askRepeats", value: 30 });
});

test("feedback mentions milestones only once the host has set one", async () => {
  const feedback = async (...first) =>
    (await verdictsOf([...first, ...times(3, () => redTests)])).at(-1).feedback;
  expect(await feedback()).not.toContain("milestone");
  expect(await feedback((agent) => agent.milestone("built"))).toContain("milestone: 3");
});
