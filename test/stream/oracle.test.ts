// The period finder on the texts that are hardest for it, and all the rules together.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { chunkSizes, only, RUNS, replay } from "./replay.js";
import { block, fibonacciWord, grid, writing } from "./text.js";
import { isCutPattern, periodFindings } from "./twins/period.js";

/** Holds the rule to its twin, up to the twin's first stop. */
function expectOracle(bytes, limits, sizes) {
  const { shortSpan, span, maxPeriod, ...rest } = { growthPercent: 100, grownBytes: 1, ...limits };
  const kinds = ["text", "markup", "equation", "notation", "data"];
  const rules = only("period", {
    ...rest,
    ...Object.fromEntries(kinds.map((kind) => [`${kind}SpanBytes`, span])),
    shortSpanBytes: shortSpan,
    dataCopies: 2,
    blankCopies: 2,
    maxPeriodBytes: maxPeriod,
  });
  const inOrder = (a, b) => a.offset - b.offset || a.period - b.period;
  const expected = periodFindings(bytes, { shortSpan, span, maxPeriod, ...rest }).sort(inOrder);
  const found = replay(bytes, { rules }, sizes)
    .map(({ action, evidence: { start, offset, period } }) => ({ action, start, offset, period }))
    .sort(inOrder);

  const isStop = ({ action }) => action === "stop";
  const end = expected.find(isStop)?.offset ?? Infinity;
  const stop = found.find(isStop);
  expect(stop?.offset ?? Infinity).toBe(end);
  // Two periods may stop at one byte.
  if (stop) expect(expected).toContainEqual(stop);

  const isTimely = (finding) => finding.offset < end && !isCutPattern(bytes, finding);
  expect(found.filter(isTimely)).toEqual(expected.filter(isTimely));
}

/** Repeats within repeats over few letters, which is where a period finder goes wrong. */
const { nested } = fc.letrec((tie) => ({
  atom: fc.oneof(
    fc.string({ unit: fc.constantFrom("a", "b"), minLength: 1, maxLength: 6 }),
    fc.string({ unit: "binary", minLength: 1, maxLength: 12 }),
    fc.tuple(fc.nat(99), fc.integer({ min: 1, max: 700 })).map(([seed, n]) => writing(seed, n)),
    fc.integer({ min: 1, max: 900 }).map((n) => "a".repeat(n)),
    fc.integer({ min: 1, max: 900 }).map(fibonacciWord),
    fc.tuple(fc.nat(99), fc.integer({ min: 1, max: 9 })).map(([seed, n]) => grid(seed, n, 30, 40)),
  ),
  repeat: fc
    .tuple(
      tie("nested"),
      fc.oneof(fc.integer({ min: 10, max: 60 }), fc.integer({ min: 10, max: 900 })),
    )
    .map(([text, tenths]) =>
      text
        .repeat(Math.min(tenths, 6000 / text.length + 10))
        .slice(0, Math.min(6000, (text.length * tenths) / 10)),
    ),
  joined: fc
    .array(tie("nested"), { minLength: 2, maxLength: 3 })
    .map((parts) => parts.join("").slice(0, 6000)),
  nested: fc.oneof({ maxDepth: 5, depthSize: "large" }, tie("atom"), tie("repeat"), tie("joined")),
}));

const limits = fc.record({
  warnCopies: fc.constantFrom(2, 2, 3, 5),
  stopCopies: fc.constantFrom(3, 4, 4, 7, Infinity),
  shortSpan: fc.constantFrom(20, 1024, 1024, 5000),
  span: fc.constantFrom(1, 1, 100, 1024),
  maxPeriod: fc.constantFrom(40, 300, 1500, 65536),
  grownBytes: fc.constantFrom(1, 1, 3000),
});

describe("the period rule against its twin", () => {
  test("any text, limits and chunking, in slots that earlier runs left dirty", () => {
    const text = fc
      .array(nested, { minLength: 1, maxLength: 3 })
      .map((parts) => Buffer.from(parts.join("")).subarray(0, 9000));
    fc.assert(fc.property(text, limits, chunkSizes, expectOracle), { seed: 1, numRuns: RUNS });
  });

  test("a loop across each place where grown limits let the searches become rarer", () => {
    const growing = { warnCopies: 3, stopCopies: 4, shortSpan: 1024, span: 128, grownBytes: 9000 };
    const opening = writing(1, 16_384);
    for (const seam of [4096, 8192, 12_288, 16_384]) {
      for (const [i, period] of [5, 13, 100, 255, 300, 700].entries()) {
        const loop = block(period).repeat(6000 / period);
        const bytes = Buffer.from(`${opening.slice(0, seam - 1 - 290 * i)}#${loop}`);
        expectOracle(bytes, { ...growing, maxPeriod: 700 }, [97]);
      }
    }
  });

  test("a loop across each place where the ring grows or wraps, at every SIMD alignment", () => {
    const tight = { warnCopies: 2, stopCopies: 4, shortSpan: 1024, span: 1 };
    const opening = writing(1, 8192);
    for (const [seam, maxPeriod] of [
      [4096, 64],
      [8192, 64],
      [4096, 2100],
    ]) {
      for (let shift = 0; shift < (maxPeriod > 64 ? 32 : 150); shift++) {
        const bytes = Buffer.from(`${opening.slice(0, seam - shift)}#${block(37).repeat(5)}`);
        expectOracle(bytes, { ...tight, maxPeriod }, [61]);
      }
    }
  });
});

describe("with every rule on", () => {
  const options = fc.record({
    preset: fc.constantFrom("balanced", "strict"),
    rules: fc.constantFrom({}, { period: false }, { period: { maxPeriodBytes: 500 } }),
  });
  const text = fc.array(nested, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));

  test("the findings do not depend on chunking, or on strings or bytes", () => {
    const property = fc.property(text, options, chunkSizes, (body, chosen, sizes) => {
      // A last lone half of a pair is held back, in case its partner follows.
      const input = `${body}.`;
      const whole = replay(Buffer.from(input), chosen);
      expect(replay(Buffer.from(input), chosen, sizes)).toEqual(whole);
      expect(replay(input, chosen, sizes)).toEqual(whole);
    });
    fc.assert(property, { seed: 2, numRuns: RUNS / 2 });
  });

  test("interleaved streams do not affect each other", () => {
    const property = fc.property(fc.array(text, { minLength: 2, maxLength: 6 }), (texts) => {
      const streams = texts.map((input) => {
        const findings = [];
        return {
          input,
          findings,
          guard: createStreamGuard({ onFinding: (f) => findings.push(f) }),
        };
      });
      for (let at = 0; texts.some((input) => at < input.length); at += 50) {
        for (const { input, guard } of streams) guard.push(input.slice(at, at + 50));
      }
      for (const { guard } of streams) guard.close();
      expect(streams.map(({ findings }) => findings)).toEqual(texts.map((input) => replay(input)));
    });
    fc.assert(property, { seed: 3, numRuns: RUNS / 10 });
  });
});
