import { describe, expect, test } from "vitest";
import { createStreamGuard, trimLoop } from "../../src/index.js";
import { cutPoint, fenceCloser } from "../../src/stream/trim.js";

function stopIn(text: string, options?) {
  const guard = createStreamGuard(options);
  const finding = guard.push(text);
  guard.close();
  expect(finding.action).toBe("stop");
  return finding;
}

const findingAt = (start: number, rule = "drift") => ({ rule, evidence: { start, offset: 9999 } });

describe("trimLoop", () => {
  test.each([
    [
      "counts bytes, not code units",
      "Итак 🙂:",
      "Count them again. ",
      "Итак 🙂:Count them again. ",
    ],
    ["finishes a sentence", "I say", " it is five. So", "I say it is five. So it is five."],
    ["finishes a line of code", "let", " x = a.b; // c. d\n ", "let x = a.b; // c. d\n "],
    ["finishes a line", "A\nB, C. ", "D\nE, C. ", "A\nB, C. D\nE, C. D"],
    ["keeps a closing quote", "He said ", '"Go on." ', 'He said "Go on."'],
    ["finishes a word, if no sentence ends", "Re", "check and re", "Recheck and recheck"],
    ["finishes a value, if no word ends", "[9", "12,3", "[912,312"],
    ["knows a script with no spaces", "好，让", "我再确认一遍。让", "好，让我再确认一遍。"],
    ["keeps one copy of what has no end", "So: ", "ha", "So: ha"],
  ])("%s", (_, opening, copy, kept) => {
    const text = opening + copy.repeat(20_000);
    expect(trimLoop(text, stopIn(text)).trimEnd()).toBe(kept.trimEnd());
  });

  test("keeps the first sentence of a loop that has no exact period", () => {
    const text = "Right. Try 1 is wrong. Try 2 is wrong. Try 3 is wrong. ";
    expect(trimLoop(text, findingAt(7, "counter"))).toBe("Right. Try 1 is wrong.");
    expect(trimLoop(`\n${text}`, findingAt(0))).toBe("\nRight.");
  });

  test("does not end at a list item's number", () => {
    const item = `${"and so on ".repeat(20)}to the end.`;
    expect(trimLoop(`Steps:\n2. ${item} More`, findingAt(7))).toBe(`Steps:\n2. ${item}`);
  });

  test("keeps all before a budget stop", () => {
    const text = "One sentence. Another one, and half of a th";
    expect(trimLoop(text, stopIn(text, { rules: { "pass-budget": { maxBytes: 9 } } }))).toBe(text);
  });
});

test("a cut comes after what was shown", () => {
  const text = "One more. ".repeat(9);
  expect([0, 23, 29, 30].map((shown) => cutPoint(text, findingAt(0), shown))).toEqual([
    9, 29, 29, 30,
  ]);
});

test.each([
  ["no code", ""],
  ["```js\na\n```\ntext", ""],
  ["```js\na", "\n```"],
  ["```js\r\na\r\n", "```"],
  ["~~~\na\n```", "\n~~~"],
  ["````md\n```js\na\n```", "\n````"],
  ["```\na\n```js\nb", "\n```"],
  ["1. ```sh\n   ls", "\n   ```"],
  ["> ```\n> a", "\n> ```"],
  ["```inline``` code", ""],
])("%j is closed by %j", (text, closer) => {
  expect(fenceCloser(text)).toBe(closer);
});
