import { describe, expect, test } from "vitest";
import { only, replay, stopIn } from "./replay.js";
import { block, grid, times, writing } from "./text.js";

const strict = { preset: "strict", rules: only("period") };
const opening = `${writing(1, 777)}#`;
const summary = (findings) =>
  findings.map(({ action, evidence: { start, offset, period, copies } }) => ({
    action,
    start,
    offset,
    period,
    copies,
  }));

describe("under strict", () => {
  const exactly = (period, start = opening.length) => [
    { action: "warn", start, offset: start + 2 * period, period, copies: 2 },
    { action: "stop", start, offset: start + 4 * period, period, copies: 4 },
  ];
  const periods = [...times(117, (i) => 12 + i), 2434, 9042];

  test("the warning ends the second copy and the stop the fourth, for every period", () => {
    for (const period of periods) {
      const bytes = Buffer.from(opening + block(period).repeat(5));
      expect(summary(replay(bytes, strict, [1]))).toEqual(exactly(period));
    }
  });

  test("so too when the block is one repeated byte but for its last", () => {
    for (const period of periods.filter((length) => length < 700)) {
      const bytes = Buffer.from(opening + `${"0".repeat(period - 1)}|`.repeat(5));
      expect(summary(replay(bytes, strict, [1]))).toEqual(exactly(period));
    }
  });

  test("a copy that differs in any one byte is not counted", () => {
    const copy = block(200);
    for (let wrong = 0; wrong < copy.length; wrong++) {
      const spoiled = `${copy.slice(0, wrong)}#${copy.slice(wrong + 1)}`;
      expect(stopIn(opening + copy.repeat(3) + spoiled, strict)).toBeUndefined();
    }
    expect(stopIn(opening + copy.repeat(4), strict)).toBeDefined();
  });

  test("a block under 12 bytes needs a span as well", () => {
    const text = opening + "0123456789|".repeat(200);
    expect(stopIn(text, strict).evidence.offset).toBe(opening.length + 1024);
  });

  test("a block that is a cut-off pattern is warned of late, but stopped on time", () => {
    const findings = replay(opening + "ababababababa".repeat(5), strict);
    expect(summary(findings).at(-1)).toEqual(exactly(13)[1]);
    expect(findings[0].evidence.offset - exactly(13)[0].offset).toBeLessThanOrEqual(2);
  });
});

describe("under balanced", () => {
  const balanced = { rules: only("period") };
  const spanAtStop = (text, options = balanced) => {
    const { start, offset } = stopIn(opening + text, options).evidence;
    return offset - start;
  };

  test.each([
    ["words", "Let me look at that once more; ", 3072],
    ["words of another script", "Давайте проверим это ещё раз; ", 3072],
    ["a few signs", "?!-", 4096],
    ["an equation", "x^2 + 3x - 14 = (x + 7)(x - 2) + 0;", 2048],
    ["an equation in LaTeX", "\\frac{a}{b} = \\sqrt{c} \\cdot d\n", 3072],
    ["other notation", "x^2 + 3x - 14, (x + 7)(x - 2) + 0;", 4096],
    ["markup", '<li class="item">Coming soon.</li>\n', 10 * 1024],
    ["code", "    queue.push(next, count)\n", 10 * 1024],
    ["a blank row", `<tr>${"<td>&nbsp;</td>".repeat(8)}</tr>\n`, 128 * 130],
    ["a wide grid's row", grid(1, 1, 90, 9), 16 * 1024],
    ["a narrow grid's row", grid(1, 1, 20, 9), 100 * 43],
    ["a row of emoji", `${"⬛⬜⬛".repeat(20)}\n`, 16 * 1024],
  ])("a block of %s needs its own span", (_, copy, span) => {
    expect(spanAtStop(copy.repeat(2000))).toBe(span);
  });

  test("a tool's input gets more room, but no immunity", () => {
    expect(spanAtStop(block(300).repeat(100), { ...balanced, channel: "tool-input" })).toBe(
      4 * 3072,
    );
  });

  test("a row of zeros inside a repeated plan does not hide the plan", () => {
    const plan = `${writing(2, 300)}${"0 ".repeat(350)}|`;
    const { evidence } = stopIn(opening + plan.repeat(6), balanced);
    expect(evidence).toMatchObject({ period: 1001, offset: opening.length + 4 * 1001 });
  });

  test("the longest period is found, and one byte more is not", () => {
    expect(spanAtStop(block(65536).repeat(5))).toBe(4 * 65536);
    expect(stopIn(opening + block(65537).repeat(5), balanced)).toBeUndefined();
  });

  test("maxPeriodBytes reaches a period of a megabyte", () => {
    const rules = only("period", { maxPeriodBytes: 2 ** 24 });
    expect(spanAtStop(block(1_000_003).repeat(5), { rules })).toBe(4_000_012);
  });
});
