import { runInNewContext } from "node:vm";
import { describe, expect, test, vi } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { only, replay, stopIn } from "./replay.js";
import { lines, sentence, writing } from "./text.js";

const copy = "Let me count the cases again. ";
const loop = `Well:${copy.repeat(200)}`;
const failure = (code, message) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

describe("verdicts", () => {
  test('"continue" is one frozen object', () => {
    const verdict = createStreamGuard().push("a");
    expect(verdict).toEqual({ action: "continue" });
    expect(Object.isFrozen(verdict)).toBe(true);
    expect(createStreamGuard().push(new Uint8Array(0))).toBe(verdict);
  });

  test("a chunk with several findings returns the strongest, and onFinding hears each in order", () => {
    const onFinding = vi.fn();
    const verdict = createStreamGuard({ onFinding }).push(loop);
    expect(onFinding.mock.calls.map(([{ evidence }]) => evidence.offset)).toEqual([2309, 3077]);
    expect(verdict).toMatchObject({ action: "stop", rule: "period", enforced: true });
    expect(verdict.evidence).toEqual({
      channel: "text",
      start: 5,
      offset: 3077,
      period: 30,
      copies: 102,
      setting: { name: "period.textSpanBytes", value: 3072 },
      limit: 3072,
      sample: copy.repeat(4).slice(0, 96),
    });
  });

  test("after a stop every push returns it, and bytes are still counted", () => {
    const guard = createStreamGuard();
    const stop = guard.push(loop);
    for (const chunk of ["", "é", new Uint8Array(3), "x".repeat(99_999)]) {
      expect(guard.push(chunk)).toBe(stop);
    }
    expect(guard.finding).toBe(stop);
    expect(guard.bytes).toBe(loop.length + 2 + 3 + 99_999);
  });

  test("a warning comes once for each repetition, and clears at the byte that ends it", () => {
    const guard = createStreamGuard();
    for (const seed of [1, 2]) {
      const passage = sentence(seed, 900);
      const warning = guard.push(passage.repeat(3));
      expect(warning.action).toBe("warn");
      expect(guard.push(passage.slice(0, 7)).action).toBe("continue");
      expect(guard.finding).toBe(warning);
      guard.push("#");
      expect(guard.finding).toBeUndefined();
    }
  });

  test("a drift warning clears when the text turns new", () => {
    const guard = createStreamGuard({ rules: only("drift") });
    const passage = sentence(1, 200);
    while (guard.push(passage).action === "continue");
    expect(guard.finding).toMatchObject({ rule: "drift", action: "warn" });
    guard.push(writing(2, 1000));
    expect(guard.finding).toBeUndefined();
  });

  test("at one offset a loop goes before a budget", () => {
    expect(stopIn(loop, { rules: { "pass-budget": { maxBytes: 3076 } } }).rule).toBe("period");
  });

  test("redact leaves out the sample, and feedback can be reworded", () => {
    const stop = stopIn(loop, { redact: true, feedback: ({ rule }) => `Enough of ${rule}.` });
    expect(JSON.stringify(stop)).not.toContain("count the cases");
    expect(stop.feedback).toBe("Enough of period.");
  });

  test("onFinding may close the guard in the middle of a chunk", () => {
    const guard = createStreamGuard({ onFinding: () => guard.close() });
    expect(guard.push(loop.repeat(50)).action).toBe("stop");
  });
});

describe("the caller's functions", () => {
  const fails = () => {
    throw new Error("mine");
  };

  test.each(["feedback", "onFinding"])("a %s that throws loses no bytes and no stop", (name) => {
    const guard = createStreamGuard({ [name]: fails });
    const text = `${sentence(1, 900).repeat(3)}#${writing(2, 40_000)}${loop.repeat(4)}`;
    expect(() => guard.push(text)).toThrow("mine");
    expect(guard.bytes).toBe(text.length);
    expect(guard.push("a")).toMatchObject({ action: "stop", feedback: expect.any(String) });
  });

  test("onFinding hears every finding, though it threw at the first", () => {
    const onFinding = vi.fn(fails);
    expect(() => createStreamGuard({ onFinding }).push(loop)).toThrow("mine");
    expect(onFinding.mock.calls.map(([{ action }]) => action)).toEqual(["warn", "stop"]);
  });
});

describe("observe mode", () => {
  test("reports a stop once, holds it, and returns it when switched to enforce", () => {
    const onFinding = vi.fn();
    const guard = createStreamGuard({ mode: "observe", onFinding });
    expect([guard.push(loop).action, guard.push(loop).action]).toEqual(["continue", "continue"]);
    guard.mode = "enforce";
    expect(guard.push("")).toMatchObject({
      action: "stop",
      enforced: true,
      evidence: { offset: 3077 },
    });
    expect(onFinding.mock.calls.map(([{ action, enforced }]) => [action, enforced])).toEqual([
      ["warn", false],
      ["stop", false],
    ]);
  });

  test("a switch in the middle of a loop loses no history", () => {
    const guard = createStreamGuard({ mode: "observe" });
    guard.push(loop.slice(0, 500));
    guard.mode = "enforce";
    expect(guard.push(loop.slice(500)).evidence.offset).toBe(3077);
  });
});

