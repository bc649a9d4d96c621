import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { only, replay } from "./replay.js";
import { block, fibonacciWord, grid, times, writing } from "./text.js";

const RUNS = Number(process.env.ORACLE_RUNS ?? 200);

function hasPeriod(bytes, start, length, period) {
  for (let i = start + period; i < start + length; i++) {
    if (bytes[i] !== bytes[i - period]) return false;
  }
  return true;
}

/** Every finding of the period rule, by trying every period at every byte. */
function oracle(bytes, { warnCopies, stopCopies, shortSpan, span, maxPeriod }) {
  const findings = [];
  for (let period = 1; period <= Math.min(maxPeriod, bytes.length / 2); period++) {
    const least = period < 12 ? shortSpan : span;
    const stopAt = Math.max(stopCopies * period, least);
    const warnAt = Math.max(Math.min(warnCopies, stopCopies) * period, Math.ceil(0.75 * least));
    for (let start = 0, offset = period + 1; offset <= bytes.length; offset++) {
      if (bytes[offset - 1] !== bytes[offset - 1 - period]) start = offset - period;
      const length = offset - start;
      if (length !== warnAt && length !== stopAt) continue;
      const divisors = times(period - 1, (i) => i + 1).filter((d) => period % d === 0);
      if (divisors.some((shorter) => hasPeriod(bytes, start, period, shorter))) continue;
      findings.push({ action: length === stopAt ? "stop" : "warn", start, offset, period });
    }
  }
  return findings;
}

/** The documented exception: a block such as "ababababa" may be warned of late. */
const isCutPattern = (bytes, { start, period }) =>
  times(period >> 2, (i) => i + 1).some((inner) => hasPeriod(bytes, start, period, inner));

function expectOracle(bytes, limits, sizes) {
  const rules = only("period", {
    warnCopies: limits.warnCopies,
    stopCopies: limits.stopCopies,
    shortSpanBytes: limits.shortSpan,
    textSpanBytes: limits.span,
    equationSpanBytes: limits.span,
    notationSpanBytes: limits.span,
    blankCopies: 2,
    grownBytes: 1,
    dataSpanBytes: limits.span,
    maxPeriodBytes: limits.maxPeriod,
  });
  const found = replay(bytes, { rules }, sizes).map(({ action, evidence }) => {
    const { start, offset, period } = evidence;
    return { action, start, offset, period };
  });
  const expected = oracle(bytes, limits);
  const stops = expected.filter(({ action }) => action === "stop");
  const end = Math.min(...stops.map(({ offset }) => offset));

  const stop = found.find(({ action }) => action === "stop");
  if (stops.length) expect(stops.filter(({ offset }) => offset === end)).toContainEqual(stop);
  else expect(stop).toBeUndefined();

  const warnings = (findings) =>
    findings
      .filter((finding) => finding.offset < end && !isCutPattern(bytes, finding))
      .sort((a, b) => a.offset - b.offset || a.period - b.period);
  expect(warnings(found)).toEqual(warnings(expected));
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
});
const chunkSizes = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 5000 })),
  { minLength: 1 },
);

describe("the period rule against a naive oracle", () => {
  test("any text, limits and chunking, in slots that earlier runs left dirty", () => {
    const text = fc
      .array(nested, { minLength: 1, maxLength: 3 })
      .map((parts) => Buffer.from(parts.join("")).subarray(0, 9000));
    fc.assert(fc.property(text, limits, chunkSizes, expectOracle), { seed: 1, numRuns: RUNS });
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
