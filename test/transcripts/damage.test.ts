import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readInput } from "../../src/transcripts/read.js";
import { failingStep, times } from "../scan/made-up.js";
import { read, scanned } from "./read.js";
import { chatChunks, jsonLines, SAMPLES, sse } from "./samples.js";

const [A, B, C] = ["a", "b", "c"].map((text) => JSON.stringify({ text }));

async function texts(content, options) {
  const { runs, problems } = await read(content, options);
  return {
    texts: runs.flatMap(([, story]) => story.map((line) => line.replace(/^\w+ /, ""))).join(),
    problems,
  };
}

describe("a bad record is reported with its line, and the rest is read", () => {
  test.each([
    ["a cut-off last line", `${A}\n${B}\n{"text":"c`, "a,b", "3: the JSON is cut off"],
    ["a cut-off line in the middle", `${A}\n{"text":\n${C}\n`, "a,c", "2: the JSON is cut off"],
    ["a cut-off first line", `{"text":"a\n${B}\n${C}\n`, "b,c", "1: the JSON is cut off"],
    ["a first line cut after a colon", `{"text":\n${B}\n${C}\n`, "b,c", "1: the JSON is cut off"],
    ["a first line without its start", `xt":"a"}\n${B}\n${C}\n`, "b,c", "1: not valid JSON"],
    ["a line from a log", `${A}\n\nretrying\n${C}\n`, "a,c", "3: not valid JSON"],
    [
      "a record of another shape",
      `{"x":1}\n${B}\n`,
      "b",
      "1: skipped a record in an unknown layout",
    ],
    [
      "a stray line in a capture",
      `${sse(chatChunks("a"))}\x1b[31mdata: {}\n`,
      "a",
      "5: not a line of an event",
    ],
    ["two records on a line", `${A}\n${B}${B}\n${C}`, "a,c", "2: not valid JSON"],
    ["a null", `${A}\nnull\n`, "a", "2: skipped a record in an unknown layout"],
    [
      "a cut-off document",
      `[\n ${A},\n ${B},\n {"te`,
      "a,b",
      "4: the JSON is cut off; read up to this line",
    ],
    [
      "a fault in a document",
      `[\n ${A},\n oops,\n ${C}\n]`,
      "a",
      "3: not valid JSON; read up to this line",
    ],
    [
      "a missing last value",
      `[\n ${A},\n {"text": }`,
      "a",
      "3: not valid JSON; read up to this line",
    ],
    [
      "a cut-off event",
      `${sse(chatChunks("a").slice(0, 1))}data: {"cho`,
      "a",
      "3: the event is cut off or not valid JSON",
    ],
  ])("%s", async (_, content, expected, problem) => {
    expect(await texts(content)).toEqual({ texts: expected, problems: [problem] });
  });

  test.each([300, 20_000])("a document of %i steps keeps those before its cut", async (count) => {
    const whole = JSON.stringify({ steps: times(count, () => failingStep) }, null, 2);
    const cut = whole.slice(0, whole.lastIndexOf('"bash"'));
    const { runs, problems } = await read(cut);
    expect(runs).toEqual([
      [
        "steps",
        times(count - 1, () => ['call bash {"command":"make"}', "result no rule (exit 2)"]).flat(),
      ],
    ]);
    expect(problems).toEqual([
      expect.stringMatching(/: the JSON is cut off; read up to this line$/),
    ]);
  });

  test("a cut-off document with no known record is named, even if it loops as text", async () => {
    const cut = JSON.stringify(
      times(2000, () => failingStep),
      null,
      2,
    ).slice(0, -9);
    const { runs, problems, notes } = await scanned(cut);
    expect(runs).toMatchObject([{ format: "text", stopped: true }]);
    expect([...problems, ...notes]).toEqual([expect.stringMatching(/^the JSON is cut off, so/)]);
  });

  test.each([0, 2])(
    "a document with an indent of %i is cut off wherever it is cut",
    async (indent) => {
      const steps = [
        failingStep,
        { tool: "t", args: [-1.5e-7, true, null, {}], result: '"\u0001]' },
      ];
      const whole = JSON.stringify({ steps, id: "x" }, null, indent);
      for (let length = whole.indexOf("steps"); length < whole.length; length++) {
        const { problems } = await scanned(whole.slice(0, length));
        expect(problems[0], whole.slice(0, length)).toMatch(/^the JSON is cut off/);
      }
    },
  );

  test("brackets without end are scanned as text", async () => {
    const { runs } = await scanned("[".repeat(100_000));
    expect(runs).toMatchObject([{ format: "text", stopped: true }]);
  });

  test("a cut-off gzip file keeps what came before the cut", async () => {
    const whole = gzipSync(jsonLines(Array.from({ length: 9000 }, (_, n) => ({ text: `${n}` }))));
    const { runs, problems } = await read(whole.subarray(0, -4));
    expect(runs).toHaveLength(9000);
    expect(problems).toEqual([expect.stringContaining("the gzip data is cut off")]);
  });

  test("a damaged gzip file is named", async () => {
    const { problems } = await read(gzipSync(A).fill(0xff, 10));
    expect(problems).toEqual([expect.stringContaining("the gzip data is cut off or damaged")]);
  });
});