describe("pass-budget", () => {
  const thinking = writing(1, 20_000);

  test("strict allows 16 KiB of reasoning and not a byte more, without calling it a loop", () => {
    const options = { preset: "strict", channel: "reasoning" };
    expect(stopIn(thinking.slice(0, 16384), options)).toBeUndefined();
    const stop = stopIn(thinking, options);
    expect(stop).toMatchObject({
      rule: "pass-budget",
      evidence: { offset: 16385, limitBytes: 16384 },
    });
    expect(stop.message + stop.feedback).toMatch(/over budget/);
    expect(stop.message + stop.feedback).not.toMatch(/repeat/);
  });

  test("is off under balanced and on other channels, until it is set", () => {
    expect(stopIn(thinking, { channel: "reasoning" })).toBeUndefined();
    expect(stopIn(thinking, { preset: "strict" })).toBeUndefined();
    const rules = { "pass-budget": { maxBytes: { "tool-input": 100 } } };
    expect(stopIn(thinking, { rules })).toBeUndefined();
    expect(stopIn(thinking, { rules, channel: "tool-input" }).evidence.offset).toBe(101);
  });
});

describe("duplicate-lines", () => {
  const options = { rules: only("duplicate-lines") };
  const line = (i) => `${i} ${sentence(i, 60)}x`;

  test("warns at 15% of the long lines, whatever their case and spacing", () => {
    const again = lines(3, (i) => `\t${line(i).toUpperCase().replaceAll(" ", "  ")}\r`);
    expect(replay(lines(18, line) + again, options)).toEqual([]);
    const text = lines(17, line) + again;
    expect(replay(text, options)).toMatchObject([
      {
        action: "warn",
        evidence: { start: lines(17, line).length, offset: text.length, lines: 20, duplicates: 3 },
      },
    ]);
  });

  test("ignores lines under 40 bytes, and one line that keeps coming back", () => {
    const text = (width) => lines(30, (i) => `${i % 5}`.repeat(width));
    expect(replay(text(39), options)).toEqual([]);
    expect(replay(text(40), options)).toHaveLength(1);
    expect(
      replay(
        lines(30, (i) => line(i % 2 ? i : 0)),
        options,
      ),
    ).toEqual([]);
  });
});

describe("input", () => {
  test.each([
    [42, "42"],
    [undefined, "undefined"],
    [["a"], "Array"],
    [new Uint16Array(1), "Uint16Array"],
    [new ArrayBuffer(1), "ArrayBuffer"],
  ])("a chunk of %o is refused by name, and the stream goes on", (chunk, name) => {
    const guard = createStreamGuard();
    guard.push(loop.slice(0, 300));
    expect(() => guard.push(chunk)).toThrow(failure("BAD_CHUNK", name));
    expect(guard.push(loop.slice(300)).evidence.offset).toBe(3077);
  });

  test("bytes from another realm are bytes", () => {
    expect(createStreamGuard().push(runInNewContext("new Uint8Array(9000)")).action).toBe("stop");
  });

  test("a push after close throws, and close may be called again", () => {
    const guard = createStreamGuard();
    guard.push("abc");
    guard[Symbol.dispose]();
    guard.close();
    for (const chunk of ["", "a", new Uint8Array(1)]) {
      expect(() => guard.push(chunk)).toThrow(failure("CLOSED", /close\(\)/));
    }
    expect(guard.bytes).toBe(3);
  });

  test("split pairs, lone surrogates, broken UTF-8 and empty chunks count as they encode", () => {
    const guard = createStreamGuard();
    const chunks = ["\ud83d", "", new Uint8Array(0), "\ude00", "\udc00", "\ud800", "é", "\ud800"];
    for (const chunk of [...chunks, Uint8Array.of(0xff, 0xc3)]) guard.push(chunk);
    expect(guard.bytes).toBe(4 + 3 + 3 + 2 + 3 + 2);
    expect(guard.push(new Uint8Array(9000).fill(0xff)).evidence.period).toBe(1);
  });

  test.each([
    [null, /options must be an object/],
    [{ presett: "strict" }, /"presett"/],
    [{ preset: "loose" }, /preset must be "balanced" or "strict", not "loose"/],
    [{ channel: "audio" }, /channel/],
    [{ mode: "off" }, /mode/],
    [{ onFinding: 1 }, /onFinding/],
    [{ version: 2 }, /version/],
    [{ wasm: new Uint8Array(8) }, /wasm/],
    [{ rules: { periods: false } }, /"periods"/],
    [{ rules: { period: true } }, /rules\.period must be false or an object/],
    [{ rules: { period: { stop: 3 } } }, /rules\.period has no "stop"/],
    [{ rules: { period: { stopCopies: 1 } } }, /stopCopies must be a whole number of 2 or more/],
    [{ rules: { period: { maxPeriodBytes: 2 ** 24 + 1 } } }, /maxPeriodBytes/],
    [{ rules: { drift: { proseBytes: Number.NaN } } }, /proseBytes/],
    [{ rules: { "pass-budget": { maxBytes: { thinking: 5 } } } }, /"thinking"/],
    [{ rules: { "pass-budget": { maxBytes: { text: "5" } } } }, /maxBytes\.text/],
  ])("the options %j are refused by name", (options, message) => {
    expect(() => createStreamGuard(options)).toThrow(failure("BAD_OPTION", message));
  });
});
