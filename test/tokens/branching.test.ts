import fc from "fast-check";
import { expect, test } from "vitest";
import { loadKernel } from "../../src/kernel/instance.js";
import { createTokenGuard } from "../../src/tokens/index.js";
import { COUNTED, fill, LOOSE } from "../stream/samples.js";
import { fibonacciWord, sentence, times, writing } from "../stream/text.js";

const failure = (code, message) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

const step = (guard, sequence, ids) =>
  guard
    .step(new Uint32Array(ids.length).fill(sequence), Uint32Array.from(ids))
    .map(({ finding }) => ({ ...finding, evidence: { ...finding.evidence, sequence: 0 } }));

const BYTES = 30_000;
const TEXTS = [
  writing(1, BYTES),
  writing(2, BYTES, "chinese"),
  sentence(3, 70).repeat(BYTES / 70),
  fibonacciWord(BYTES),
  ...[LOOSE, COUNTED].flatMap(Object.values).map((kind) => fill(kind, BYTES)),
];
const vocabulary = ["<think>", "</think>", ""];
/** Each text as ids: mostly of short tokens, with a long one now and then. */
const SOURCES = TEXTS.map((text) => {
  const bytes = Buffer.from(text);
  const ids = [];
  for (let at = 0; at < BYTES; ) {
    const size = ids.length % 50 === 49 ? 700 : 1 + (ids.length % 9);
    ids.push(vocabulary.push(bytes.subarray(at, at + size)) - 1);
    at += size;
  }
  return ids;
});
SOURCES.push([0, 2, 1, 0, 1]);

const which = fc.nat(9);
const move = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      which,
      source: fc.constantFrom(...SOURCES),
      count: fc.oneof(fc.nat(9), fc.nat(2000)),
    }),
  },
  { weight: 4, arbitrary: fc.record({ which, back: fc.oneof(fc.nat(5), fc.nat(600)) }) },
  fc.record({ which, act: fc.constantFrom("clone", "clone", "release", "suspectedFrom") }),
);

test("after any clones and rollbacks, a sequence is as one that had only the kept tokens", () => {
  const options = fc.record({
    preset: fc.constantFrom("balanced", "strict"),
    prompt: fc.constantFrom("", "Make 200."),
    maxRollbackTokens: fc.constantFrom(0, 8, 256, 600),
  });
  let stops = 0;
  let undone = 0;
  const moves = fc.array(move, { minLength: 20, maxLength: 60 });
  const property = fc.property(options, moves, (chosen, played) => {
    using guard = createTokenGuard({ vocabulary, ...chosen });
    const rows = [{ sequence: guard.open(), ids: [], found: [], floor: 0 }];
    for (const { which, source, count, back, act } of played) {
      const row = rows[which % rows.length];
      if (source) {
        const ids = times(count, (i) => source[(row.ids.length + i) % source.length]);
        row.found = [...row.found, ...step(guard, row.sequence, ids)];
        row.ids = [...row.ids, ...ids];
        row.floor = Math.max(row.floor, row.ids.length - chosen.maxRollbackTokens);
      } else if (!act) {
        const kept = Math.max(row.floor, row.ids.length - back);
        guard.rollback(row.sequence, row.ids.length - kept);
        row.ids = row.ids.slice(0, kept);
        undone += row.found.filter(({ evidence }) => evidence.token >= kept).length;
        row.found = row.found.filter(({ evidence }) => evidence.token < kept);
      } else if (act === "clone") rows.push({ ...row, sequence: guard.clone(row.sequence) });
      else if (act === "suspectedFrom") guard.suspectedFrom(row.sequence);
      else if (rows.length > 1) guard.release(rows.splice(rows.indexOf(row), 1)[0].sequence);
    }

    using plain = createTokenGuard({ vocabulary, ...chosen, maxRollbackTokens: 0 });
    for (const { sequence, ids, found } of rows) {
      const twin = plain.open();
      expect(found).toEqual(step(plain, twin, ids));
      expect(guard.suspectedFrom(sequence)).toBe(plain.suspectedFrom(twin));
      stops += found.filter(({ action }) => action === "stop").length;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
  expect(Math.min(stops, undone)).toBeGreaterThan(10);
});

test("a beam search gives back all that its dropped beams held", () => {
  const search = () => {
    using guard = createTokenGuard({ vocabulary, maxRollbackTokens: 8, prompt: writing(5, 9000) });
    let beam = guard.open();
    const sizes = SOURCES[0].map((id) => {
      const next = guard.clone(beam);
      step(guard, next, [id, 0, id]);
      guard.rollback(next, 2);
      guard.release(beam);
      beam = next;
      return loadKernel().memory.buffer.byteLength;
    });
    return sizes.at(-1);
  };
  const first = search();
  expect(times(20, search).at(-1)).toBe(first);
});

test("a rollback that cannot be made is refused, and changes nothing", () => {
  const options = { vocabulary: ["abcdefghijklm "], preset: "strict" };
  using guard = createTokenGuard({ ...options, maxRollbackTokens: 2 });
  const sequence = guard.open();
  expect(() => guard.rollback(sequence, 1)).toThrow(failure("BAD_CHUNK", "0 to 0, not 1"));
  step(guard, sequence, [0, 0, 0]);
  guard.rollback(sequence, 1);
  expect(() => guard.rollback(sequence, 2)).toThrow(failure("BAD_CHUNK", "0 to 1, not 2"));
  for (const tokens of [-1, 0.5, undefined]) {
    expect(() => guard.rollback(sequence, tokens)).toThrow(failure("BAD_CHUNK", `not ${tokens}`));
  }
  expect(() => guard.clone(9)).toThrow(failure("BAD_CHUNK", "sequence 9 is not open"));
  expect(step(guard, sequence, [0, 0])).toMatchObject([{ action: "stop", evidence: { token: 3 } }]);

  using plain = createTokenGuard(options);
  expect(() => plain.rollback(plain.open(), 1)).toThrow(failure("BAD_OPTION", "maxRollbackTokens"));
  for (const maxRollbackTokens of [-1, 4097, "8"]) {
    expect(() => createTokenGuard({ ...options, maxRollbackTokens })).toThrow(
      failure("BAD_OPTION", "maxRollbackTokens must be"),
    );
  }
});

test("cutOff names a loop in the lane that a sequence is in, and only there", () => {
  const line = `${sentence(1, 39)}.`;
  using guard = createTokenGuard({ vocabulary: ["<think>", "</think>", line, "Hm: "] });
  const sequence = guard.open();
  expect(step(guard, sequence, [0, 3, ...times(9, () => 2)])).toEqual([]);
  expect(guard.suspectedFrom(sequence)).toBe(4);
  expect(guard.cutOff(sequence)).toMatchObject({
    action: "warn",
    evidence: { channel: "reasoning", start: 4, sequence, token: 10 },
  });
  step(guard, sequence, [1, 2]);
  expect(guard.suspectedFrom(sequence)).toBeUndefined();
  expect(guard.cutOff(sequence)).toEqual({ action: "continue" });
});
