// The default settings against each kind of loop, and each kind of healthy repetition.

import { describe, expect, test } from "vitest";
import { replay, stopIn } from "./replay.js";
import { BLANK_ROWS, COUNTED, FINITE, fill, LOOSE, TABLES } from "./samples.js";
import { dice, grid, lines, sentence, times, writing } from "./text.js";

const opening = `${writing(1, 900)}\n`;
const roll = dice(2);
const shuffled = (count, make) => times(count, () => make(roll(6))).join("");

test.each([
  ["one sentence", "Hold on, I should verify the total again. ".repeat(300), 4100],
  ["a long paragraph", writing(3, 2434).repeat(17), 4 * 2434],
  ["a very long plan", writing(4, 9042).repeat(20), 4 * 9042],
  ["a 50 KB cycle", writing(5, 50_000).repeat(5), 4 * 50_000],
  [
    "a line inside a code fence",
    `\`\`\`c\n${"  count = next(count, queue);\n".repeat(900)}`,
    12_300,
  ],
  ["a pair of bullets", "- Check the logs\n- Restart the service\n".repeat(200), 4100],
  ["Chinese with no spaces", "让我再确认一遍这个结果是否正确，".repeat(200), 4100],
  ["white space without end", " \n".repeat(5000), 4100],
  ["two signs", "?!".repeat(5000), 4100],
  ["a word glued to itself", "Value".repeat(2000), 4100],
  ["a paragraph with a counter", lines(200, (i) => `Try ${i}: ${sentence(6, 170)}`), 14_000],
  [
    "a formula with a counter",
    lines(600, (i) => `For n = ${i}: f(${i}) = (${i} + 1) / 2, so it fails.`),
    14_000,
  ],
  ["sentences in shuffled order", shuffled(300, (i) => `${sentence(10 + i, 120)}. `), 14_000],
  ["shuffled sentences in Russian", shuffled(300, (i) => writing(10 + i, 90, "russian")), 14_000],
  [
    "a nest that grows",
    lines(200, (i) => `Next try: ${"[value, ".repeat(i)}0${"]".repeat(i)}`),
    24_000,
  ],
  ["a plan that holds a row of zeros", `${writing(6, 700)}[${"0, ".repeat(120)}]`.repeat(20), 4400],
  ["a grid that never ends", grid(7, 2000, 40, 200), 20_000],
  [
    "a second loop after a first broke",
    writing(8, 500).repeat(3) + writing(9, 800).repeat(9),
    4700,
  ],
])("stops %s", (_, loop, withinBytes) => {
  expect(stopIn(opening + loop).evidence.offset).toBeLessThanOrEqual(opening.length + withinBytes);
});

const hanoi = (disks, [from, via, to]) =>
  disks === 0
    ? ""
    : `${hanoi(disks - 1, [from, to, via])}disk ${disks}: peg ${from} -> peg ${to}\n${hanoi(disks - 1, [via, from, to])}`;
const listing = lines(40, (i) => `  const field${i} = read("${sentence(20 + i, 20)}");`);
const records = times(200, (id) => ({ id, name: sentence(id, 24), enabled: false, parent: null }));
const refrain = lines(4, (i) => sentence(30 + i, 45));

