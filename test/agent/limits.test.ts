import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { askedRepeats } from "../../src/agent/read/asked-repeats.js";
import {
  edit,
  failure,
  find,
  firsts,
  inRound,
  only,
  play,
  read,
  reply,
  run,
  sentence,
  shell,
  step,
  times,
  verdictsOf,
} from "./steps.js";

const check = shell("npm test", "12 passed");
const says = (text) => (agent) => agent.userMessage(text);
const checks = (count) => times(count, () => check);

describe("a request to repeat", () => {
  const asking = "The suite is flaky. Run it eight times.";

  test.for([
    ["a message", [says(asking)], {}],
    ["the prompt option", [], { prompt: asking }],
  ])("in %s raises the limits, and does not remove them", async ([, first, options]) => {
    const verdicts = await verdictsOf([...first, ...checks(99)], options);
    expect(verdicts.slice(0, 8).filter(({ action }) => action !== "continue")).toEqual([]);
    expect(verdicts).toHaveLength(8 + 5);
    expect(verdicts.at(-1).evidence.setting).toEqual({
      name: "identical-call.stopCalls.other",
      value: 5,
    });
  });

  test("covers a test that fails each time, and a round of equal calls", async () => {
    const failing = times(40, () => shell("npm test", "FAILED test_total", 1));
    expect(await firsts([says("Run it 40 times"), ...failing])).toEqual({});
    expect(await firsts([says("Run it 40 times"), ...inRound(1, checks(40))])).toEqual({});
  });

  test("lasts for its turn, through milestones, and reaches a child made later", async () => {
    const agent = await createAgentGuard();
    play(agent, [says(asking), (agent) => agent.milestone("built"), ...checks(8)]);
    play(agent.child("runner"), checks(8));
    expect(agent.report().findings).toEqual([]);
    expect(play(agent, [says("Thanks. Go on."), ...checks(9)])).toHaveLength(5);
  });

  test("allows at most 100, and none under strict", async () => {
    const steps = [says("Run it 900,000 times"), ...checks(200)];
    expect(await firsts(steps)).toHaveProperty("stop", 105);
    expect(await firsts(steps, { preset: "strict" })).toHaveProperty("stop", 5);
  });

  test("excuses no stall that is not made of repeats", async () => {
    const stall = times(60, (at) =>
      failure("ask", { about: sentence(at) }, "402 Payment Required"),
    );
    expect(await firsts([says("Run it 40 times"), ...stall])).toEqual(await firsts(stall));
  });

  test.for([
    ["Retry the upload up to twenty-five times.", 25],
    ["The cache is odd. Could you run the failed job 12 more times?", 12],
    ["Do 30 runs of the benchmark", 30],
    ["Roll the die two dozen times", 24],
    ["run ./load.sh 15x", 15],
    ["Ejecuta la prueba 14 veces", 14],
    ["Запусти тест 9 раз", 9],
    ["把测试运行二十五次", 25],
    ["Build the image 10 times", 10],
    ["테스트를 20번 실행해 주세요", 20],
    ["Mend the 30 broken links.", 0],
    ["Check the 12 runs that failed", 0],
    ["Исправь 12 разных тестов", 0],
    ["Запрос в 100 раз медленнее", 0],
    ["4711번 이슈를 봐 주세요", 0],
    ["第12次提交有问题", 0],
    ["测试失败了12次", 0],
    ["12回目のテストを直して", 0],
    ["Run the 30 migrations from ticket 8123 on Node 24", 0],
    ["Generate 5,000 rows of test data", 0],
    ["Make the import 50 times faster", 0],
    ["Check why the deploy has crashed 40 times", 0],
    ["The hook is called 90 times on each save", 0],
    ["I tried it 20 times. Run the linter.", 0],
    ["Make a 20x20 grid", 0],
    ["La consulta es 80 veces más lenta", 0],
  ])("%j asks for %i repeats", ([request, repeats]) => {
    expect(askedRepeats(request)).toBe(repeats);
  });
});

