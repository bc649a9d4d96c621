import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hitsAllowed, interval, trialsNeeded } from "../../src/calibrate/interval.js";
import { defaultKnobs, parseKnob } from "../../src/calibrate/knobs.js";
import { AGENT_PRESETS } from "../../src/core/agent-presets.js";
import { STREAM_PRESETS } from "../../src/core/stream-presets.js";
import { createAgentGuard, createStreamGuard } from "../../src/index.js";
import { limitsOf } from "../../src/scan/settings.js";
import { folderWith } from "../scan/files.js";
import { failingStep, looping, prose, readingStep, times } from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { loopbrake } from "./command.js";

const words = prose(3, 20_480);
/** Ninety of 1 KB, then one each of 1.5 to 10.5 KiB. */
const healthy = times(100, (index) => ({
  label: "healthy",
  text: words.slice(0, index < 90 ? 1000 : (index - 88.5) * 1024),
}));
/** They never repeat, so only a budget catches them. */
const rambling = times(5, () => ({ label: "loop", text: words }));

function calibrate(records, ...flags) {
  const cwd = folderWith({ runs: jsonLines(records) });
  const run = loopbrake(["calibrate", "runs", "--out", "config", ...flags], { cwd });
  const path = join(cwd, "config");
  return {
    ...run,
    cwd,
    config: existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined,
  };
}

