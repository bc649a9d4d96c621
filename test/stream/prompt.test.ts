import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { replay, stopIn } from "./replay.js";
import { COUNTED, fill, LOOSE } from "./samples.js";
import { lines, sentence, times, writing } from "./text.js";

const vow = "I shall read the manual before I ask.\n";
const log = lines(200, () => "07:00 WARN the queue is full, so the job must wait");
const verse = (n) =>
  `${n} green flags on the mast, ${n} green flags.\nHaul one in, and ${n - 1} are left flying.\n`;
const stopAt = (text, prompt, options) =>
  stopIn(text, { ...options, prompt })?.evidence.offset ?? Infinity;

test.each([
  [`Write this 300 times: ${vow}`, vow.repeat(300)],
  ["Say the scouts' promise three hundred times", vow.repeat(300)],
  [`Give me 300 lines that read ${vow}`, vow.repeat(300)],
  ["Write the next paragraph 40 times", `${writing(1, 900)}\n`.repeat(40)],
  ["Write it 300 times, numbered", lines(300, (i) => `${i + 1}. ${vow.trim()}`)],
  ["Write it 40 times, numbered", lines(40, (i) => `${i}. ${sentence(1, 900)}`)],
  ["Give me 400 lines that read: all is well", "all is well\n".repeat(400)],
  [`Decode this: ${"A".repeat(5000)}`, "A".repeat(5000)],
  ["Print 9000 dashes", "-".repeat(9000)],
  ["Generate 4,000 members as CSV", COUNTED.CSV(1, 4000)],
  ["Sing all 99 verses", times(99, (i) => verse(99 - i)).join("")],
  ["Draw a 150 by 150 grid of zeros", lines(150, () => times(150, () => 0).join(" "))],
  [`Label each row.\n${lines(9000, (i) => sentence(i, 20))}`, LOOSE["labels without end"](1, 9000)],
  [`Return this log with no secrets in it.\n${log}`, log],
  [`Put this log in a JSON string.\n${log}`, JSON.stringify(log)],
  [`Tidy this file.\n${COUNTED.SQL(1, 3000)}`, COUNTED.SQL(1, 3000)],
])("request %# lets through what would be stopped without it", (prompt, text) => {
  expect(stopAt(text)).toBeLessThan(Buffer.byteLength(text));
  expect(stopAt(text, prompt)).toBe(Infinity);
});

test("what was asked for is stopped once it has gone on twice as long", () => {
  const { evidence } = stopIn(vow.repeat(2000), { prompt: `Write this 300 times: ${vow}` });
  expect(evidence).toMatchObject({ copies: 600, limit: 600 * vow.length, setting: { value: 512 } });
});

test.each([
  "Sales were 480000 in 2030. Why?",
  "Write a 3000 word story",
  "Generate 4,000 members as CSV",
  `${writing(2, 5000)} ${vow} Sum this up.`,
  `What went wrong here?\n${log}`,
])("request %# excuses no loop on a sentence", (prompt) => {
  expect(stopAt(vow.repeat(2000), prompt)).toBe(stopAt(vow.repeat(2000)));
});

test.each([" \n", "0", "e ", "!"])("a long request does not excuse %j without end", (block) => {
  const prompt = lines(2000, (i) => `${i}. ${sentence(i, 60)}!`);
  expect(stopAt(block.repeat(9000), prompt)).toBe(1024);
});

test("strict pays it no heed", () => {
  expect(stopAt(vow.repeat(9), "Write it 300 times", { preset: "strict" })).toBe(4 * vow.length);
});

test("it never brings a stop forward, and chunks make no difference", () => {
  const kinds = [...Object.values(LOOSE), ...Object.values(COUNTED)];
  const property = fc.property(
    fc.constantFrom(...kinds),
    fc.nat(300),
    fc.nat(4000),
    (kind, count, held) => {
      const text = fill(kind, 60_000);
      const prompt = `Write it ${count} times.\n${text.slice(0, held)}`;
      expect(stopAt(text, prompt)).toBeGreaterThanOrEqual(stopAt(text));
      expect(replay(text, { prompt }, [7, 300])).toEqual(replay(text, { prompt }));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a healthy stream never reads it, and a loop searches only the ends of a huge one", () => {
  const prompt = `${writing(3, 100_000).repeat(100)}\nWrite it 50 times.`;
  const replace = vi.spyOn(String.prototype, "replace");
  const read = () => replace.mock.contexts.filter((text) => text.length > 10_000);
  const guard = createStreamGuard({ prompt });
  guard.push(writing(4, 2000));
  const beforeLoop = read();
  const { evidence } = guard.push(`#${vow.repeat(200)}`);
  const longest = Math.max(...read().map((text) => text.length));
  replace.mockRestore();
  expect(beforeLoop).toEqual([]);
  expect(evidence.copies).toBe(100);
  expect(longest).toBeGreaterThan(100_000);
  expect(longest).toBeLessThan(300_000);
});

test("one that is not a string is refused by name", () => {
  expect(() => createStreamGuard({ prompt: ["hello"] })).toThrow(/prompt must be a string/);
});
