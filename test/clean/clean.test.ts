import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { clean } from "../../src/clean/clean.js";
import { CleanTotals } from "../../src/clean/totals.js";
import { BLOCK, prose, times } from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";

const LOOP = `Let me see.\n${BLOCK.repeat(900)}So, 7.`;
const CLEAN = `Let me see.\n${BLOCK}So, 7.`;

async function cleaned(content, { file = "input", chunkBytes = 65_536, ...job } = {}) {
  const bytes = Buffer.from(content);
  async function* source() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  const [totals, problems, chunks] = [new CleanTotals(), [], []];
  const onProblem = (message, line) => problems.push(`${line}: ${message}`);
  for await (const chunk of await clean(source(), file, { options: {}, totals, onProblem, ...job }))
    chunks.push(chunk);
  return { bytes: Buffer.concat(chunks), text: Buffer.concat(chunks).toString(), totals, problems };
}

describe("JSON Lines", () => {
  const odd = (text) =>
    `{ "id" : 12345678901234567890, "2":1.0, "1":NaN, "note":"caf\\u00e9", "text": ${JSON.stringify(text)} , "z":1e3}`;
  const file = (text) => `\ufeff${odd(text)}\r\n\n// a note\n${odd("Fine.")}\n${odd(text)}`;

  test.each([7, 65_536])(
    "differ only in the text that looped, in chunks of %i",
    async (chunkBytes) => {
      expect(await cleaned(file(LOOP), { chunkBytes })).toMatchObject({
        text: file(CLEAN),
        totals: { rows: 3, looped: 2, loopBytes: 2 * (LOOP.length - CLEAN.length) },
        problems: [],
      });
    },
  );

  test.each([
    ["gzip", (text) => gzipSync(text)],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("are read from %s", async (_, save) => {
    expect((await cleaned(save(odd(LOOP)))).text).toBe(odd(CLEAN));
  });

  test.each([
    ["a field that is named", (text) => ({ out: [{ words: ["Hi", text] }] }), "out[0].words"],
    ["a reply", (content) => ({ choices: [{ message: { content } }] })],
    [
      "a reply's reasoning",
      (reasoning) => ({ choices: [{ message: { reasoning, content: "7" } }] }),
    ],
    [
      "a message's parts",
      (text) => ({
        messages: [
          { role: "assistant", content: "Hi" },
          { role: "assistant", content: [{ type: "text", text }] },
        ],
      }),
    ],
    [
      "a batch's result",
      (text) => ({ response: { body: { choices: [{ text: "Hi" }, { text }] } } }),
    ],
    [
      "a conversation, but for what the user wrote",
      (content) => ({
        messages: [
          { role: "assistant", content },
          { role: "user", content: LOOP },
        ],
      }),
    ],
  ])("have their text found in %s", async (_, row, field?) => {
    expect((await cleaned(jsonLines([row(LOOP)]), { field })).text).toBe(jsonLines([row(CLEAN)]));
  });

  test("lose only the rows that loop with drop", async () => {
    const rows = ["a", LOOP, "b"].map((text) => ({ text }));
    expect((await cleaned(jsonLines(rows), { drop: true })).text).toBe(
      jsonLines([rows[0], rows[2]]),
    );
  });

  test("get a score on each row, which replaces no text", async () => {
    const rows = [{ text: "a" }, { text: LOOP, share: 5 }, { text: "b", share: "mine" }];
    const { text, problems } = await cleaned(jsonLines(rows), { score: "share" });
    expect(
      text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual([
      { text: "a", share: 0 },
      { text: CLEAN, share: expect.closeTo(1 - CLEAN.length / LOOP.length, 4) },
      rows[2],
    ]);
    expect(problems).toEqual([expect.stringMatching(/^3: --score would write over "share"/)]);
  });

  test("keep repetition that the prompt asked for", async () => {
    const text = "I will not talk in class.\n".repeat(300);
    const rows = jsonLines([
      { prompt: 'Write "I will not talk in class." 300 times', text },
      { text },
    ]);
    expect((await cleaned(rows, { drop: true })).text).toBe(`${rows.split("\n")[0]}\n`);
  });

  test("have a code block closed that a loop ran to the end of", async () => {
    const text = `\`\`\`py\n${"print('checking the result again')\n".repeat(3000)}pri`;
    expect(JSON.parse((await cleaned(jsonLines([{ text }]))).text).text).toBe(
      "```py\nprint('checking the result again')\n```",
    );
  });

  test.each(
    [
      ['{"text": "cut', "not a valid JSON object"],
      ['{"other": 1}', "no text was found; name it with --field"],
      ['{"text": "caf\xe9"}', "not valid UTF-8"],
      [`{"text": "${"x".repeat(2 ** 21)}"}`, "over the limit of 1 MiB"],
    ].map(([row, why]) => [why, row]),
  )("name and keep a row that is %s, even with drop", async (why, row) => {
    const rows = (...middle) =>
      Buffer.from(['{"text":"a"}', row, ...middle, "{}"].join("\n"), "latin1");
    const loop = JSON.stringify({ text: LOOP });
    const { bytes, problems } = await cleaned(rows(loop), { drop: true, maxRowBytes: 2 ** 20 });
    expect(bytes.equals(rows())).toBe(true);
    expect(problems).toEqual([
      `2: ${why}, so the row was kept as it is`,
      expect.stringMatching(/^4: /),
    ]);
  });
});

describe("plain text", () => {
  test("keeps its mark, its line ends and its broken characters", async () => {
    const page = (copies) =>
      Buffer.from(
        `\xef\xbb\xbfcaf\xe9\r\n${"Thank you for watching.\r\n".repeat(copies)}Bye\xff`,
        "latin1",
      );
    expect((await cleaned(page(2000))).bytes).toEqual(page(1));
  });

  test("may open with a bracket, and still ends its last line", async () => {
    const opening = "[00:01.000 --> 00:04.000] Hello\n";
    expect((await cleaned(`${opening}${BLOCK.repeat(900)}\n`)).text).toBe(`${opening}${BLOCK}\n`);
  });

  test("has one copy left of a loop that is longer than a block", async () => {
    const text = (copies) => `${prose(1, 900)}#${BLOCK.repeat(copies)}So, 7.`;
    expect((await cleaned(text(400_000))).text).toBe(text(1));
  });
});

test.each([
  ["a list", JSON.stringify([{ text: LOOP }]), {}, /one row a line.*jq/],
  ["a list with a row a line", `[\n{"text":"a"},\n{"text":"b"}\n]`, {}, /one row a line/],
  ["an indented object", JSON.stringify({ text: LOOP }, null, 2), {}, /one row a line/],
  ["a file with old line ends", '{"text":"a"}\r{"text":"b"}\r', {}, /CR alone/],
  ["a table", "id,text\n1,a\n", { file: "a.csv" }, /a table, not JSON Lines/],
  ["dropping from plain text", LOOP, { drop: true }, /plain text, which has no rows/],
])("%s is refused", async (_, content, job, message) => {
  await expect(cleaned(content, job)).rejects.toThrow(message);
});

test.each([
  ["rows", jsonLines(times(50, (n) => ({ text: prose(n, 900) })))],
  ["text", prose(1, 50_000)],
])("%s are handed on before their source ends", async (_, unit) => {
  let readBytes = 0;
  async function* source() {
    for (; readBytes < 2 ** 28; readBytes += unit.length) yield Buffer.from(unit);
  }
  for await (const _ of await clean(source(), "endless", {
    options: {},
    totals: new CleanTotals(),
  }))
    break;
  expect(readBytes).toBeLessThan(2 ** 24);
});
