/** Made-up generations and agent runs, the same on every run of the tests. */
import fc from "fast-check";

const SYLLABLES = "ba ke di mo lu sa ter vin po ra gel shu nor fi wex chy".split(" ");
const word = fc.array(fc.constantFrom(...SYLLABLES), { minLength: 2, maxLength: 4 });

/** Exactly `bytes` of sentences that do not repeat themselves. */
export function prose(seed, bytes) {
  const words = fc.sample(word, { seed, numRuns: Math.ceil(bytes / 5), unbiased: true });
  return words
    .map((syllables, i) => syllables.join("") + (i % 12 === 11 ? "." : ""))
    .join(" ")
    .slice(0, bytes);
}

export const BLOCK = "Wait, perhaps I should just quickly verify this again. ";

export const looping = (copies = 400, block = BLOCK) => `${prose(1, 500)}\n${block.repeat(copies)}`;

/** So many copies are a loop where the text breaks off, and too few to stop. */
export const SHORT_COPIES = 9;

export { times } from "../stream/text.js";

export const failingStep = {
  tool: "bash",
  args: { command: "make" },
  result: "no rule",
  exitCode: 2,
};

export const readingStep = (index) => ({
  tool: "read_file",
  args: { path: `src/${index}.c` },
  result: prose(index, 200),
});

/** A Claude Code session of these steps. */
export function claudeSession(steps, more = {}) {
  const record = (role, id, block) => ({
    type: role,
    sessionId: "s1",
    ...more,
    message: { id, role, content: [block] },
  });
  return steps.flatMap(({ tool, args, result }, id) => [
    record("assistant", id, { type: "tool_use", id, name: tool, input: args }),
    record("user", undefined, { type: "tool_result", tool_use_id: id, content: result }),
  ]);
}
