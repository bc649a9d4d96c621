import fc from "fast-check";
import { expect, test } from "vitest";
import { editJson } from "../../src/json/edit.js";

const edit = (json: string, ...edits) => editJson(json, JSON.parse(json), edits);

test("editing JSON text agrees with editing its value", () => {
  const keys = fc.oneof(fc.constantFrom("stream", '"', "\\", "}", "toString"), fc.string());
  const objects = fc.dictionary(keys, fc.jsonValue(), { noNullPrototype: true });
  const property = fc.property(objects, fc.nat(2), (object, indent) => {
    const json = JSON.stringify({ ...object, list: [object, [object], object] }, null, indent);
    const { list, ...rest } = JSON.parse(json);
    const edited = edit(
      json,
      { path: ["stream"], set: true },
      { path: ["list", 2], follow: ["]", 1] },
      { path: ["list", 1], remove: true },
      { path: ["list", 0, "stream"], set: "a" },
      { path: ["list", 0, "added"], set: "b" },
    );
    expect(JSON.parse(edited)).toEqual({
      ...rest,
      stream: true,
      list: [{ ...list[0], stream: "a", added: "b" }, list[2], "]", 1],
    });
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test.each([
  [" { } ", ' { "a":1} '],
  ['{"b": 1.0, "2": 18446744073709551615}', '{"b": 1.0, "2": 18446744073709551615,"a":1}'],
  ['{"a":0,"\\u0061":[0]}', '{"a":0,"\\u0061":1}'],
])("%s keeps the text that is not edited", (json, edited) => {
  expect(edit(json, { path: ["a"], set: 1 })).toBe(edited);
});