describe("a result that was not seen", () => {
  const unseen = (more?) =>
    times(300, () => step("bash", { command: "./status" }, undefined, more));

  test.for([{}, { exitCode: 0 }, { isError: true }])("equals no other, with %j", async (more) => {
    expect(await firsts(unseen(more).slice(0, 45))).toEqual({});
    expect(await firsts(inRound(1, unseen(more).slice(0, 45)))).toEqual({});
  });

  test("is no progress either, so the run still ends", async () => {
    expect(await firsts(unseen())).toHaveProperty("stop", 100);
  });

  test.for([null, ""])("is not an empty one, such as %j", async (output) => {
    expect(await firsts(times(9, () => step("flush", {}, output)))).toHaveProperty("stop", 5);
  });
});

test("a poll is advised to make one long wait, and a key press is not", async () => {
  const lastFeedback = async (call) => (await verdictsOf(times(20, () => call))).at(-1).feedback;
  expect(await lastFeedback(step("get_job", {}, "state: queued"))).toContain("one long wait");
  expect(await lastFeedback(step("press", { key: "Tab" }, "ok"))).toContain("something different");
});

test("a poll or a key press never has a lower limit than its category", async () => {
  const options = only("identical-call", "balanced", { stopCalls: { other: 70 } });
  for (const call of [step("get_job", {}, "queued"), step("press", { key: "Tab" }, "ok")]) {
    expect(
      await firsts(
        times(99, () => call),
        options,
      ),
    ).toHaveProperty("stop", 70);
  }
});

test("a finding names the setting of the category that it met", async () => {
  const halt = (await verdictsOf(times(50, () => step("get_job", {}, "queued")))).at(-1);
  expect(halt.evidence.setting).toEqual({ name: "identical-call.stopCalls.wait", value: 40 });
});

test("a run that never progresses reaches a halt, whatever it mixes", async () => {
  const moves = [
    () => find,
    () => read(1),
    () => shell("sleep 5", ""),
    () => step("press", { key: "Tab" }, "ok"),
    () => reply("Hm."),
    (at) => step("think", { thought: sentence(at) }, "ok"),
    (at) => shell(`rg ${at}`, "", 1),
    (at) => edit(at, "same", "same"),
  ];
  const patterns = fc.array(fc.constantFrom(...moves), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(patterns, fc.constantFrom("strict", "balanced"), async (pattern, preset) => {
      const agent = await createAgentGuard({ preset });
      for (let at = 0; at < 300 && !agent.halted; at++)
        run(agent, pattern[at % pattern.length](at));
      expect(agent.halted).toBeDefined();
    }),
    { seed: 5, numRuns: 60 },
  );
});

describe("baseline", () => {
  const options = { rules: { baseline: { usualSteps: 7 } } };
  const work = (count, from = 0) => times(count, (at) => read(1 + (from + at) * 30));
  const warned = async (steps) =>
    (await verdictsOf(steps, options)).flatMap(({ action }, at) =>
      action === "continue" ? [] : [`${action} ${at + 1}`],
    );

  test("warns at each multiple of its limit, and never halts", async () => {
    expect(await warned(work(60))).toEqual(["warn 14", "warn 28", "warn 42", "warn 56"]);
  });

  test("quotes both numbers", async () => {
    const { message, evidence } = (await verdictsOf(work(14), options)).at(-1);
    expect(message).toMatch(/14 steps .* 7\./);
    expect(evidence).toMatchObject({
      count: 14,
      limit: 14,
      setting: { name: "baseline.usualSteps", value: 7 },
    });
  });

  test("counts from a person's message until the run has a milestone", async () => {
    const reached = (agent) => agent.milestone("built");
    const steps = [
      ...work(10),
      says("Go on"),
      ...work(10, 10),
      reached,
      ...work(10, 20),
      says("Go on"),
      ...work(10, 30),
    ];
    expect(await warned(steps)).toEqual(["warn 34"]);
  });

  test("is off until it is given", async () => {
    expect(await firsts(work(300))).toEqual({});
  });
});
