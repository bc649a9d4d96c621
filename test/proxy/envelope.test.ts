import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/json/read.js";
import { createEnvelopeParser } from "../../src/proxy/envelope.js";
import { chatChunk } from "../support/upstream-events.js";

test("events in one envelope are built from it, and each keeps its own text", () => {
  const sent = [..."abcdefgh"].map((content) => ({ ...chatChunk({ content }), usage: {} }));
  const parse = createEnvelopeParser();
  const parsed = sent.map((event) => parse(JSON.stringify(event)));
  expect(parsed).toEqual(sent);
  expect(parsed[7].usage).toBe(parsed[6].usage);
});

test("an envelope may also hold a counter, a timestamp and padding", () => {
  const sent = [..."abcdefgh"].map((delta, at) => ({
    sequence_number: 5 + at,
    created_at: `2026-01-01T00:00:0${at}Z`,
    delta,
    logprobs: [],
    obfuscation: "x".repeat(at),
  }));
  const parse = createEnvelopeParser();
  const parsed = sent.map((event) => parse(JSON.stringify(event)));
  expect(parsed).toEqual(sent);
  expect(parsed[7].logprobs).toBe(parsed[6].logprobs);
});

test("whatever varies between events, the result is that of JSON.parse", () => {
  const envelopes = fc.constantFrom(
    '{"a":[1,{"b":"@"}],"c":"x"}',
    '{"a":"@","b":"@"}',
    '{"a":"@","a":"x"}',
    '{"a":"say \\"@\\""}',
    '{"a":"@\\"x"}',
    '{"@":"x"}',
    '{"a":"x","b":@}',
    '{"n":@,"a":["@",@],"b":{"c":"@"}}',
    '{"n":-@,"a":"@"}',
    '{"n":@.@}',
    '{"@":"@"}',
    '{"__proto__":"@"}',
    '"@"',
    "@",
  );
  const units = fc.constantFrom("a", "b", "1", "é", "🚀", '"', "\\", "\\n", "\n", '","c":"');
  const fillings = fc.oneof(
    { arbitrary: fc.constantFrom("0", "1", "23"), weight: 4 },
    fc.constantFrom("a", "", "01", "-1", "1.5", "1e3", "9007199254740993", '"a"'),
    fc.string({ unit: units, maxLength: 3 }),
  );
  const property = fc.property(envelopes, fc.infiniteStream(fillings), (envelope, texts) => {
    const filled = () => envelope.replaceAll("@", () => texts.next().value);
    const events = [...Array.from({ length: 40 }, filled), envelope.replace('@"', "")];
    expect(JSON.stringify(events.map(createEnvelopeParser()))).toBe(
      JSON.stringify(events.map(parseJson)),
    );
  });
  fc.assert(property, { seed: 4, numRuns: 400 });
});