test.each([
  ["three copies, then something new", writing(11, 2000).repeat(3)],
  ["a 30 KB document given twice", writing(12, 30_000).repeat(2)],
  [
    "a wide table with equal cells",
    lines(15, (i) => `| ${sentence(i, 10)} |${" n/a |".repeat(30)}`),
  ],
  ["dividers", lines(10, (i) => `${"═".repeat(120)}\n${sentence(40 + i, 150)}`)],
  ["dot leaders", lines(50, (i) => `${sentence(50 + i, 24)}${" .".repeat(28)} ${3 * i}`)],
  ["base64 padding", `R0lGODlh${"A".repeat(900)}`],
  ["a zeroed byte array", lines(20, () => "0x00, ".repeat(12))],
  ["a 60 by 60 grid of zeros", lines(60, () => `[${times(60, () => 0)}],`)],
  [
    "paths with a long prefix",
    lines(150, (i) => `apps/storefront/src/components/checkout/forms/${sentence(i, 28)}.tsx`),
  ],
  ["JSON records", JSON.stringify(records, null, 2)],
  ["code drafted, checked and restated", times(3, (i) => writing(60 + i, 400) + listing).join("")],
  [
    "functions that share a long doc comment",
    times(
      6,
      (i) => `def ${sentence(80 + i, 30)}:\n${lines(12, (j) => `    ${sentence(j, 60)}`)}`,
    ).join(""),
  ],
  ["a song with a refrain", lines(6, (i) => `${writing(70 + i, 180)}\n${refrain}`)],
  ["the 511 moves of a nine-disk tower", hanoi(9, "LMR")],
  [
    "those moves, as sentences",
    hanoi(9, "LMR").replace(/(.*): (.*) -> (.*)/g, "Move $1 from $2 to $3."),
  ],
  [
    "a chain of names, each said twice",
    times(300, (i) => `${sentence(i, 6)} below ${sentence(i + 1, 6)}`).join(", "),
  ],
  ["190 KB of Russian", writing(13, 105_000, "russian")],
  ["190 KB of Chinese", writing(14, 64_000, "chinese")],
])("leaves alone %s", (_, middle) => {
  expect(stopIn(`${opening}${middle}\n${writing(99, 900)}`)).toBeUndefined();
});

test("drift gives the period of a long cycle that it stops before the fourth copy", () => {
  const stop = stopIn(`${opening}#${writing(4, 9042).repeat(20)}`, { preset: "strict" });
  expect(stop).toMatchObject({ rule: "drift", evidence: { period: 9042, copies: 2 } });
});

test("drift warns before it stops, wherever in its steps the loop begins", () => {
  for (let shift = 0; shift < 512; shift += 16) {
    const text = writing(1, 900 + shift) + writing(shift, 300).repeat(50);
    const findings = replay(text, { rules: { period: false } });
    expect(findings.map(({ action }) => action)).toEqual(["warn", "stop"]);
  }
});

test("a cycle that both rules see earns one warning", () => {
  for (const period of [50, 300, 600, 900, 1300, 2500]) {
    const findings = replay(opening + writing(period, period).repeat(120));
    expect(findings.map(({ action }) => action)).toEqual(["warn", "stop"]);
  }
});

const KiB = 1024;
const SEEDS = [1, 2, 3];

/** How far into `text`, after the opening, the stop came. */
function stopAfter(text, options, before = opening) {
  return (stopIn(before + text, options)?.evidence.offset ?? Infinity) - Buffer.byteLength(before);
}

describe.each(Object.entries(FINITE))("%s", (_, text) => {
  const file = (content) => JSON.stringify({ file: "page", content });

  test("passes with no prompt, as text and as a tool's input", () => {
    expect(stopIn(text)).toBeUndefined();
    expect(stopIn(opening + text + opening)).toBeUndefined();
    expect(stopIn(file(text), { channel: "tool-input" })).toBeUndefined();
  });

  test("is stopped if it never ends", () => {
    expect(stopAfter(text.repeat(100))).toBeLessThan(4 * text.length + 16 * KiB);
  });
});

test.each(Object.keys(TABLES))("leaves alone 300 KiB of %s", (kind) => {
  for (const seed of SEEDS) {
    expect(stopIn(opening + fill(TABLES[kind], 300 * KiB, seed))).toBeUndefined();
  }
});

test("even a table has an end", () => {
  const { evidence } = stopIn(fill(TABLES["styled HTML"], 700 * KiB));
  expect(evidence.setting.name).toBe("drift.tableBytes");
});

