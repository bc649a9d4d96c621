import fc from "fast-check";
import { expect, test } from "vitest";
import { Shortlist } from "../../src/report/waste.js";

test("a shortlist keeps the most wasteful that fit, in whatever order they come", () => {
  const item = fc.record({ bytes: fc.nat(30), weight: fc.integer({ min: 1, max: 9 }) });
  const property = fc.property(
    fc.array(item, { size: "large" }),
    fc.nat(100),
    (items, capacity) => {
      const shortlist = new Shortlist(capacity);
      for (const each of items) {
        shortlist.add(
          each,
          { steps: 0, bytes: each.bytes, stopped: 0, endInLoop: 0, findings: 0 },
          each.weight,
        );
      }
      let total = 0;
      const fitting = items
        .toSorted((a, b) => b.bytes - a.bytes)
        .filter(({ weight }) => {
          total += weight;
          return total <= capacity;
        });
      expect(shortlist.items()).toEqual(fitting);
    },
  );
  fc.assert(property, { seed: 1 });
});
