import fc from "fast-check";
import { expect, test } from "vitest";
import { limitFor, STREAM_PRESETS } from "../../src/core/stream-presets.js";
import { only, replay, stopIn } from "./replay.js";
import { COUNTED, fill, LOOSE, TABLES } from "./samples.js";
import { block, grid, sentence, writing } from "./text.js";

/** Percentages are weights and `maxPeriodBytes` is a window. Every other setting is a limit. */
const isLimit = (name) => !/Percent$|^maxPeriodBytes$/.test(name);

const LIMITS = Object.entries(STREAM_PRESETS).flatMap(([preset, { limits }]) =>
  Object.entries(limits).flatMap(([rule, settings]) =>
    Object.entries(settings)
      .filter(([name]) => isLimit(name))
      .map(([name, limit]) => [preset, rule, name, limitFor("text", limit)]),
  ),
);

const BYTES = 60_000;
const cycles = ["=", "ab ", block(40), sentence(1, 90), "x = 2 * (3 + 4)\n", "0 0 1 0 0 0 1\n"];
const LOOPS = [
  ...cycles.map((cycle) => cycle.repeat(BYTES / cycle.length)),
  ...[LOOSE, COUNTED, TABLES].flatMap(Object.values).map((kind) => fill(kind, BYTES)),
  grid(1, 8, 40, 4).repeat(80),
].map((loop) => Buffer.from(loop));

const stopAt = (text, options) => stopIn(text, options)?.evidence.offset ?? Infinity;

test("a divider passes with no limit on short blocks", () => {
  const rules = { period: { shortSpanBytes: Infinity } };
  expect(replay(`${"=".repeat(80)}\n${writing(1, 2000)}`, { rules })).toEqual([]);
});

test.each(LIMITS)("%s: raising %s.%s never makes a stop sooner", (preset, rule, name, usual) => {
  const base = Math.min(usual, 4096);
  const property = fc.property(
    fc.constantFrom(...LOOPS),
    fc.constantFrom(0, 0, 700, 9000),
    fc.integer({ min: 2, max: 2 * base }),
    fc.integer({ min: 1, max: 4 * base }),
    (loop, lead, low, rise) => {
      const text = Buffer.concat([Buffer.from(lead ? writing(2, lead) : ""), loop]);
      const stops = [low, low + rise, 2 ** 31, 2 ** 53, 1e300, Infinity].map((value) =>
        stopAt(text, { preset, rules: only(rule, { [name]: value }) }),
      );
      expect(stops).toEqual(stops.toSorted((first, second) => first - second || 0));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10, examples: [[LOOPS[0], 0, 99, 1]] });
});
