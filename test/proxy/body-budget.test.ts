import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BodyBudget } from "../../src/proxy/body-budget.js";

const MiB = 1024 * 1024;

test("any bodies all get through, and never hold more than the limit and one of them", async () => {
  const bodies = fc.array(fc.array(fc.integer({ min: 1, max: MiB }), { maxLength: 8 }));
  const property = fc.asyncProperty(bodies, fc.nat(8 * MiB), async (chunkLists, maxBytes) => {
    const budget = new BodyBudget(maxBytes);
    const shares = chunkLists.map(() => ({ declared: 0, bytes: 0 }));
    const read = async (share, at) => {
      for (const bytes of chunkLists[at]) {
        await budget.queue(share, bytes, new AbortController().signal);
        const held = shares.map((each) => each.bytes);
        expect(held.reduce((a, b) => a + b) - Math.max(...held)).toBeLessThanOrEqual(maxBytes);
        await setImmediate();
      }
      budget.release(share);
    };
    await Promise.all(shares.map(read));
    expect(budget.queued).toBe(0);
  });
  await fc.assert(property, { seed: 1 });
});
