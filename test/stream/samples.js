// Made-up output of each kind that the rules must tell apart. Each takes a seed and a count of its
// rows, lines or phrases.

import { dice, grid, lines, sentence, times, writing } from "./text.js";

const pick = (roll, items) => items[roll(items.length)];
const price = (roll) => (roll(100_000) / 100).toFixed(2);
const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19);
const coined = (roll) =>
  times(2 + roll(3), () => pick(roll, [..."bcdfghklmnprstvwz"]) + pick(roll, [..."aeiouy"])).join(
    "",
  );

/** A kind made of one row after another. */
const rows =
  (make, separator = "\n") =>
  (seed, count) => {
    const roll = dice(seed);
    return times(count, (i) => make(i + 1, roll, seed) + separator).join("");
  };

/** Subtitles, given the second at which each begins. */
const captions = (secondOf, say) => {
  const time = (i) => new Date(1000 * secondOf(i)).toISOString().slice(11, 23).replace(".", ",");
  return rows((i) => `${i}\n${time(i)} --> ${time(i + 1)}\n${say(i)}\n`);
};

const CELL = '<td class="px-4 py-2 text-sm text-right text-gray-700 border-b border-gray-200">';

/** Tables whose values vary. */
export const TABLES = {
  "JSON readings": rows((i, roll) =>
    JSON.stringify(
      { station: `st-${roll(30)}`, at: clock(15 * i), celsius: roll(400) / 10 },
      null,
      2,
    ),
  ),
  "a loan in sentences": rows(
    (i) =>
      `In month ${i} the interest comes to $${(900 * 0.9995 ** i).toFixed(2)}, and $${(250_000 * 0.9997 ** i).toFixed(2)} is still owed.`,
  ),
  "scores in sentences": rows(
    (i, roll) => `Pupil ${i} was given ${1 + roll(5)} marks by the jury.`,
  ),
  "a training log": rows(
    (i, roll) => `epoch ${i}: loss = 0.${roll(9999)}, accuracy = 0.${roll(99)}.`,
  ),
  "a log of a few messages": rows(
    (i, roll, seed) =>
      `2031-04-09 ${clock(i)} INFO ${sentence(seed + roll(6), 70).replaceAll(".", "")}`,
  ),
  "SQL rows": rows(
    (i, roll) =>
      `INSERT INTO orders (id, buyer, total) VALUES (${i}, ${roll(900)}, ${price(roll)});`,
  ),
  "styled HTML": rows(
    (_, roll) => `<tr>${times(4, () => `${CELL}${price(roll)}</td>`).join("")}</tr>`,
  ),
  "styled HTML of ratings": rows((_, roll) => `${CELL}${1 + roll(5)}</td>`),
  "an index beside a few labels": rows(
    (i, roll) => `${i},${pick(roll, ["red", "teal", "grey"])},${pick(roll, ["small", "large"])}`,
  ),
  "a Markdown table": rows((i, roll) => `| ${i} | ${times(3, () => price(roll)).join(" | ")} |`),
  "a LaTeX table": rows((i, roll) => `${i} & $${price(roll)}$ & $${roll(50)}$ \\\\ \\hline`),
  "worked sums": rows((i, roll) => {
    const [a, b] = [roll(900), roll(900)];
    return `Problem ${i}: we have ${a} + ${b} = ${a + b}, so the answer is ${a + b}.`;
  }),
  "a constant's digits": rows((_, roll) => roll(10), ""),
  "captions that differ": captions(
    (i) => 2 * i,
    (i) => sentence(i, 36),
  ),
  SVG: rows(
    (_, roll) => `<rect x="${roll(640)}" y="${roll(480)}" width="8" height="8" fill="navy"/>`,
  ),
  coordinates: rows((_, roll) => `[${roll(1000)}, ${roll(1000)}]`, ", "),
  "a matrix of digits": rows((_, roll) => times(24, () => roll(10)).join(" ")),
};

/** Records in which only a counter moves. */
export const COUNTED = {
  CSV: rows((i) => `${i},Member ${i},member${i}@example.org,active`),
  JSON: rows((i) =>
    JSON.stringify({ id: i, title: `Item ${i}`, note: "Made for a test." }, null, 2),
  ),
  SQL: rows((i) => `INSERT INTO seats VALUES (${i}, 'free', ${10 * i});`),
  code: rows((i) => `def test_case_${i}():\n    check(cases[${i}])\n`),
  "bare numbers": rows((i) => `${i + 100}`, ", "),
};

const path = (roll) => times(90, () => `l${roll(90) / 10} -${roll(90) / 10}`).join("");
const STAR = `<svg viewBox="0 0 24 24" class="star"><path d="M2 9${path(dice(1))}Z"/></svg>\n`;
const DIGIT_BOX = '<input class="code-digit" name="digit" type="tel" maxlength="1" required>\n';
const SKELETON = `<li class="skeleton">\n${'  <span class="skeleton-line"></span>\n'.repeat(4)}</li>\n`;

