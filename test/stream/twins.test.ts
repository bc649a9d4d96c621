// Every rule against its naive twin, on mixed text, at any settings and chunking.

import fc from "fast-check";
import { expect, test } from "vitest";
import { limitFor, STREAM_PRESETS } from "../../src/core/stream-presets.js";
import { chunkSizes, expectTwin, RUNS } from "./replay.js";
import { BLANK_ROWS, COUNTED, fill, LOOSE, TABLES } from "./samples.js";
import { grid, lines, sentence, writing } from "./text.js";

const copies = (make) => (seed, count) => make(seed).repeat(count);

const KINDS = [
  ...[TABLES, COUNTED, LOOSE].flatMap(Object.values),
  ...Object.values(BLANK_ROWS).map((row) => copies(() => row)),
  ...["latin", "russian", "chinese"].flatMap((script) => [
    (seed, count) => writing(seed, 40 * count, script),
    copies((seed) => writing(seed, 3 + seed, script)),
  ]),
  copies((seed) => grid(seed, 1, 8 + seed, 5)),
  copies((seed) => grid(seed, 1, 20, 5)),
  copies((seed) => sentence(seed, 280)),
  copies((seed) => `${seed}y^3 + 17y < 9 `),
  copies((seed) => `${seed}y^3 + 17y = 9 `),
  copies((seed) => "ab ".repeat(seed % 3) || "!"),
  (seed, count) =>
    lines(count, (i) => ` ${sentence((i * seed) % 17, 50)} `.replace("e", "eE"[i % 2])),
];

const piece = fc
  .tuple(fc.constantFrom(...KINDS), fc.integer({ min: 300, max: 9000 }), fc.nat(70))
  .map(([kind, bytes, seed]) => fill(kind, bytes, seed));

/** Low enough to be met within a few kilobytes. */
function choices(name, usual) {
  if (name === "maxPeriodBytes") return [300];
  if (name === "growthPercent") return [25, 100];
  if (name === "minLineBytes") return [1, 20, usual];
  if (name === "dataSpanBytes") return [600, 9000];
  if (name === "textSpanBytes") return [100, 600];
  if (name.endsWith("Bytes")) return [600, 1100, 1500, 2500];
  return [usual, Math.max(2, usual >> 2)];
}

test.each(Object.entries(STREAM_PRESETS.balanced.limits))("%s", async (rule, preset) => {
  const twin = await import(`./twins/${rule}.js`);
  const settings = fc.record(
    Object.fromEntries(
      Object.entries(preset).map(([name, limit]) => [
        name,
        fc.constantFrom(...choices(name, limitFor("text", limit))),
      ]),
    ),
  );
  const met = new Set();
  // Each kind has its turn, after and before any others.
  const around = fc.array(piece, { maxLength: 2 }).map((pieces) => pieces.join(""));
  for (const [seed, kind] of KINDS.entries()) {
    const property = fc.property(
      around,
      around,
      settings,
      chunkSizes,
      (before, after, chosen, sizes) => {
        const bytes = Buffer.from(before + fill(kind, 7000, seed) + after);
        for (const { setting } of expectTwin(rule, twin, bytes, chosen, sizes)) met.add(setting);
      },
    );
    fc.assert(property, { seed, numRuns: Math.ceil(RUNS / 100), endOnFailure: true });
  }
  const neverNamed = /^(grow|maxPeriod|min)/;
  expect([...met].sort()).toEqual(
    Object.keys(preset)
      .filter((name) => !neverNamed.test(name))
      .sort(),
  );
});