describe("calibrate", () => {
  const budgets = ["--sweep", "pass-budget.maxBytes=7KiB,16KiB"];

  test("names a damaged file and an empty one, and calibrates on the rest", () => {
    const cwd = folderWith({ runs: jsonLines(healthy), cut: '{\n "steps": [\n  {"to', empty: "" });
    const { status, stdout, stderr } = loopbrake(["calibrate", ".", ...budgets], { cwd });
    expect(status).toBe(2);
    expect(stderr).toMatch(
      /^loopbrake: cut:3: the JSON is cut off.*\nloopbrake: empty: it is empty\n$/,
    );
    expect(stdout).toContain("Generations: 100 healthy, 0 loops\n");
  });

  test("keeps an answer in JSON that loops, and so was never closed", () => {
    const cwd = folderWith({ runs: jsonLines(healthy), loop: `{"why": "${looping().slice(501)}` });
    const flags = ["--loops", "loop", "--false-stops", "5%", ...budgets];
    const { status, stdout, stderr } = loopbrake(["calibrate", "runs", ...flags], { cwd });
    expect([status, stderr]).toEqual([0, expect.stringContaining("loop:1: the JSON is cut off")]);
    expect(stdout).toContain("100 healthy, 1 loop\n");
  });

  describe("never takes a stop for a healthy run", () => {
    const text = looping(30);
    const dump = { format: "loopbrake-dump", version: 1, lanes: [{ lane: "0", text }] };
    const finding = { action: "stop", enforced: true };
    const run = (record, ...args) => {
      const cwd = folderWith({
        runs: jsonLines(healthy),
        stops: jsonLines(times(80, () => record)),
      });
      const flags = [...budgets, "--false-stops", "5%", "--out", "config"];
      const { status, stderr } = loopbrake(["calibrate", ...args, ...flags], { cwd });
      return { status, stderr, wrote: existsSync(join(cwd, "config")) };
    };

    test.each([
      ["a dump", dump, ["stops"]],
      ["a dump that is called healthy", dump, ["--healthy", "stops"]],
      ["a dump of a whole reply", { ...dump, ending: "finished" }, ["stops"]],
      ["a client's own log", { text, finish_reason: "repetition" }, ["stops"]],
      [
        "a stop told as a token limit",
        { text, stop_reason: "max_tokens", loopbrake: finding },
        ["stops"],
      ],
    ])("such as %s", (_, record, args) => {
      expect(run(record, ...args)).toEqual({
        status: 2,
        stderr: expect.stringMatching(/^loopbrake: stops:1 and 79 other runs: .* --loops/),
        wrote: false,
      });
    });

    test("but takes dumps as loops, and a person's word for a reply that recovered", () => {
      expect(run(dump, "runs", "--loops", "stops").status).toBe(0);
      const recovered = { ...dump, ending: "finished", lanes: [{ text: "Yes, yes, yes." }] };
      expect(run(recovered, "--healthy", "stops").status).toBe(0);
    });
  });

  test("writes a baseline from a few healthy runs, by which a far longer one is warned", () => {
    const run = (steps) => ({ steps: [{ user: "Go" }, ...times(steps, readingStep)] });
    const flags = ["--sweep", "stagnation.askSteps"];
    const { status, stdout, config, cwd } = calibrate([4, 6, 8, 10, 12].map(run), ...flags);
    expect([status, stdout]).toEqual([1, expect.stringContaining("took at most 12 steps")]);
    expect(config).toEqual({ version: 1, rules: { baseline: { usualSteps: 12 } } });
    const input = jsonLines([run(12), run(120)]);
    const scan = loopbrake(["scan", "--json", "--config", "config"], { cwd, input });
    expect(JSON.parse(scan.stdout).runs).toMatchObject([
      { findings: [] },
      {
        stopped: false,
        findings: expect.arrayContaining([expect.objectContaining({ rule: "baseline" })]),
      },
    ]);
  });

  test("shows what each budget costs, and writes the best that the rate allows", async () => {
    const { status, stdout, config, cwd } = calibrate(
      [...healthy, ...rambling],
      ...budgets,
      "--false-stops",
      "5%",
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/7 KiB +5 \(100%\) +4 \(4%\) +1.1% to 9.9% +65 KiB \(65%\)/);
    expect(stdout).toMatch(/16 KiB +5 \(100%\) +0 \(0%\) +0% to 3.6% +20 KiB \(20%\)/);
    expect(config).toMatchObject({
      version: 1,
      rules: { "pass-budget": { maxBytes: { text: 16_384 } } },
    });

    expect(loopbrake(["scan", "runs", "--config", "config"], { cwd }).stdout).toContain(
      "5 of 105 runs",
    );
    expect(createStreamGuard(config).push(words).rule).toBe("pass-budget");
    expect((await createAgentGuard(config)).halted).toBeUndefined();
  });

  test("takes a tighter limit at a higher rate, and keeps the settings it started from", () => {
    const start = ["--set", "period.dataSpanBytes=none"];
    const { config } = calibrate(
      [...healthy, ...rambling],
      ...budgets,
      ...start,
      "--false-stops",
      "10%",
    );
    expect(config.rules).toMatchObject({
      period: { dataSpanBytes: Infinity },
      "pass-budget": { maxBytes: { text: 7168 } },
    });
  });

  test("says when the data are too few, and writes nothing", () => {
    const { status, stdout, config } = calibrate([...healthy, ...rambling], ...budgets);
    expect(stdout).toContain("that takes 368 healthy runs with none stopped, and there are 100");
    expect({ status, config }).toEqual({ status: 1, config: undefined });
  });

  test("loosens only what stops too many unlabelled runs", () => {
    const unlabelled = healthy.map(({ text }) => ({ text }));
    const { stdout } = calibrate(
      unlabelled,
      "--set",
      "pass-budget.maxBytes=4KiB",
      "--false-stops",
      "5%",
      "--json",
    );
    expect(JSON.parse(stdout).groups).toMatchObject([
      {
        presumed: true,
        baseline: { healthyStopped: 7 },
        advice: {
          changes: [{ setting: "pass-budget.maxBytes", from: 4096, to: 16_384 }],
          outcome: { healthyStopped: 0 },
        },
      },
    ]);
  });

  test("says when no value will do", () => {
    const mislabelled = times(10, () => ({ label: "healthy", text: looping() }));
    const { status, stdout } = calibrate(
      [...healthy, ...mislabelled],
      ...budgets,
      "--false-stops",
      "5%",
    );
    expect({ status, stdout }).toEqual({
      status: 1,
      stdout: expect.stringContaining("No value that was tried supports"),
    });
  });

  test("sets an agent limit on runs that are labelled by their folder", () => {
    const run = (repeats) => ({ steps: [readingStep(1), ...times(repeats, () => failingStep)] });
    const cwd = folderWith({
      "good/a": jsonLines(times(20, () => run(3))),
      "bad/b": jsonLines([run(4)]),
    });
    const flags = [
      "--healthy",
      "good",
      "--loops",
      "bad",
      "--sweep",
      "identical-call.stopCalls=3,4",
      "--false-stops",
      "20%",
      "--json",
    ];
    const [group] = JSON.parse(loopbrake(["calibrate", ...flags], { cwd }).stdout).groups;
    expect(group.sweeps[0].rows[0]).toMatchObject({ value: 3, healthyStopped: 20, loopsCaught: 1 });
    expect(group.advice).toMatchObject({
      changes: [{ to: 4 }],
      outcome: { healthyStopped: 0, loopsCaught: 1 },
    });
  });

  test.each([
    [["--false-stops", "0.5"], "with its sign"],
    [["--sweep", "pass-budget.bytes"], 'rules.pass-budget has no "bytes"'],
    [["--sweep", "period.stopCopies=1"], "a whole number of 2 or more"],
  ])("refuses %j", (flags, message) => {
    expect(calibrate(rambling, ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("what is swept", () => {
  test("is whatever in the presets can stop something, unless it was switched off", () => {
    const names = defaultKnobs({ rules: { revert: false } }).map(({ name }) => name);
    expect(names).toEqual(
      expect.arrayContaining([
        "period.stopCopies",
        "pass-budget.maxBytes",
        "identical-call.stopCalls",
      ]),
    );
    expect(names.join()).not.toMatch(/warn|block|maxPeriod|duplicate-lines|revert/);
  });

  test.each(["balanced", "strict"])("has a knob for each rule of %s that can stop", (preset) => {
    const rules = Object.keys({
      ...STREAM_PRESETS[preset].limits,
      ...AGENT_PRESETS[preset].limits,
    });
    const names = defaultKnobs({ preset }).map(({ name }) => name);
    const without = rules.filter((rule) => !names.some((name) => name.startsWith(`${rule}.`)));
    expect(without).toEqual(["duplicate-lines", "baseline"]);
    expect(names.join()).not.toMatch(/grow(n|th)/);
  });

  test("keeps the other channels in proportion", () => {
    const base = {
      rules: { period: { stopCopies: { text: 4, reasoning: 6, "tool-input": Infinity } } },
    };
    const options = parseKnob(base, "period.stopCopies").set(base, 8);
    expect(limitsOf(options, "period").stopCopies).toEqual({
      text: 8,
      reasoning: 12,
      "tool-input": Infinity,
    });
  });
});

describe("the interval", () => {
  test.each([
    [0, 10, 0, 0.3085],
    [5, 10, 0.1871, 0.8129],
    [1, 100, 0.0003, 0.0545],
    [50_000, 100_000, 0.4969, 0.5031],
  ])("for %i of %i is the exact one", (hits, trials, low, high) => {
    expect(interval(hits, trials)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  test("sets how many runs a rate needs, and how many stops it allows", () => {
    expect([0.05, 0.01, 0.001].map(trialsNeeded)).toEqual([72, 368, 3688]);
    expect([0, 367, 368].map((trials) => hitsAllowed(trials, 0.01))).toEqual([-1, -1, 0]);
    const most = hitsAllowed(3000, 0.01);
    expect([most, most + 1].map((hits) => interval(hits, 3000)[1] <= 0.01)).toEqual([true, false]);
  });
});
