import { expect, test } from "vitest";
import { isFeedback, markFeedback } from "../../src/conversation/feedback.js";
import { readHistory } from "../../src/conversation/history.js";
import { anthropic } from "../../src/protocols/anthropic/index.js";
import { chat } from "../../src/protocols/chat/index.js";
import { ollama } from "../../src/protocols/ollama/index.js";
import { responses } from "../../src/protocols/responses/index.js";

const user = (content) => ({ role: "user", content });
const kinds = (protocol, messages) => readHistory(protocol, messages).map(({ kind }) => kind);

const chatCalls = (...ids) => ids.map((id) => ({ id, function: { name: "ls", arguments: {} } }));
const toolUse = (id) => ({
  type: "tool_use",
  id,
  name: "ls",
  input: {},
  caller: { type: "direct" },
});
const toolResult = (id) => ({
  type: "tool_result",
  tool_use_id: id,
  content: [{ type: "text", text: id }],
});
const functionCall = (call_id) => ({
  type: "function_call",
  id: "fc",
  call_id,
  name: "ls",
  arguments: {},
});
const functionOutput = (call_id) => ({ type: "function_call_output", call_id, output: call_id });

const chatRun = (reasoningField: string) => [
  { role: "system", content: "Be brief." },
  user([{ type: "text", text: "Look." }]),
  { role: "assistant", [reasoningField]: "Hm.", content: "Sure.", tool_calls: chatCalls("a", "b") },
  ...["a", "b"].map((id) => ({ role: "tool", tool_call_id: id, content: id, tool_calls: null })),
  { role: "assistant", content: null, tool_calls: chatCalls("c"), function_call: null },
];

test.each([
  [chat.name, chat, chatRun("reasoning_content")],
  [ollama.name, ollama, chatRun("thinking")],
  [
    anthropic.name,
    anthropic,
    [
      user("Look."),
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Hm." },
          { type: "text", text: "Sure." },
          toolUse("a"),
          toolUse("b"),
        ],
      },
      user([toolResult("a"), toolResult("b")]),
      { role: "assistant", content: [toolUse("c")], metrics: {} },
    ],
  ],
  [
    responses.name,
    responses,
    [
      { role: "developer", content: "Be brief." },
      user([{ type: "input_text", text: "Look." }]),
      { type: "reasoning", summary: [{ type: "summary_text", text: "Hm." }], content: null },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Sure." }] },
      ...[
        functionCall("a"),
        functionCall("b"),
        functionOutput("a"),
        functionOutput("b"),
        functionCall("c"),
      ],
    ],
  ],
])("%s: one run reads as the same history", (_, protocol, messages) => {
  expect(readHistory(protocol, messages)).toEqual([
    { kind: "user", text: "Look." },
    { kind: "text", channel: "reasoning", text: "Hm." },
    { kind: "text", channel: "text", text: "Sure." },
    { kind: "call", id: "a", name: "ls", args: {}, round: 1 },
    { kind: "call", id: "b", name: "ls", args: {}, round: 1 },
    { kind: "result", id: "a", output: "a" },
    { kind: "result", id: "b", output: "b" },
    { kind: "call", id: "c", name: "ls", args: {}, round: 2 },
  ]);
});

test("the guard's feedback is no user turn, unless a person wrote beside it", () => {
  const feedback = { type: "text", text: markFeedback("Try another way.") };
  const messages = [
    user(feedback.text),
    user([feedback]),
    user([feedback, { type: "text", text: "Go on." }]),
  ];
  for (const protocol of [chat, responses, anthropic]) {
    expect(kinds(protocol, messages)).toEqual(["feedback", "feedback", "user"]);
  }
});

test("feedback is marked once, and a mention of the marker is not feedback", () => {
  expect(markFeedback(markFeedback("a"))).toBe(markFeedback("a"));
  expect(isFeedback(`What does ${markFeedback("a")} mean?`)).toBe(false);
});

test("beside tool results, a host's tagged note is no user turn, and a person's words are", () => {
  const beside = (text) => kinds(anthropic, [user([toolResult("a"), { type: "text", text }])]);
  expect(beside("<reminder>\nThe list is empty.\n</reminder>")).toEqual(["result"]);
  expect(beside("No, use the other file.")).toEqual(["result", "user"]);
});

test("a picture alone is a user turn, and a picture in a result is kept", () => {
  const content = [{ type: "image", source: { data: "AAAA" } }];
  expect(
    readHistory(anthropic, [
      user(content),
      user([{ ...toolResult("a"), content, is_error: true }]),
    ]),
  ).toEqual([
    { kind: "user", text: "" },
    { kind: "result", id: "a", output: content, isError: true },
  ]);
});

test("a built-in Responses tool is named after its type", () => {
  const action = { command: ["ls"] };
  expect(readHistory(responses, [{ type: "local_shell_call", call_id: "a", action }])).toEqual([
    { kind: "call", id: "a", name: "local_shell", args: action, round: 1 },
  ]);
});

test("what is no list of messages is an empty history", () => {
  for (const messages of ["Hello", undefined, [null, 3, {}]])
    expect(kinds(responses, messages)).toEqual([]);
});
