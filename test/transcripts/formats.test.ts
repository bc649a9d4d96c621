import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { SAVED_FORMS } from "../scan/files.js";
import { read } from "./read.js";
import { chatChunks, jsonLines, SAMPLES, sse } from "./samples.js";

describe.each(Object.entries(SAMPLES))("%s", (_, [format, text, story]) => {
  const clean = { runs: [[format, story]], problems: [] };

  test("is told from its content, whatever its extension", async () => {
    expect(await read(text, { file: "wrong.json" })).toEqual(clean);
    expect(await read(text, { file: "wrong.txt" })).toEqual(clean);
  });

  test("reads the same however it was saved and however it arrives", async () => {
    const forms = Object.values(SAVED_FORMS).map((save) => save(text));
    for (const saved of [...forms, gzipSync(forms[2])]) {
      expect(await read(saved)).toEqual(clean);
      expect(await read(saved, { chunkBytes: 7 })).toEqual(clean);
    }
  });

  // In plain text a blank line is part of what the model wrote.
  if (format === "text") return;
  test("reads the same with blank lines", async () => {
    expect(await read(`\n${text.replaceAll("\n", "\n\n")}`)).toEqual(clean);
  });
});

test("each reply in a capture is a run, even with the blank lines lost", async () => {
  const capture = sse([...chatChunks("one"), { choices: [], usage: {} }, ...chatChunks("two")]);
  expect((await read(capture.replaceAll("\n\n", "\n"))).runs).toEqual([
    ["openai-chat-stream", ["text one"]],
    ["openai-chat-stream", ["text two"]],
  ]);
});

test("each list of messages in a file is a run", async () => {
  const lists = ["one", "two"].map((content) => [{ role: "assistant", content }]);
  for (const text of [jsonLines(lists), JSON.stringify(lists)]) {
    expect((await read(text)).runs.map(([, story]) => story)).toEqual([["text one"], ["text two"]]);
  }
});

test("--field follows a path to a text or a list of them", async () => {
  const text = jsonLines([{ out: [{ t: "a" }] }, { out: [{ t: ["b", "c"] }] }, { out: null }]);
  expect(await read(text, { field: "out[0].t" })).toEqual({
    runs: ["a", "b", "c"].map((each) => ["generations", [`raw ${each}`]]),
    problems: ['3: skipped a record with no text in "out[0].t"'],
  });
});

test.each([
  ["as text", { prompt: "Say a", text: "a" }, "raw a"],
  ["as an instruction", { instruction: "Say a", output: "a" }, "raw a"],
  ["as messages", { prompt: [{ role: "user", content: "Say a" }], completion: "a" }, "raw a"],
  [
    "in a logged request",
    { request: { input: "Say a" }, response: { output: [{ role: "assistant", content: "a" }] } },
    "text a",
  ],
])("a generation brings its prompt %s", async (_, record, text) => {
  expect((await read(JSON.stringify(record))).runs[0][1]).toEqual(["prompt Say a", text]);
});

describe("a structured file in an unknown layout is named, and never clean", () => {
  const foreign = { role: "assistant", content: [{ toolUse: { name: "bash" } }] };

  test.each([
    [
      "x.json",
      '{"tool":"bash","output":"ok"}',
      /JSON in an unknown layout \(fields: tool, output\)/,
    ],
    ["x.json", "[1, 2, 3]", /JSON in an unknown layout/],
    ["x.sse", sse([{ candidates: [] }]), /JSON in an unknown layout \(fields: candidates\)/],
    [
      "x.json",
      JSON.stringify({ messages: [{ role: "user", content: "hi" }, foreign] }),
      /message 2 is in an unknown/,
    ],
    [
      "x.json",
      '{"sessionId":"s","projectHash":"p","messages":[{"type":"model"}]}',
      /unknown type "model"/,
    ],
    ...[
      { simulations: [{ messages: [{ role: "Agent" }] }] },
      { trajectory_format: "mini-swe-agent-1", messages: [{ role: "Agent" }] },
      { schema_version: "ATIF-v1.6", steps: [{ source: "Agent" }] },
    ].map((run) => ["x.json", JSON.stringify(run), /message 1 has the unknown role "Agent"/]),
    [
      "x.json",
      JSON.stringify([{ role: "user", parts: [{ type: "text", text: "hi" }] }]),
      /JSON in an unknown layout/,
    ],
    [
      "x.json",
      '{"steps":[{"user":"Go"},{"tool":"ls","output":"a"}]}',
      /step 2 has "output" where "result"/,
    ],
    [
      "x.json",
      '{"steps":[{"tool":"ls","input":{},"result":"a"}]}',
      /step 1 has "input" where "args"/,
    ],
    ["x.csv", "id,text\n1,hello\n", /a table, not a known layout/],
    ["x.yaml", "steps:\n  - tool: bash\n", /YAML, not a known layout/],
    ["x.png", Buffer.alloc(100, "\0\x01\0\0"), /binary data/],
    ["x.json", '{"format":"loopbrake-dump","version":2}', /version 2 needs a later loopbrake/],
    ["x.json", '{"format":"loopbrake-dump","version":1,"lanes":[]}', /redacted dump/],
  ])("%s %s", async (file, text, message) => {
    expect((await read(text, { file })).problems).toEqual([expect.stringMatching(message)]);
  });
});

test("Claude Code's stream-json keeps a sub-agent's calls apart from its parent's", async () => {
  const turn = (role, block, parent = null) => ({
    type: role,
    message: { id: `msg_${block.id ?? block.tool_use_id}`, role, content: [block] },
    parent_tool_use_id: parent,
    session_id: "s1",
  });
  const records = [
    { type: "system", subtype: "init", session_id: "s1", tools: ["Task", "Read"] },
    turn("assistant", { type: "tool_use", id: "a", name: "Task", input: {} }),
    turn("assistant", { type: "tool_use", id: "b", name: "Read", input: {} }, "a"),
    turn("user", { type: "tool_result", tool_use_id: "b", content: "contents" }, "a"),
    turn("user", { type: "tool_result", tool_use_id: "a", content: "summary" }),
    { type: "result", subtype: "success", session_id: "s1", result: "Done." },
  ];
  const { runs, problems } = await read(records.map((record) => JSON.stringify(record)).join("\n"));
  expect(problems).toEqual([]);
  expect(runs.toSorted()).toEqual([
    ["claude-code", ["call Read {}", "result contents"]],
    ["claude-code", ["call Task {}", "result summary"]],
  ]);
});