/** Repetition that people ask for, and that ends by itself. */
export const FINITE = {
  "a rating of equal icons": STAR.repeat(10),
  "equal boxes for a code": DIGIT_BOX.repeat(8),
  "placeholder cards": SKELETON.repeat(24),
  "a game board": lines(225, (i) => `<button class="cell ${i % 2 ? "odd" : "even"}"></button>`),
  "a map of named tiles": lines(24, () => `  ["wall", ${'"floor", '.repeat(30)}"wall"],`),
  "a table of equal handlers": lines(240, () => "    default_handler,"),
  "one label for every row": JSON.stringify(
    times(400, () => "not_relevant"),
    null,
    2,
  ),
  "equal blocks of settings": "  server {\n    weight = 1\n    backup = false\n  }\n".repeat(100),
  "a refrain": `${lines(4, (i) => sentence(i, 44))}\n`.repeat(8),
  "drum tablature":
    "R |x-x-x-x-|x-x-x-x-|\nS |--o---o-|--o---o-|\nK |o---o---|o--oo---|\n\n".repeat(32),
  "a plan for each day": lines(
    180,
    (i) => `Day ${i + 1}: learn list ${i + 1}, then test yourself.`,
  ),
  "a block for each host": lines(
    200,
    (i) => `Host node${i}\n  HostName 10.0.0.${i}\n  User deploy`,
  ),
  "an answer to each paragraph": lines(
    70,
    (i) =>
      `${i + 1}. The defendant ${(i * i) % 7 < 3 ? "denies" : "neither admits nor denies"} each statement made in paragraph ${i + 1} above.`,
  ),
  "placeholder paragraphs": `<p>${sentence(7, 440)}</p>\n`.repeat(12),
  "a statement written out": `print("${sentence(8, 24)}! And again.")\n`.repeat(100),
  "a grid of flags": lines(30, () => `  [${times(30, () => false).join(", ")}],`),
  "guitar tablature": lines(16, () =>
    lines(6, (s) => `${"eBGDAE"[s]}|${`--${s % 3}-`.repeat(15)}|`),
  ),
  "a walled map": lines(100, (y) => (y % 99 ? `#${".".repeat(98)}#` : "#".repeat(100))),
  "a plan for each day, in Russian": lines(
    120,
    (i) => `День ${i + 1}: выучите список ${i + 1}, а вечером проверьте себя по карточкам.`,
  ),
  "a command for each port": lines(200, (i) => `set port ge-0/0/${i} unit 0 vlan members office`),
  "items that end in one notice": lines(
    30,
    (i) => `${sentence(100 + i, 250)}\n${sentence(9, 200)}`,
  ),
  "a ballad with a chorus": lines(
    20,
    (i) => `${lines(4, (j) => sentence(4 * i + j, 40))}\n${lines(4, (j) => sentence(300 + j, 40))}`,
  ),
  "a scale under each question": lines(
    40,
    (i) => `${sentence(i, 50)}?\n( ) Never\n( ) Seldom\n( ) Now and then\n( ) Often\n( ) Always\n`,
  ),
  "a line for each event": lines(60, () => "- the job ran, and reported success"),
};

export const BLANK_ROWS = {
  HTML: `<tr>${"<td>&nbsp;</td>".repeat(6)}</tr>\n`,
  "styled HTML": `<tr>\n${`  ${CELL}</td>\n`.repeat(5)}</tr>\n`,
  LaTeX: "\\rule{0pt}{18pt} & & & & \\\\ \\hline\n",
  Markdown: "|            |            |            |            |\n",
  "lines to write on": "Name: ______________  Signature: ______________\n",
};

const SHORT = ["Right.", "On it.", "Let me begin.", "Starting now!", "Almost there.", "Here goes."];
const gap = (roll) => pick(roll, [" ", "  ", "\n", "\n\n", " \t"]);
const anyOrder = (phrases) => rows((_, roll) => pick(roll, phrases) + gap(roll), "");

