import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collapse } from "../../src/clean/collapse.js";
import { BLOCK, prose, SHORT_COPIES, times } from "../scan/made-up.js";

const OPENING = `${prose(1, 700)}.\n`;
const ANSWER = "\nSo the train leaves on Thursday.";

const collapsed = (text, ending?, options = {}) =>
  collapse(Buffer.from(text), options, ending).kept.toString();

const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19);
const caption = (n, words) => `${n}\n${clock(2 * n)},000 --> ${clock(2 * n + 2)},000\n${words}\n\n`;

describe("an exact loop", () => {
  test.each([
    ["a sentence", BLOCK],
    ["a line", "Thank you for watching.\r\n"],
    ["a word", "very "],
    ["Chinese", "让我再检查一遍这个答案。"],
    ["a long passage", `${prose(2, 3000)}.\n`],
  ])("of %s becomes one copy, and what follows is kept", (_, block) => {
    const text = OPENING + block.repeat(200_000 / block.length) + ANSWER;
    expect(collapsed(text)).toBe(OPENING + block + ANSWER);
  });

  test("that runs to the end leaves no part of a copy", () => {
    const text = `${OPENING}${BLOCK.repeat(900)}Wait, per\ufffd`;
    expect(collapsed(text)).toBe(OPENING + BLOCK);
  });

  test("that ends with a whole block keeps the lines that close it", () => {
    const block = (n) => `{\n  "reason": "I checked the timetable once more",\n  "answer": ${n}\n}`;
    const text = (copies) => [block(1), ...times(copies, () => block(7))].join("\n");
    expect(collapsed(text(3000))).toBe(text(1));
  });

  test("is collapsed wherever and however often it comes, and no other byte is lost", () => {
    const part = fc.record({
      bytes: fc.integer({ min: 40, max: 60_000 }),
      copies: fc.integer({ min: 1200, max: 3000 }),
    });
    const words = prose(7, 240_000);
    const property = fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const text = (looping) =>
        parts
          .map(({ bytes, copies }, n) => {
            const block = `<Hold on, ${"QXZJ"[n]} needs one more quick check>`;
            return words.slice(n * 60_000, n * 60_000 + bytes) + block.repeat(looping ? copies : 1);
          })
          .join("") + ANSWER;
      expect(collapsed(text(true)) === text(false)).toBe(true);
    });
    fc.assert(property, { seed: 3, numRuns: 25 });
  });

  test("under strict, of so few copies that they all lie on one line, still becomes one", () => {
    const text = `Go. ${"I am still here, ".repeat(5)}and done.\nNext`;
    expect(collapsed(text, "finished", { preset: "strict" })).toBe(
      "Go. I am still here, and done.\nNext",
    );
  });
});

describe("a loop whose numbers move", () => {
  test("keeps its first sentences, and all of the sentence that ends it", () => {
    const tries = times(4000, (n) => `Let me try the number ${n} as well. `).join("");
    const last = "Let me try algebra instead: x is 7.";
    const kept = collapsed(OPENING + tries + last);
    expect(kept.slice(OPENING.length)).toMatch(
      /^(Let me try the number \d+ as well\. ){2,50}Let me try algebra/,
    );
    expect(kept.startsWith(OPENING) && kept.endsWith(last)).toBe(true);
  });

  test("keeps a short answer, wherever the guard's stop falls", () => {
    const tries = (count) =>
      times(count, (n) => `Move disk ${(n * n) % 7} to peg ${n % 5}.\n`).join("");
    for (let count = 100; count < 2500; count += 37)
      expect(collapsed(`${OPENING}${tries(count)}</answer>`)).toMatch(/\.\n<\/answer>$/);
  });

  test.each([undefined, "token-limit"])(
    "loses no speech before or between runs of a stuck caption, with the ending %s",
    (ending) => {
      const speech = ["We begin in Lisbon.", "Yes.", "The ferry was late, as always.", "Goodbye."];
      for (const stuck of [130, 150, 400]) {
        const lines = speech.flatMap((words) => [
          words,
          ...times(stuck, () => "Thanks for watching."),
        ]);
        const kept = collapsed(lines.map((words, n) => caption(n + 1, words)).join(""), ending);
        expect(kept.match(/^(?!Thanks)[A-Z].+/gm)).toEqual(speech);
        expect(kept.match(/Thanks/g).length).toBeLessThan(stuck * 2);
      }
    },
  );

  test.each([280, 400, 700])("loses nothing before it, if %i blanks follow it", (blanks) => {
    const steps = times(100, (n) => `Step ${n}: check the configuration again.\n`).join("");
    const kept = collapsed(OPENING + steps + " ".repeat(blanks), "token-limit");
    expect(kept.slice(0, OPENING.length)).toBe(OPENING);
    expect(kept.length).toBeLessThan(OPENING.length + steps.length / 4);
  });

  test("leaves captions well formed", () => {
    const speech = (from, seed) =>
      times(20, (n) => caption(from + n, prose(seed + n, 40))).join("");
    const stuck = times(3000, (n) => caption(21 + n, "Thank you for watching this video.")).join(
      "",
    );
    const kept = collapsed(speech(1, 100) + stuck + speech(3021, 200));
    expect(kept.startsWith(speech(1, 100)) && kept.endsWith(speech(3021, 200))).toBe(true);
    expect(kept.match(/Thank you/g).length).toBeLessThan(20);
    expect(kept).toMatch(/^(\d+\n[\d:,]+ --> [\d:,]+\n.+\n\n)+$/);
  });
});

test("word salad, which has no copies, is taken out all the same", () => {
  const salad = prose(5, 60_000).replaceAll(".", "");
  expect(collapsed(OPENING + salad, "token-limit").length).toBeLessThan(20_000);
});

test.each([
  ["token-limit", true, false],
  ["finished", false, false],
  [undefined, false, true],
])("a short loop at the end, with the ending %s", (ending, trimmed, doubtful) => {
  const text = OPENING + BLOCK.repeat(SHORT_COPIES);
  const kept = Buffer.from(trimmed ? OPENING + BLOCK : text);
  expect(collapse(Buffer.from(text), {}, ending)).toEqual({ kept, trimmed, doubtful });
});
