import fc from "fast-check";
import { expect, test } from "vitest";
import { AGENT_PRESETS } from "../../src/core/agent-presets.js";
import {
  digest,
  edit,
  failure,
  find,
  inRound,
  isHalt,
  read,
  reply,
  sentence,
  shell,
  step,
  times,
  verdictsOf,
} from "./steps.js";

const pass = (text) => (agent) => {
  const stream = agent.stream();
  stream.push(text);
  stream.close();
};

const MOVES = [
  () => find,
  () => read(1),
  (at) => read(31 * at),
  () => shell("make", "ld: cannot open libz", 2),
  () => shell("sleep 5", ""),
  () => step("get_job", {}, "queued"),
  () => reply("Hm."),
  (at) => failure("ask", { at }, "401 Unauthorized"),
  (at) => step("think", { thought: sentence(at) }, "ok"),
  (at) => step("notify", {}, `Sent as ${digest(at)}`),
  (at) => edit(at, `v${at % 2}`, `v${1 - (at % 2)}`),
  (at) => [edit(at), read(1)],
  (at) =>
    inRound(
      at,
      times(5, () => find),
    ),
  (at) => [pass("again and ".repeat(300)), read(31 * at)],
];

/** Every setting that a count is compared with, as against a window or a weight. */
const LIMITS = Object.entries(AGENT_PRESETS.balanced.limits).flatMap(([rule, settings]) =>
  Object.keys(settings)
    .filter((name) => /^(warn|block|replan|ask|stop|max|usual)[A-Z]/.test(name))
    .map((name) => [rule, name]),
);

const runs = fc
  .array(fc.constantFrom(...MOVES), { minLength: 1, maxLength: 4 })
  .map((pattern) => times(30, (at) => pattern[at % pattern.length](at)));

test.for(LIMITS)("raising %s.%s never makes a halt come sooner", async ([rule, name]) => {
  // A call that is no longer blocked shows its result, which another rule may halt on. That is
  // never sooner than the block was.
  const ends = (verdict) =>
    isHalt(verdict) || (name === "blockCalls" && verdict.action === "block");
  const endOf = async (steps, preset, value) => {
    const verdicts = await verdictsOf(steps, { preset, rules: { [rule]: { [name]: value } } });
    const at = verdicts.findIndex(ends);
    return at < 0 ? verdicts.length : at;
  };
  const presets = fc.constantFrom("balanced", "strict");
  const [limits, raises] = [fc.integer({ min: 1, max: 16 }), fc.constantFrom(1, 4, 40, Infinity)];
  await fc.assert(
    fc.asyncProperty(runs, presets, limits, raises, async (steps, preset, limit, raise) => {
      const lower = await endOf(steps, preset, limit);
      expect(await endOf(steps, preset, limit + raise)).toBeGreaterThanOrEqual(lower);
    }),
    { seed: LIMITS.findIndex((each) => each[0] === rule && each[1] === name), numRuns: 25 },
  );
});
