// The default settings against each kind of loop, and each kind of healthy repetition.

import { expect, test } from "vitest";
import { replay, stopIn } from "./replay.js";
import { dice, grid, lines, sentence, times, writing } from "./text.js";

const opening = `${writing(1, 900)}\n`;
const roll = dice(2);
const shuffled = (count, make) => times(count, () => make(roll(6))).join("");

test.each([
  ["one sentence", "Hold on, I should verify the total again. ".repeat(300), 1100],
  ["a long paragraph", writing(3, 2434).repeat(17), 4 * 2434],
  ["a very long plan", writing(4, 9042).repeat(20), 4 * 9042],
  ["a 50 KB cycle", writing(5, 50_000).repeat(5), 4 * 50_000],
  ["a line inside a code fence", `\`\`\`c\n${"  count = next(count, queue);\n".repeat(300)}`, 1100],
  ["a pair of bullets", "- Check the logs\n- Restart the service\n".repeat(200), 1100],
  ["Chinese with no spaces", "让我再确认一遍这个结果是否正确，".repeat(200), 1100],
  ["white space without end", " \n".repeat(5000), 1100],
  ["two signs", "?!".repeat(5000), 1100],
  ["a word glued to itself", "Value".repeat(2000), 1100],
  ["a paragraph with a counter", lines(200, (i) => `Try ${i}: ${sentence(6, 170)}`), 6000],
  [
    "a formula with a counter",
    lines(300, (i) => `For n = ${i}: f(${i}) = (${i} + 1) / 2, so it fails.`),
    6000,
  ],
  ["sentences in shuffled order", shuffled(300, (i) => `${sentence(10 + i, 120)}. `), 9000],
  ["shuffled sentences in Russian", shuffled(300, (i) => writing(10 + i, 90, "russian")), 12_000],
  [
    "a nest that grows",
    lines(200, (i) => `Next try: ${"[value, ".repeat(i)}0${"]".repeat(i)}`),
    24_000,
  ],
  ["a grid that never ends", grid(7, 2000, 30, 200), 20_000],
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
  ["190 KB of Russian", writing(13, 105_000, "russian")],
  ["190 KB of Chinese", writing(14, 64_000, "chinese")],
])("leaves alone %s", (_, middle) => {
  expect(stopIn(`${opening}${middle}\n${writing(99, 900)}`)).toBeUndefined();
});

test("drift gives the period of a long cycle that it stops before the fourth copy", () => {
  const stop = stopIn(`${opening}#${writing(4, 9042).repeat(20)}`);
  expect(stop).toMatchObject({ rule: "drift", evidence: { period: 9042, copies: 2 } });
});

test("drift warns before it stops, wherever in its steps the loop begins", () => {
  for (let shift = 0; shift < 512; shift += 16) {
    const text = writing(1, 900 + shift) + writing(shift, 300).repeat(20);
    const findings = replay(text, { rules: { period: false } });
    expect(findings.map(({ action }) => action)).toEqual(["warn", "stop"]);
  }
});

test("a cycle that both rules see earns one warning", () => {
  for (const period of [50, 300, 600, 900, 1300, 2500]) {
    const findings = replay(opening + writing(period, period).repeat(40));
    expect(findings.map(({ action }) => action)).toEqual(["warn", "stop"]);
  }
});
