import fc from "fast-check";
import { expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import {
  edit,
  failure,
  find,
  firsts,
  inRound,
  only,
  play,
  read,
  run,
  step,
  times,
} from "./steps.js";

const strict = { preset: "strict" };
const refusal = (at) => failure("fetch", { at }, "quota used up");

/** Issues all the calls, then hands in their results in `order`. Returns the findings. */
function runTogether(agent, round, steps, order = steps.map((_, at) => at)) {
  const calls = inRound(round, steps);
  const before = calls.map(({ call }) => agent.beforeTool(call));
  const ran = order.filter((at) => before[at].action === "continue");
  const after = ran.map((at) => agent.afterTool(calls[at].call, calls[at].result));
  return [...before, ...after].filter(({ action }) => action !== "continue");
}

test("a round counts once, and speaks once", async () => {
  const agent = await createAgentGuard(strict);
  const said = times(5, (round) =>
    runTogether(agent, round, [find, read(1), find])
      .map(({ action }) => action)
      .join(),
  );
  expect(said).toEqual(["", "", "warn", "warn", "stop"]);
});

test("the order of a round's results makes no difference", async () => {
  const pool = [
    find,
    read(1),
    read(31),
    read(11),
    refusal(1),
    refusal(2),
    edit(1),
    edit(2, "x", "x"),
  ];
  const rounds = fc.array(
    fc
      .subarray(pool, { minLength: 1, maxLength: 3 })
      .chain((steps) =>
        fc.tuple(
          fc.constant(steps),
          fc.shuffledSubarray([...steps.keys()], { minLength: steps.length }),
        ),
      ),
    { minLength: 25, maxLength: 40 },
  );
  const gist = (findings) =>
    findings.map(({ rule, action, evidence }) => [rule, action, evidence.count]);
  await fc.assert(
    fc.asyncProperty(rounds, fc.constantFrom("strict", "balanced"), async (plan, preset) => {
      const [inOrder, shuffled] = [
        await createAgentGuard({ preset }),
        await createAgentGuard({ preset }),
      ];
      plan.forEach(([steps, order], round) => {
        expect(gist(runTogether(shuffled, round, steps, order))).toEqual(
          gist(runTogether(inOrder, round, steps)),
        );
      });
    }),
    { seed: 7, numRuns: 50 },
  );
});

test("a round is not halted by its first result when its last brings progress", async () => {
  const agent = await createAgentGuard();
  play(
    agent,
    times(11, (at) => edit(at, "x", "x")),
  );
  expect(runTogether(agent, "r", [edit(20, "x", "x"), read(1)])).toEqual([]);
});

test("a call that never reaches afterTool is not a failure", async () => {
  const agent = await createAgentGuard(strict);
  const verdicts = times(50, () => agent.beforeTool(find.call));
  expect(verdicts.filter(({ action }) => action !== "continue")).toEqual([]);
});

test("a round with a result missing is judged when the next begins", async () => {
  const agent = await createAgentGuard(strict);
  for (let round = 0; round < 5; round++) runTogether(agent, round, [find, read(1)], [0]);
  expect(agent.beforeTool(read(31).call)).toMatchObject({ action: "stop", rule: "identical-call" });
});

test("results that come after their round has ended still count as one attempt", async () => {
  const agent = await createAgentGuard();
  const late = inRound(1, times(30, refusal));
  for (const { call } of late) agent.beforeTool(call);
  agent.beforeTool({ ...find.call, round: 2 });
  for (const { call, result } of late)
    expect(agent.afterTool(call, result).action).toBe("continue");
});

test("past 64 calls, each call of a round is an attempt of its own", async () => {
  const steps = inRound(
    1,
    times(100, () => find),
  );
  expect(await firsts(steps, only("identical-call", "strict"))).toMatchObject({ stop: 69 });
});

test("three rounds blocked in full stop the run, and one call let through breaks the row", async () => {
  const roll = (at) => step("roll", {}, `side ${at}`);
  const agent = await createAgentGuard(only("repeated-call"));
  play(agent, times(5, roll));
  const blocked = (round) => runTogether(agent, round, times(4, roll)).map(({ action }) => action);
  expect([...blocked(1), ...blocked(2)]).toEqual(times(8, () => "block"));
  runTogether(agent, 3, [roll(0), find]);
  expect([...blocked(4), ...blocked(5), ...blocked(6)]).toEqual(times(12, () => "block"));
  expect(run(agent, read(1))).toMatchObject({
    action: "stop",
    evidence: { count: 3, blocked: 21 },
  });
});