test.each(Object.keys(COUNTED))(
  "gives room to records that only count, as %s, then stops",
  (kind) => {
    const offset = stopAfter(fill(COUNTED[kind], 120_000));
    expect(offset).toBeGreaterThan(40_000);
    expect(offset).toBeLessThan(100_000);
  },
);

test.each(Object.keys(BLANK_ROWS))(
  "lets a form have blank rows in %s, but not without end",
  (kind) => {
    expect(stopIn(`${opening}${BLANK_ROWS[kind].repeat(50)}${writing(2, 300)}`)).toBeUndefined();
    expect(stopAfter(BLANK_ROWS[kind].repeat(2000))).toBeLessThan(64 * KiB);
  },
);

test.each([
  ["short phrases", 12],
  ["twenty phrases", 20],
  ["Japanese phrases", 12],
  ["Hindi phrases", 12],
  ["Arabic phrases", 12],
  ["lines with no full stop", 24],
  ["varying white space", 12],
  ["a stutter", 8],
  ["a Chinese stutter", 8],
  ["word salad", 16],
  ["words and commas", 20],
  ["growing runs", 24],
  ["growing wide runs", 24],
  ["a numbered sentence", 18],
  ["a numbered paragraph", 14],
  ["numbered sentences in any order", 20],
  ["a heartbeat", 18],
  ["one caption under even times", 14],
  ["one caption under uneven times", 18],
  ["two numbered lines in turn", 18],
  ["a few numbered lines in any order", 28],
  ["two words in any order", 20],
  ["a few words in short sentences", 22],
  ["one word, sometimes misspelt", 22],
  ["a few signs in any order", 22],
  ["a few emoji in any order", 22],
  ["white space in any order", 22],
  ["a few syllables, glued", 52],
  ["a few markers in any order", 52],
  ["a few words and digits", 52],
  ["a few numbered words", 24],
  ["two captions under uneven times", 24],
  ["one caption under seconds", 24],
  ["scraps of code and of other scripts", 28],
  ["old sentences, with a new one now and then", 32],
  ["a series in a sentence", 20],
  ["a search by trial", 14],
  ["a few sums in any order", 10],
  ["sentences in any order", 14],
  ["a grid of a few rows", 10],
  ["moves without end", 24],
  ["labels without end", 64],
  ["code in any order", 16],
])("stops a loop of %s within %i KiB", (kind, kibibytes) => {
  for (const seed of SEEDS) {
    expect(stopAfter(fill(LOOSE[kind], 80 * KiB, seed))).toBeLessThan(kibibytes * KiB);
  }
});

const oneOf = (items) => items[roll(items.length)];

test.each([
  ["a transcript with no punctuation", writing(20, 12_000).replace(/[.\n]/g, "")],
  ["a minified script", times(2000, (i) => `function f${i}(e){return e[${roll(99)}]}`).join("")],
  ["base64", Buffer.from(times(40_000, () => roll(256))).toString("base64")],
  ["a gene", lines(400, () => times(60, () => oneOf([..."ACGT"])).join(""))],
  ["numbered answers", lines(500, (i) => `${i + 1}. ${oneOf(["True", "False"])}`)],
  ["a label on each line", lines(1500, () => oneOf(["spam", "ham", "unsure"]))],
  ["labels in JSON", fill(LOOSE["labels without end"], 30_000)],
  ["labels with spaces between", times(1200, () => oneOf(["yes", "no"])).join(" ")],
  [
    "chords over lyrics",
    lines(150, (i) => `${times(4, () => oneOf([..."DGA"])).join("  ")}\n${sentence(i, 40)}`),
  ],
  ["a square grid of zeros", lines(80, () => times(80, () => 0).join(" "))],
  [
    "a multiplication table",
    lines(900, (i) => `\\(${i >> 5} \\times ${i % 32} = ${(i >> 5) * (i % 32)}\\)`),
  ],
  ["a pyramid", lines(70, (i) => " ".repeat(70 - i) + "*".repeat(2 * i + 1))],
  ["a bar chart", lines(400, (i) => `${sentence(i, 8)} ${"█".repeat(roll(50))}`)],
])("leaves alone %s", (_, middle) => {
  expect(stopIn(`${opening}${middle}\n${writing(99, 900)}`)).toBeUndefined();
});

