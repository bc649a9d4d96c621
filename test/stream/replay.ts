import fc from "fast-check";
import { STREAM_PRESETS } from "../../src/core/stream-presets.js";
import { createStreamGuard } from "../../src/index.js";

const ALL_OFF = Object.fromEntries(
  Object.keys(STREAM_PRESETS.balanced.limits).map((rule) => [rule, false]),
);

/** Rules for `options`, with every other stream rule off. */
export const only = (rule, settings = {}) => ({ ...ALL_OFF, [rule]: settings });

/**
 * Pushes `input` in chunks of the given sizes, taken in turn, and returns every finding.
 * For bytes it also checks that each came with the push that held its offset.
 */
export function replay(input, options = {}, sizes = [input.length]) {
  const findings = [];
  const guard = createStreamGuard({ ...options, onFinding: (finding) => findings.push(finding) });
  for (let at = 0, turn = 0; at < input.length; turn++) {
    const end = at + sizes[turn % sizes.length];
    const before = findings.length;
    guard.push(typeof input === "string" ? input.slice(at, end) : input.subarray(at, end));
    for (const { evidence } of typeof input === "string" ? [] : findings.slice(before)) {
      if (evidence.offset <= at || evidence.offset > end) {
        throw new Error(`offset ${evidence.offset} came with bytes ${at} to ${end}`);
      }
    }
    at = end;
  }
  guard.close();
  return findings;
}

export const stopIn = (input, options) =>
  replay(input, options).find(({ action }) => action === "stop");

/** How many inputs a property is tried on. */
export const RUNS = Number(process.env.ORACLE_RUNS ?? 200);

export const chunkSizes = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 5000 })),
  { minLength: 1 },
);