/** Loops with no exact period. */
export const LOOSE = {
  "short phrases": anyOrder(SHORT),
  "twenty phrases": anyOrder(times(20, (i) => `${sentence(i, 12 + i).replaceAll(".", "")}.`)),
  "Japanese phrases": anyOrder([
    "はい。",
    "今すぐ実行します。",
    "始めます。",
    "少々お待ちください。",
  ]),
  "Hindi phrases": anyOrder(["ठीक है।", "मैं शुरू करता हूँ।", "अभी करता हूँ।", "एक क्षण।"]),
  "Arabic phrases": anyOrder(["حسنا.", "سأبدأ الآن.", "هل هذا صحيح؟", "لحظة واحدة."]),
  "lines with no full stop": rows((_, roll) => pick(roll, SHORT).slice(0, -1)),
  "varying white space": rows(
    (_, roll) =>
      "Now I shall make the edit, and then run every one of the tests again to be quite sure. ".replaceAll(
        " ",
        () => gap(roll),
      ),
    "",
  ),
  "a stutter": rows((_, roll) => `${coined(roll)} `.repeat(2 + roll(4)), ""),
  "a Chinese stutter": rows((i, roll) => writing(i, 2, "chinese").repeat(2 + roll(4)), ""),
  "word salad": rows((_, roll) => coined(roll), " "),
  "words and commas": rows((_, roll) => coined(roll), ", "),
  "growing runs": rows((i) => `"${"xyz"[i % 3].repeat(20 + (i >> 2))}",`),
  "growing wide runs": rows((i) => "█░"[i % 2].repeat(8 + (i >> 2))),
  "a numbered sentence": rows((i) => `Step ${i}: check it again.`),
  "a numbered paragraph": rows((i, _, seed) => `${i}. ${sentence(seed, 300)}.`),
  "numbered sentences in any order": rows(
    (i, roll, seed) => `${i}. ${sentence(seed + roll(5), 120)}.`,
  ),
  "a heartbeat": rows((i) => `${clock(5 * i)} heartbeat from the scheduler`),
  "one caption under even times": captions(
    (i) => 2 * i,
    () => "Thank you for watching.",
  ),
  "one caption under uneven times": captions(
    (i) => 3 * i + ((i * i) % 7) / 3,
    () => "感谢收看，我们下期再见",
  ),
  "two numbered lines in turn": rows((i) => `${i}. add a pinch of ${i % 2 ? "salt" : "pepper"}`),
  "a few numbered lines in any order": rows(
    (i, roll) =>
      `${i}) stir in the ${pick(roll, ["chopped walnuts", "melted butter", "brown sugar"])}`,
  ),
  "two words in any order": rows((_, roll) => pick(roll, ["very", "very", "much"]), " "),
  "a few words in short sentences": rows(
    (_, roll) =>
      `${times(3 + roll(9), () => pick(roll, ["never", "always", "again", "more", "ever"])).join(" ")}.`,
    " ",
  ),
  "a few signs in any order": rows((_, roll) => pick(roll, ["!", "...", ",", " ", "?"]), ""),
  "a few emoji in any order": rows((_, roll) => pick(roll, ["🙂", "🎉", "✨", "🔥"]), ""),
  "white space in any order": rows((_, roll) => gap(roll), ""),
  "a few syllables, glued": rows((_, roll) => pick(roll, ["ha", "ho", "aha", "h"]), ""),
  "a few markers in any order": rows((_, roll) => pick(roll, ["<|end|>", "<|user|>", "\n"]), ""),
  "a few words and digits": rows((_, roll) => pick(roll, ["so", "3", "then", "7", "and"]), " "),
  "a few numbered words": rows((i, roll) => `${i}. ${pick(roll, ["Salt", "Flour", "Rice"])}`),
  "two captions under uneven times": captions(
    (i) => 3 * i + ((i * i) % 7) / 3,
    (i) => (Math.sin(i * i) > 0 ? "Yes, I know." : "That is right."),
  ),
  "one caption under seconds": rows((i) => `[${2.5 * i}s -> ${2.5 * (i + 1)}s] Thank you.`),
  "one word, sometimes misspelt": rows(
    (_, roll) => (roll(9) ? "items" : pick(roll, ["item", "itmes", "itemsIt"])),
    " ",
  ),
  "scraps of code and of other scripts": rows(
    (i, roll) =>
      roll(4)
        ? pick(roll, [
            "_load",
            " loading",
            "/cache",
            " cached",
            "_FLAG",
            " flags",
            " layout",
            " icons",
          ])
        : writing(i, 4, "russian").trim(),
    "",
  ),
  "old sentences, with a new one now and then": rows(
    (i, roll, seed) => `${sentence(seed + (roll(6) ? roll(9) : 100 + i), 150)}.`,
    " ",
  ),
  "a series in a sentence": (_, count) =>
    `The values that the remainder could take are ${times(count, (i) => 3 * i).join(", ")}`,
  "a search by trial": rows(
    (i) => `Try \\(n = ${i}\\): \\(n^2 + 1 = ${i * i + 1}\\), which is not what we want.`,
  ),
  "a few sums in any order": rows((_, roll) => `${[70, 18, 45][roll(3)]} + 12 = ${roll(3) + 80}`),
  "sentences in any order": rows((_, roll, seed) => `${sentence(seed + roll(5), 110)}.`, " "),
  "a grid of a few rows": (seed, count) => grid(seed, count, 40, 200),
  "moves without end": rows(
    (_, roll) => `Move disk ${1 + roll(6)} from peg ${roll(3)} to peg ${roll(3)}`,
  ),
  "labels without end": rows(
    (_, roll) => JSON.stringify(pick(roll, ["low", "medium", "high"])),
    ", ",
  ),
  "code in any order": (seed, count) =>
    lines(count, (i) => `    ${sentence(seed + ((i * i) % 7), 50).replaceAll(" ", "(x); ")}`),
};

/** About `bytes` of a kind, to the end of a row. */
export function fill(kind, bytes, seed = 1) {
  for (let count = 8; ; ) {
    const text = kind(seed, count);
    const shortBy = bytes / Buffer.byteLength(text);
    if (shortBy <= 1) return text;
    // Rows may grow, so the guess is a cautious one.
    count = Math.ceil(count * Math.max(1.1, Math.sqrt(shortBy)));
  }
}
