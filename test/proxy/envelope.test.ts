import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/protocols/json.js";
import { createEnvelopeParser } from "../../src/proxy/envelope.js";
import { chatChunk } from "../support/upstream-events.js";

test("events in one envelope are built from it, and each keeps its own text", () => {
  const sent = [..."abcdefgh"].map((content) => ({ ...chatChunk({ content }), usage: {} }));
  const parse = createEnvelopeParser();
  const parsed = sent.map((event) => parse(JSON.stringify(event)));
  expect(parsed).toEqual(sent);
  expect(parsed[7].usage).toBe(parsed[6].usage);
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
    '{"__proto__":"@"}',
    '"@"',
    "@",
  );
  const units = fc.constantFrom("a", "b", "1", "é", "🚀", '"', "\\", "\\n", "\n", '","c":"');
  const fillings = fc.oneof(
    fc.constantFrom("a", "b", "1", ""),
    fc.string({ unit: units, maxLength: 3 }),
  );
  const property = fc.property(
    envelopes,
    fc.array(fillings, { minLength: 40 }),
    (envelope, texts) => {
      const events = [
        ...texts.map((text) => envelope.replaceAll("@", text)),
        envelope.replace('@"', ""),
      ];
      expect(JSON.stringify(events.map(createEnvelopeParser()))).toBe(
        JSON.stringify(events.map(parseJson)),
      );
    },
  );
  fc.assert(property, { seed: 4, numRuns: 400 });
});
