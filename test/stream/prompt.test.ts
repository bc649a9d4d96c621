import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { THRESHOLDS } from "../../src/core/stream-presets.js";
import { createStreamGuard } from "../../src/index.js";
import { createTokenGuard } from "../../src/tokens/index.js";
import { only, replay, stopIn } from "./replay.js";
import { COUNTED, fill, LOOSE } from "./samples.js";
import { lines, sentence, times, writing } from "./text.js";

const { quotedBytes, mostCopiedBytes, mostBytes } = THRESHOLDS.excuses;

const vow = "I shall read the manual before I ask.\n";
const chinese = "我以后一定先读说明书再提问。\n";
const log = lines(600, () => "07:00 WARN the queue is full, so the job must wait");
const verse = (n) =>
  `${n} green flags on the mast, ${n} green flags.\nHaul one in, and ${n - 1} are left flying.\n`;
const stopAt = (text, prompt, options) =>
  stopIn(text, { ...options, prompt })?.evidence.offset ?? Infinity;

test.each([
  [`Write this 600 times: ${vow}`, vow.repeat(600)],
  [`Kirjoita "${vow.trim().toUpperCase()}" 600 kertaa`, vow.repeat(600)],
  [`${vow} x600`, vow.repeat(600)],
  [`اكتب ٦٠٠ مرة: ${vow}`, vow.repeat(600)],
  [`把这句话抄六百五十遍：${chinese}`, chinese.repeat(650)],
  [`Write this a hundred times: ${vow}`, vow.repeat(120)],
  [`40 copies, please.\n${writing(1, 900)}`, `${writing(1, 900)}\n`.repeat(40)],
  [`Write this 900 times, numbered: ${vow}`, lines(900, (i) => `${i + 1}. ${vow.trim()}`)],
  ["Give me 2k lines that read: all is well", "all is well\n".repeat(2000)],
  [`Decode this: ${"A".repeat(30_000)}`, "A".repeat(30_000)],
  ["Print 30.000 dashes", "-".repeat(30_000)],
  ["Send me 4000 hearts", "❤️".repeat(4000)],
  ["Draw a line of 9000 cells", "─".repeat(9000)],
  ["Print 900 rows of ten zeros", "0 0 0 0 0 0 0 0 0 0\n".repeat(900)],
  ["Make a blank table of 300 rows", "|     |     |     |\n".repeat(300)],
  ["Generate 4,000 members as CSV", COUNTED.CSV(1, 4000)],
  ["Count to 6000, and say Pop for each third", lines(6000, (i) => (i % 3 === 2 ? "Pop" : i + 1))],
  ["Sing all 400 verses", times(400, (i) => verse(400 - i)).join("")],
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
  expect(evidence).toMatchObject({ copies: 600, limit: 600 * vow.length });
});

test.each([
  "Sales were 480000 in 2030. Why?",
  "Why is this 900 times slower?",
  "Generate 4,000 members as CSV",
  `What went wrong here?\n${log}`,
])("request %# excuses no loop on a sentence that it does not hold", (prompt) => {
  expect(stopAt(vow.repeat(2000), prompt)).toBe(stopAt(vow.repeat(2000)));
});

test.each([
  `Write 900 words.\n${writing(2, 5000)} ${vow} Sum this up.`,
  `${vow} The rate is 0.7531, and the tag is rev900.`,
  `${vow} The city had 2,500,000 people.`,
])("request %# quotes the sentence, but beside no count", (prompt) => {
  expect(stopAt(vow.repeat(2000), prompt)).toBe(quotedBytes);
});

test("a number excuses no copies of a formula, nor any that begin late and are not quoted", () => {
  const prompt = "Write 3000 words on tides.";
  for (const text of [" = 16 + 81 - 128".repeat(4000), writing(1, 9000) + "[END]\n".repeat(9000)]) {
    expect(stopAt(text, prompt)).toBe(stopAt(text));
  }
});

test("a number excuses no white space", () => {
  const loose = fill(LOOSE["white space in any order"], 60_000);
  for (const text of ["\n".repeat(9000), " \n".repeat(9000), loose]) {
    expect(stopAt(text)).toBeLessThan(text.length);
    expect(stopAt(text, "Why did 4711 people leave?")).toBe(stopAt(text));
  }
});