test.each([
  [
    "pretty-printed records in a row",
    [A, B].map((each) => JSON.stringify(JSON.parse(each), null, 2)).join("\n"),
  ],
  ["records in a Markdown fence", `\`\`\`jsonl\n${A}\n${B}\n\`\`\`\n`],
  ["a comment above a document", `// exported today\n[\n  ${A},\n  ${B}\n]`],
  ["comments inside a document", `[\n  ${A}, // good\n  /* bad */ ${B}\n]`],
  ["trailing commas", `[\n{"text":"a",},\n${B},\n]`],
  ["a list with a record a line", `[\n${A},\n${B}\n]`],
  ["files joined with their byte-order marks", `\ufeff${A}\n\ufeff${B}\n`],
  ["Python's NaN and Infinity", '{"score":NaN,"text":"a"}\n{"score":-Infinity,"text":"b"}\n'],
])("%s are no damage", async (_, content) => {
  expect(await texts(content)).toEqual({ texts: "a,b", problems: [] });
});

test("UTF-16 without its byte-order mark is named, and not guessed at", async () => {
  expect(await read(Buffer.from(A, "utf16le"))).toEqual({
    runs: [],
    problems: [expect.stringMatching(/^-: binary data, or UTF-16 with no byte-order mark/)],
  });
});

test("a model's answer in a fence is plain text", async () => {
  const answer = '```json\n{"total": 7}\n```\n';
  expect(await read(answer)).toEqual({ runs: [["text", [`raw ${answer}`]]], problems: [] });
});

describe("the limit on a record", () => {
  const limit = { maxRecordBytes: 2 ** 20 };
  const refusal = "2: skipped a record that is over the limit of 1 MiB";

  test("skips a longer line", async () => {
    const long = JSON.stringify({ text: "x".repeat(2 ** 20) });
    expect(await texts(`${A}\n${long}\n${C}`, limit)).toEqual({
      texts: "a,c",
      problems: [refusal],
    });
  });

  test("skips a longer document", async () => {
    const long = JSON.stringify({ texts: Array(2000).fill("x".repeat(1000)) }, null, 1);
    expect(await texts(`${A}\n${long}\n${C}`, limit)).toEqual({
      texts: "a,c",
      problems: [refusal],
    });
  });
});

test.each([
  ["plain text", "Some words. ", "entries"],
  ["text that opens like JSON", "[1] Some words.\n", "entries"],
  ["JSON Lines", `${A}\n`, "end"],
  ["a capture", sse(chatChunks("a")), "end"],
])("%s is handed on before its source ends", async (_, unit, type) => {
  const chunk = Buffer.from(unit.repeat(1000));
  let readBytes = 0;
  async function* open() {
    for (; readBytes < 2 ** 26; readBytes += chunk.length) yield chunk;
  }
  for await (const event of readInput({ file: "endless", open }, {}))
    if (event.type === type) break;
  expect(readBytes).toBeLessThan(2 ** 21);
});

test("no field of a wrong type, and no cut, makes a reader throw", async () => {
  const sample = fc.constantFrom(...Object.values(SAMPLES).map(([, text]) => text));
  const wrong = fc.constantFrom("null", "7", "[]", "{}", "[null]", '"x"');
  const property = fc.asyncProperty(sample, fc.nat(), wrong, async (text, pick, value) => {
    const keys = [...text.matchAll(/"\w+":/g)];
    const { 0: key = "", index = 0 } = keys[pick % keys.length] ?? {};
    const swapped = `${text.slice(0, index)}${key}${value},"old":${text.slice(index + key.length)}`;
    await expect(read(swapped)).resolves.toBeDefined();
    await expect(read(text.slice(0, pick % text.length))).resolves.toBeDefined();
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});
