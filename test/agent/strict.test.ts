import { describe, expect, test } from "vitest";
import {
  edit,
  failure,
  find,
  firsts,
  only,
  read,
  sentence,
  shell,
  step,
  times,
  verdictsOf,
  word,
} from "./steps.js";

const strict = { preset: "strict" };

describe("identical-call", () => {
  test("warns at the 3rd and stops at the 5th", async () => {
    expect(
      await firsts(
        times(9, () => find),
        strict,
      ),
    ).toEqual({ warn: 3, stop: 5 });
  });

  test("starts again when the result changes", async () => {
    const changed = { ...find, result: { output: "moved" } };
    const steps = [...times(4, () => find), ...times(5, () => changed)];
    expect(await firsts(steps, only("identical-call"))).toEqual({ warn: 3, stop: 9 });
  });
});

describe("repeated-call", () => {
  const options = only("repeated-call");
  const roll = (at) => step("roll", {}, word(at));
  const filler = (count, from = 0) => times(count, (at) => read(1 + (from + at) * 30));

  test("warns at the 3rd, blocks from the 6th whatever the results, and stops at the 3rd block", async () => {
    expect(await firsts(times(12, roll), strict)).toEqual({ warn: 3, block: 6, stop: 8 });
  });

  test("looks back 32 calls", async () => {
    const withGap = (gap) => firsts([...times(5, roll), ...filler(gap), roll(5)], options);
    expect(await withGap(27)).toHaveProperty("block", 33);
    expect(await withGap(28)).not.toHaveProperty("block");
  });

  test.for([2, 8, 32])("counts the laps of a cycle of %i", async (length) => {
    const found = await firsts(
      times(7, () => filler(length)),
      options,
    );
    expect(found).toMatchObject({ warn: 2 * length + 1, block: 5 * length + 1 });
  });

  test("a write that changes state clears the counts, and one that does not leaves them", async () => {
    const around = (write) => firsts([...times(5, roll), write, roll(5)], options);
    expect(await around(edit(1))).toEqual({ warn: 3 });
    expect(await around(edit(1, "same", "same"))).toEqual({ warn: 3, block: 7 });
    expect(await around(failure("edit", {}, "read-only"))).toEqual({ warn: 3, block: 7 });
  });

  test("exempts a wait only while its result changes", async () => {
    expect(
      await firsts(
        times(40, (at) => step("poll", {}, word(at))),
        options,
      ),
    ).toEqual({});
    expect(
      await firsts(
        times(9, () => step("poll", {}, "busy")),
        options,
      ),
    ).toMatchObject({ block: 6 });
  });

  test("keeps blocked calls out of the window, on a counter that only rises", async () => {
    const steps = [...times(5, roll), ...times(10, (at) => [roll(0), ...filler(1, at)])];
    const blocks = (await verdictsOf(steps, options)).filter(({ action }) => action === "block");
    expect(blocks.map(({ evidence }) => evidence.count)).toEqual(times(10, () => 6));
    expect(blocks.map(({ evidence }) => evidence.blocked)).toEqual(times(10, (at) => at + 1));
    expect(new Set(blocks.map(({ feedback }) => feedback)).size).toBe(10);
  });
});

describe("category-streak", () => {
  const options = only("category-streak");
  const limits = [
    ["grep", 100, 200],
    ["write", 50, 100],
    ["think", 30, 60],
    ["sleep", 50, 100],
    ["frobnicate", 50, 100],
  ];

  test.for(limits)("%s warns at %i and stops at %i", async ([name, warn, stop]) => {
    expect(
      await firsts(
        times(210, () => step(name, {}, "")),
        options,
      ),
    ).toEqual({ warn, stop });
  });

  test.for(limits)("%s with changing arguments goes by half steps", async ([name, warn, stop]) => {
    const steps = times(410, (at) => step(name, { at }, ""));
    expect(await firsts(steps, options)).toEqual({ warn: 2 * warn - 1, stop: 2 * stop - 1 });
  });

  test("a switch resets it", async () => {
    const thoughts = times(29, () => step("think", {}, ""));
    expect(await firsts([...thoughts, find, ...thoughts], options)).toEqual({});
  });

  test("balanced halts a streak only without progress", async () => {
    expect(await firsts(times(410, (at) => read(1 + at * 30)))).toEqual({});
    const thoughts = times(130, (at) => step("think", { thought: sentence(at) }, "noted"));
    expect(await firsts(thoughts)).toEqual({ warn: 59, stop: 119 });
  });
});