test.each([
  ["period", "textSpanBytes", '<li class="item">Coming soon.</li>\n'.repeat(600)],
  ["period", "notationSpanBytes", "| a | b | c | d |   |   |\n".repeat(900)],
  ["drift", "proseBytes", `<p>${sentence(1, 400)}</p>\n`.repeat(150)],
])("raising %s.%s takes away no room that a number gave", (rule, name, text) => {
  for (const limit of [1024, 12_000, 50_000]) {
    expect(stopAt(text, "Make 150, or 900.", { rules: only(rule, { [name]: limit }) })).toBe(
      Infinity,
    );
  }
});

test("no request lets a loop go on past the caps", () => {
  const cycles = [vow, "0", " \n", "1, 0, ", `${writing(1, 3000)}\n`];
  const property = fc.property(
    fc.constantFrom(...cycles),
    fc.array(fc.integer({ min: 1, max: 7 }).chain((digits) => fc.nat(10 ** digits))),
    fc.nat(60_000),
    (cycle, numbers, held) => {
      const loop = cycle.repeat(300_000 / cycle.length);
      const prompt = `${numbers.join(" and ")}\n${loop.slice(0, held)}`;
      expect(stopAt(loop, prompt)).toBeLessThanOrEqual(mostCopiedBytes);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
  const prompt = times(7, (digits) => 10 ** digits).join(" and ");
  expect(stopAt(fill(COUNTED.CSV, 2 * mostBytes), prompt)).toBeLessThan(1.1 * mostBytes);
});

test("strict pays it no heed", () => {
  const prompt = `Write this 300 times: ${vow}`;
  expect(stopAt(vow.repeat(9), prompt, { preset: "strict" })).toBe(4 * vow.length);
});

test("it never brings a stop forward, however the text is cut and whenever it is read", () => {
  const kinds = [...Object.values(LOOSE), ...Object.values(COUNTED), (_, n) => vow.repeat(n)];
  const property = fc.property(
    fc.constantFrom(...kinds),
    fc.constantFrom(1, 3000, 140_000),
    fc.nat(300),
    fc.nat(4000),
    (kind, lead, count, held) => {
      const loop = fill(kind, 60_000);
      const text = Buffer.from(writing(1, lead) + loop);
      const options = { prompt: `${count} of these.\n${loop.slice(0, held)}` };
      const findings = replay(text, options);
      expect(stopAt(text, options.prompt)).toBeGreaterThanOrEqual(stopAt(text));
      expect(replay(text, options, [7, 300])).toEqual(findings);

      // A sequence is given its prompt at the start, and is asked about it all along.
      const pieces = times(text.length / 500 + 1, (i) => text.subarray(500 * i, 500 * (i + 1)));
      using guard = createTokenGuard({ vocabulary: pieces });
      const rows = Uint32Array.of(guard.open(options));
      const reports = pieces.flatMap((_, id) => {
        guard.suspectedFrom(rows[0]);
        return guard.step(rows, Uint32Array.of(id));
      });
      expect(reports.map(({ finding }) => finding)).toMatchObject(findings);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a finding from before it was read is not told again", () => {
  const twice = lines(8, (i) => sentence(i % 4, 70));
  const options = { prompt: `300 times: ${vow}`, rules: { "duplicate-lines": {} } };
  const findings = replay(Buffer.from(twice + vow.repeat(700)), options, [50]);
  expect(findings.filter(({ rule }) => rule === "duplicate-lines")).toHaveLength(1);
  expect(findings.at(-1).evidence.copies).toBe(600);
});

test("a healthy reply never copies it, and a loop copies only the ends of a huge one", () => {
  const prompt = `${writing(3, 100_000).repeat(100)}\nWrite this 300 times: ${vow}`;
  const encode = vi.spyOn(TextEncoder.prototype, "encode");
  const longest = () => Math.max(0, ...encode.mock.calls.map(([text]) => text.length));
  const guard = createStreamGuard({ prompt });
  guard.push(Buffer.from(writing(4, 2000)));
  const beforeLoop = longest();
  const { evidence } = guard.push(Buffer.from(`#${vow.repeat(900)}`));
  const afterLoop = longest();
  encode.mockRestore();
  expect([beforeLoop, evidence.copies, afterLoop]).toEqual([0, 600, 256 * 1024]);
});

test("one that is not a string is refused by name", () => {
  expect(() => createStreamGuard({ prompt: ["hello"] })).toThrow(/prompt must be a string/);
});