test.each([40, 80])("leaves alone a survey whose questions have %i letters", (letters) => {
  const answers = [
    "Полностью не согласен.",
    "Скорее не согласен.",
    "Затрудняюсь ответить.",
    "Скорее согласен.",
    "Полностью согласен.",
  ];
  const question = (i) => writing(i, letters, "russian").replace(/[.\n]/g, " ");
  for (const bullet of ["", "- "]) {
    const scale = lines(answers.length, (i) => bullet + answers[i]);
    expect(stopIn(lines(100, (i) => `${i + 1}. ${question(i)}?\n${scale}`))).toBeUndefined();
  }
});

describe("after long reasoning", () => {
  const reasoning = `${writing(30, 90_000)}\n`;
  const restated = times(9, (i) => `${writing(31, 1500)}\n${writing(40 + i, 100)}\n`).join("");

  test("a passage may be restated more often than it may at the start", () => {
    expect(stopAfter(restated)).toBeLessThan(restated.length);
    expect(stopAfter(restated, {}, reasoning)).toBe(Infinity);
  });

  test("a search may keep its books in fixed words, if it finds something now and then", () => {
    const entry = (i) =>
      i % 40
        ? `Is ${sentence(roll(200), 9)} above ${sentence(roll(200), 9)}? Nothing says so, so we carry on.`
        : writing(i, 400);
    expect(stopAfter(lines(1200, entry), {}, reasoning)).toBe(Infinity);
  });

  test.each([
    ["one passage", writing(32, 400).repeat(200), 9],
    ["one sign", "!".repeat(50_000), 9],
    ["sentences in any order", fill(LOOSE["sentences in any order"], 80_000), 40],
    ["a stutter", fill(LOOSE["a stutter"], 80_000), 28],
  ])("a loop of %s is still stopped", (_, loop, kibibytes) => {
    expect(stopAfter(loop, {}, reasoning)).toBeLessThan(kibibytes * KiB);
  });

  test("the finding gives the setting, and how far it had grown", () => {
    const { evidence, message } = stopIn(reasoning + writing(32, 400).repeat(200));
    expect(evidence).toMatchObject({
      setting: { name: "period.textSpanBytes", value: 3072 },
      limit: 4096,
    });
    expect(message).toContain("period.textSpanBytes is 3072, raised to 4096");
  });
});

test.each(Object.keys(LOOSE))("raising the setting that %s met puts the stop off", (kind) => {
  const text = opening + fill(LOOSE[kind], 80 * KiB);
  const first = stopIn(text);
  const [rule, name] = first.evidence.setting.name.split(".");
  const second = stopIn(text, { rules: { [rule]: { [name]: 4 * first.evidence.setting.value } } });
  expect(second?.rule === rule && second.evidence.offset <= first.evidence.offset).toBe(false);
});

test("strict has no growth, no room for tables, and none of the rules that balanced adds", () => {
  const strict = { preset: "strict" };
  const late = `${writing(30, 90_000)}#`;
  expect(stopAfter("!".repeat(9000), strict, late)).toBe(1024);
  expect(stopAfter(BLANK_ROWS.LaTeX.repeat(9), strict, late)).toBe(4 * BLANK_ROWS.LaTeX.length);
  expect(stopIn(fill(TABLES["SQL rows"], 20_000), strict).evidence.setting).toEqual({
    name: "drift.templateNotationBytes",
    value: 3072,
  });
  expect(stopAfter(fill(LOOSE["word salad"], 50_000), strict)).toBe(Infinity);
});
