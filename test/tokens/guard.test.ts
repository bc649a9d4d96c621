import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { createTokenGuard } from "../../src/tokens/index.js";
import { replay } from "../stream/replay.js";
import { COUNTED, fill, LOOSE, TABLES } from "../stream/samples.js";
import { times, writing } from "../stream/text.js";

const failure = (code, message) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

/** Steps one sequence through `ids`, and returns its findings. */
const feed = (guard, sequence, ids) =>
  ids
    .flatMap((id) => guard.step(Uint32Array.of(sequence), Uint32Array.of(id)))
    .map((r) => r.finding);

test("each sequence gets the stream guard's findings on its bytes, however they are cut and batched", () => {
  const kinds = [
    ...[LOOSE, COUNTED, TABLES].flatMap(Object.values),
    (seed, count) => writing(seed, 5 + seed, "russian").repeat(count),
    (seed, count) => writing(seed, 40 * count, "chinese"),
  ];
  const text = fc
    .array(fc.tuple(fc.constantFrom(...kinds), fc.nat(9000), fc.nat(99)), {
      minLength: 1,
      maxLength: 3,
    })
    .map((parts) => Buffer.from(parts.map((part) => fill(...part)).join("")));
  const lengths = fc.array(fc.oneof(fc.nat(6), fc.nat(20), fc.nat(3000)), { maxLength: 9 });
  const turns = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 5 });
  const options = fc.record({
    preset: fc.constantFrom("balanced", "strict"),
    channel: fc.constantFrom("text", "reasoning", "tool-input"),
    prompt: fc.constantFrom("", "Write it 30 times"),
  });
  const texts = fc.array(text, { minLength: 1, maxLength: 6 });

  let stops = 0;
  const property = fc.property(texts, lengths, turns, options, (inputs, cuts, rowsEach, chosen) => {
    const vocabulary = [];
    const sizes = [...cuts, 3];
    const streams = inputs.map((bytes) => {
      const [ids, ends] = [[], []];
      for (let at = 0; at < bytes.length; ends.push(at)) {
        const size = sizes[ids.length % sizes.length];
        ids.push(vocabulary.push(bytes.subarray(at, at + size)) - 1);
        at += size;
      }
      return { bytes, ids, ends, found: [] };
    });
    const { preset, ...own } = chosen;
    const guard = createTokenGuard({ vocabulary, preset });
    const bySequence = new Map(streams.map((stream) => [guard.open(own), stream]));
    for (let step = 0; streams.some(({ ids }) => ids.length); step++) {
      // Several rows for one sequence, as in speculative decoding.
      const rows = [...bySequence].flatMap(([sequence, { ids }]) =>
        ids.splice(0, rowsEach[step % rowsEach.length]).map((id) => [sequence, id]),
      );
      const [sequences, ids] = [0, 1].map((column) => Uint32Array.from(rows, (row) => row[column]));
      for (const { sequence, finding } of guard.step(sequences, ids)) {
        bySequence.get(sequence).found.push(finding);
      }
    }
    guard.close();

    for (const [sequence, { bytes, ends, found }] of bySequence) {
      const expected = replay(bytes, chosen).map((finding) => {
        const token = ends.findIndex((end) => end >= finding.evidence.offset);
        return { ...finding, evidence: { ...finding.evidence, sequence, token } };
      });
      expect(found).toEqual(expected);
      stops += found.filter(({ action }) => action === "stop").length;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  expect(stops).toBeGreaterThan(30);
});

test("it takes 260,000 entries, with gaps, and reports a stop once", () => {
  const vocabulary = times(260_000, (id) => (id % 1000 ? ` w${id.toString(36)}` : undefined));
  using guard = createTokenGuard({ vocabulary });
  const found = feed(guard, guard.open(), times(3000, (i) => 259_990 + (i % 10)).concat(1000));
  expect(found.map(({ action }) => action)).toEqual(["warn", "stop"]);
  expect(found[1].evidence).toMatchObject({
    period: 60,
    sample: expect.stringContaining(" w5klz"),
  });
});

describe("markers", () => {
  const vocabulary = ["<think>", "</think>", "Let me see again. ", "Fine. ", "<|x|>"];
  const [THINK, ANSWER, LOOP, FINE, OTHER] = vocabulary.keys();
  const loop = times(40, () => LOOP);
  const rules = { period: { textSpanBytes: 512, shortSpanBytes: 1024, markupSpanBytes: 1 } };
  const stopsOf = (ids, options, own) => {
    using guard = createTokenGuard({ vocabulary, rules, ...options });
    return feed(guard, guard.open(own), ids)
      .filter(({ action }) => action === "stop")
      .map(({ evidence: { channel, start, token } }) => ({ channel, start, token }));
  };

  test("reasoning and answer are streams of their own, without their markers", () => {
    expect(stopsOf([THINK, ...loop, ANSWER, ...loop])).toEqual([
      { channel: "reasoning", start: 0, token: 29 },
      { channel: "text", start: 0, token: 70 },
    ]);
  });

  test("an answer may repeat what the reasoning held", () => {
    expect(stopsOf([THINK, ...loop.slice(20), ANSWER, ...loop.slice(20)])).toEqual([]);
  });

  test("reasoning that the template opened ends at its marker", () => {
    expect(stopsOf([FINE, ANSWER, ...loop], {}, { channel: "reasoning" })).toEqual([
      { channel: "text", start: 0, token: 30 },
    ]);
  });

  test("a loop cannot hide between markers, or be made of them", () => {
    expect(stopsOf(times(90, () => [THINK, LOOP, ANSWER]).flat())).not.toEqual([]);
    expect(stopsOf(times(400, (i) => i % 2))).not.toEqual([]);
    expect(stopsOf(times(400, () => ANSWER))).not.toEqual([]);
  });

  test("they may be named, or switched off", () => {
    expect(stopsOf([OTHER, ...loop], { markers: { start: [OTHER] } })[0].channel).toBe("reasoning");
    expect(stopsOf([THINK, ...loop], { markers: {} })[0]).toMatchObject({
      channel: "text",
      start: 7,
    });
  });
});

describe("the caller's mistakes", () => {
  const vocabulary = ["!".repeat(2400), "a"];
  const rows = (...values) => Uint32Array.from(values);

  test.each([1, 9])(
    "a bad row among %i good ones is refused by name, and no row is taken",
    (good) => {
      using guard = createTokenGuard({ vocabulary });
      const [open, released] = [guard.open(), guard.open()];
      const others = times(good - 1, () => guard.open());
      const step = (last, id) =>
        guard.step(rows(open, ...others, last), rows(0, ...others.map(() => 1), id));
      step(released, 1);
      expect(() => step(released, 2)).toThrow(
        failure("BAD_CHUNK", `row ${good} has the id 2, .* ends at 1`),
      );
      guard.release(released);
      guard.open();
      for (const sequence of [released, 77, 2 ** 32 - 1]) {
        expect(() => step(sequence, 1)).toThrow(
          failure("BAD_CHUNK", `sequence ${sequence}, which is not`),
        );
      }
      expect(() => guard.release(released)).toThrow(failure("BAD_CHUNK", `sequence ${released}`));
      expect(feed(guard, open, [0]).at(-1).evidence).toMatchObject({ offset: 4096, token: 1 });
    },
  );

  test("a step takes two Uint32Arrays of one length, from any realm", () => {
    using guard = createTokenGuard({ vocabulary });
    const sequence = guard.open();
    expect(() => guard.step([sequence], rows(1))).toThrow(failure("BAD_CHUNK", "Array"));
    expect(() => guard.step(rows(sequence), rows(1, 1))).toThrow(failure("BAD_CHUNK", "2 for 1"));
    expect(guard.step(rows(sequence), runInNewContext("Uint32Array.of(1)"))).toEqual([]);
    expect(guard.step(rows(), rows())).toEqual([]);
  });

  test.each([
    [undefined, /vocabulary/],
    [{}, /vocabulary/],
    [{ vocabulary: [] }, /vocabulary/],
    [{ vocabulary: "abc" }, /vocabulary/],
    [{ vocabulary: { length: 1e9 } }, /vocabulary/],
    [{ vocabulary: ["a", 5] }, /vocabulary\[1\]/],
    [{ vocabulary, markers: { end: 2 } }, /markers\.end must be a token id below 2/],
    [{ vocabulary, marker: {} }, /"marker"/],
  ])("the options %j are refused by name", (options, message) => {
    expect(() => createTokenGuard(options)).toThrow(failure("BAD_OPTION", message));
  });

  test("after close nothing works but close", () => {
    const guard = createTokenGuard({ vocabulary });
    const sequence = guard.open();
    expect(() => guard.open({ channel: "audio" })).toThrow(failure("BAD_OPTION", /channel/));
    guard.close();
    guard.close();
    expect(() => feed(guard, sequence, [1])).toThrow(failure("CLOSED", /step\(\)/));
    expect(() => guard.open()).toThrow(failure("CLOSED", /open\(\)/));
  });

  test("if onFinding throws, every row is still taken and the next step returns the stops", () => {
    const onFinding = vi.fn().mockImplementationOnce(() => {
      throw new Error("mine");
    });
    using guard = createTokenGuard({ vocabulary, onFinding });
    const [first, second] = [guard.open(), guard.open()];
    expect(() => guard.step(rows(first, first, second, second), rows(0, 0, 0, 0))).toThrow("mine");
    const stops = guard.step(rows(), rows()).filter(({ finding }) => finding.action === "stop");
    expect(stops.map(({ sequence }) => sequence)).toEqual([first, second]);
  });
});

test("in observe mode only onFinding hears, and is told the sequence", () => {
  const onFinding = vi.fn();
  using guard = createTokenGuard({ vocabulary: ["!".repeat(5000)], mode: "observe", onFinding });
  const sequence = [guard.open(), guard.open()][1];
  expect(feed(guard, sequence, [0])).toEqual([]);
  expect(onFinding.mock.lastCall[0]).toMatchObject({ enforced: false, evidence: { sequence } });
});

test("options that are changed afterwards do not reach a new sequence", () => {
  const period = { shortSpanBytes: 500 };
  using guard = createTokenGuard({ vocabulary: ["!".repeat(5000)], rules: { period } });
  period.shortSpanBytes = 900;
  expect(feed(guard, guard.open(), [0]).at(-1).evidence.offset).toBe(500);
});

test("a stopped loop stays suspected, but a budget's stop is no loop", () => {
  using guard = createTokenGuard({
    vocabulary: ["#", "!".repeat(5000)],
    rules: { "pass-budget": { maxBytes: { reasoning: 100 } } },
  });
  const sequences = [guard.open(), guard.open({ channel: "reasoning" })];
  for (const sequence of sequences) feed(guard, sequence, [0, 1]);
  expect(sequences.map((sequence) => guard.suspectedFrom(sequence))).toEqual([1, undefined]);
  expect(guard.cutOff(sequences[0])).toEqual({ action: "continue" });
});

test("thousands of sequences fit one step", () => {
  using guard = createTokenGuard({ vocabulary: ["a", "!".repeat(5000)] });
  const sequences = Uint32Array.from({ length: 3000 }, () => guard.open());
  const ids = sequences.map((_, row) => Number(row % 1000 === 7));
  const stops = guard.step(sequences, ids).filter(({ finding }) => finding.action === "stop");
  expect(stops.map(({ sequence }) => sequence)).toEqual(
    [7, 1007, 2007].map((row) => sequences[row]),
  );
});
