// Novelty and series against their twins, at any settings and chunking. The period's is in
// oracle.test.ts.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { THRESHOLDS } from "../../src/core/stream-presets.js";
import { createStreamGuard } from "../../src/index.js";
import { chunkSizes, only, RUNS, replay } from "./replay.js";
import { dice, lines, sentence, times, writing } from "./text.js";
import { cutAt, duplicateLines, shingles, staleBy } from "./twins/novelty.js";
import { onlyCounts } from "./twins/series.js";

const KiB = 1024;
const seeds = fc.nat(9999);

const stopOffset = (text, rules, sizes) =>
  replay(text, { rules }, sizes).find(({ action }) => action === "stop")?.evidence.offset ??
  Infinity;

/** Sentences drawn from a few, with a new one in place of `newPercent` of them. */
function recycled(seed, { few, length, newPercent, numbered }) {
  const roll = dice(seed);
  const draw = (i) => seed + (roll(100) < newPercent ? 100 + i : roll(few));
  const line = (i) =>
    `${numbered ? `${1000 + i}) ` : ""}${sentence(draw(i), length).replaceAll(".", "")}.`;
  return lines((24 * KiB) / length, line);
}

describe("novelty", () => {
  const OFF = Object.fromEntries(
    [
      "prose",
      "notation",
      "data",
      "templateProse",
      "templateNotation",
      "templateData",
      "recycled",
    ].map((name) => [`${name}Bytes`, Infinity]),
  );
  const { relief, recycledRelief } = THRESHOLDS.drift;
  const texts = (newPercents, numbered = false) =>
    fc.record({
      few: fc.integer({ min: 3, max: 5 }),
      length: fc.integer({ min: 100, max: 160 }),
      newPercent: fc.constantFrom(...newPercents),
      numbered: fc.constant(numbered),
    });

  /** The kernel samples, so it need only stop between where the twin meets a lower and a higher limit. */
  function expectBetween(rule, settingsAt, shapes, unitsOf, unitRelief) {
    let stopped = 0;
    const property = fc.property(seeds, shapes, chunkSizes, (seed, shape, sizes) => {
      const text = writing(seed, 700) + recycled(seed, shape);
      const units = unitsOf(text);
      const offset = stopOffset(text, only(rule, { ...settingsAt(6 * KiB), grownBytes: 1 }), sizes);
      expect(offset).toBeGreaterThanOrEqual(staleBy(units, 2 * KiB, unitRelief));
      expect(offset).toBeLessThanOrEqual(staleBy(units, 13 * KiB, unitRelief));
      if (offset < Infinity) stopped++;
    });
    const numRuns = RUNS / 10;
    fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
    expect(stopped).toBeGreaterThan(0);
    expect(stopped).toBeLessThan(numRuns);
  }

  test("of wording", () => {
    const settingsAt = (limit) => ({ ...OFF, proseBytes: limit, notationBytes: limit });
    expectBetween("drift", settingsAt, texts([0, 30]), (text) => shingles(text, 32), relief);
  });

  test("of a template", () => {
    const settingsAt = (limit) => ({
      ...OFF,
      templateProseBytes: limit,
      templateNotationBytes: limit,
    });
    const unitsOf = (text) => shingles(text.replace(/\d/g, "0"), 48);
    expectBetween("drift", settingsAt, texts([0, 30], true), unitsOf, relief);
  });

  test("of sentences among which some are new", () => {
    const settingsAt = (limit) => ({ ...OFF, recycledBytes: limit });
    expectBetween(
      "drift",
      settingsAt,
      texts([10, 70]),
      (text) => shingles(text, 32),
      recycledRelief,
    );
  });

  test("of phrases", () => {
    const shapes = texts([0, 50]).map((shape) => ({ ...shape, length: shape.length >> 3 }));
    const settingsAt = (limit) => ({ sentenceBytes: limit, lineBytes: limit });
    expectBetween("phrases", settingsAt, shapes, (text) => cutAt(text, "\n"), relief);
  });

  test("of lines, to the byte", () => {
    const settings = fc.record({
      warnPercent: fc.constantFrom(5, 15, 60),
      minLineBytes: fc.constantFrom(1, 20, 40),
      minRecurringLines: fc.constantFrom(1, 3),
    });
    const line = fc
      .tuple(
        fc.nat(30),
        fc.constantFrom(10, 50, 600),
        fc.constantFrom(" ", "  ", " \t"),
        fc.boolean(),
      )
      .map(([seed, length, space, shouts]) => {
        const text = ` ${sentence(seed, length)}\n`.replaceAll(" ", space);
        return shouts ? text.toUpperCase() : text;
      });
    const text = fc.array(line, { maxLength: 90, size: "max" }).map((parts) => parts.join(""));
    const property = fc.property(text, settings, chunkSizes, (body, chosen, sizes) => {
      const found = replay(Buffer.from(body), { rules: only("duplicate-lines", chosen) }, sizes);
      expect(found.map(({ evidence }) => evidence)).toMatchObject(duplicateLines(body, chosen));
    });
    fc.assert(property, { seed: 2, numRuns: RUNS / 2 });
  });
});

test("a series is suspected exactly when its lines only count", () => {
  const column = fc.record({
    first: fc.integer({ min: 5000, max: 99_999 }),
    stride: fc.constantFrom(0, 0, 1, -1, 25),
    noise: fc.constantFrom(0, 0, 0, 0, 4000),
  });
  const columns = fc.array(column, { minLength: 1, maxLength: 12 });
  const verdicts = new Set();
  const property = fc.property(seeds, columns, fc.boolean(), (seed, chosen, isReworded) => {
    const roll = dice(seed);
    const cell =
      (i) =>
      ({ first, stride, noise }, place) =>
        `${sentence(isReworded ? seed + i : place, 9)} ${first + stride * i + (noise && roll(noise))}`;
    const rows = times(60, (i) => chosen.map(cell(i)).join(" "));
    const guard = createStreamGuard({ rules: only("counter") });
    guard.push(`${rows.join("\n")}\n`);
    expect(guard.cutOff().action !== "continue").toBe(onlyCounts(rows));
    verdicts.add(onlyCounts(rows));
    guard.close();
  });
  fc.assert(property, { seed: 3, numRuns: RUNS });
  expect(verdicts.size).toBe(2);
});