describe("error-cluster", () => {
  const options = only("error-cluster");
  const build = (output) => shell("make", output, 2);
  const broken = build("ld: cannot open libz");

  test.for([
    ["a code", (at) => `error E0308: ${sentence(at)}`],
    ["a location", (at) => `main.c:14: error: ${sentence(at)}`],
    ["most of their words", (at) => `error: ${sentence(1)} ${sentence(2)} ${word(at + 50)}`],
  ])("failures that share %s warn at the 8th and stop at the 15th", async ([, message]) => {
    expect(
      await firsts(
        times(20, (at) => build(message(at))),
        options,
      ),
    ).toEqual({ warn: 8, stop: 15 });
  });

  test("a new patch before each failure warns at the 15th and stops at the 29th", async () => {
    expect(
      await firsts(
        times(40, (at) => [edit(at), broken]),
        strict,
      ),
    ).toEqual({ warn: 30, stop: 58 });
  });

  test("errors that come round in turn count from the last unseen one", async () => {
    const steps = times(30, (at) => build(`error: ${sentence(at % 3)}`));
    expect(await firsts(steps, options)).toEqual({ warn: 10, stop: 17 });
  });

  test("reads in between do not reset it", async () => {
    expect(
      await firsts(
        times(20, () => [find, broken]),
        options,
      ),
    ).toEqual({ warn: 16, stop: 30 });
  });

  test("an unseen error relieves it, and so does the failing command's success", async () => {
    for (const relief of [build("disk full"), shell("make", "built")]) {
      const steps = [...times(7, () => broken), relief, ...times(6, () => broken)];
      expect(await firsts(steps, options)).toEqual({});
    }
  });
});

describe.for(["strict", "balanced"])("in the %s preset", (preset) => {
  test("stagnation warns at 6 idle steps, replans at 9 and asks at 12", async () => {
    const steps = times(20, (at) => edit(at, "same", "same"));
    expect(await firsts(steps, { preset })).toEqual({ warn: 6, replan: 9, ask: 12 });
  });

  test("progress takes 4 steps off the pressure", async () => {
    const idle = (from) => times(11, (at) => edit(from + at, "same", "same"));
    expect(await firsts([...idle(0), read(1), ...idle(20)], { preset })).toHaveProperty("ask", 17);
  });

  test("an empty answer adds 30% of a step, and an idle wait 10%", async () => {
    const options = only("stagnation", preset);
    expect(
      await firsts(
        times(50, (at) => shell(`rg ${at}`, "", 1)),
        options,
      ),
    ).toHaveProperty("ask", 40);
    expect(
      await firsts(
        times(130, () => shell("sleep 1", "")),
        options,
      ),
    ).toHaveProperty("ask", 120);
  });

  test("revert warns at the 3rd return and stops at the 6th", async () => {
    const steps = times(9, (at) => edit(at, `v${at % 2}`, `v${1 - (at % 2)}`));
    expect(await firsts(steps, { preset })).toEqual({ warn: 4, stop: 7 });
  });

  test("revert needs no hash from before the write", async () => {
    const steps = times(9, (at) =>
      step("write", { at }, "", { file: { path: "a", hash: `v${at % 2}` } }),
    );
    expect(await firsts(steps, { preset })).toEqual({ warn: 5, stop: 8 });
  });
});

describe("balanced repeated-call", () => {
  const options = only("repeated-call", "balanced", {
    askRepeats: Infinity,
    replanRepeats: Infinity,
  });

  test("blocks only when nothing has progressed since the call last ran", async () => {
    expect(
      await firsts(
        times(6, () => find),
        options,
      ),
    ).toHaveProperty("block", 6);
    expect(await firsts([...times(5, () => find), read(1), find], options)).not.toHaveProperty(
      "block",
    );
  });
});
