import { AIMessage, HumanMessage, ToolMessage } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { checkMessages } from "../../src/adapters/history/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { markFeedback } from "../../src/conversation/feedback.js";
import { readHistory } from "../../src/conversation/history.js";
import { halts } from "../../src/core/verdict.js";
import { ANY_FORMAT } from "../../src/history/formats/index.js";

const strict = { preset: "strict" };
const user = (content) => ({ role: "user", content });
const args = { path: "a" };
const json = JSON.stringify(args);

/** A person's message, and one call with its result. */
const FORMATS = {
  "OpenAI chat": [
    user,
    (id, output) => [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id, function: { name: "ls", arguments: json } }],
      },
      { role: "tool", tool_call_id: id, content: output },
    ],
  ],
  Ollama: [
    user,
    (_, output) => [
      {
        role: "assistant",
        content: "",
        tool_calls: [{ function: { name: "ls", arguments: args } }],
      },
      { role: "tool", tool_name: "ls", content: output },
    ],
  ],
  Responses: [
    (text) => user([{ type: "input_text", text }]),
    (call_id, output) => [
      { type: "reasoning", summary: [] },
      { type: "function_call", call_id, name: "ls", arguments: json },
      { type: "function_call_output", call_id, output },
    ],
  ],
  Anthropic: [
    user,
    (id, content) => [
      { role: "assistant", content: [{ type: "tool_use", id, name: "ls", input: args }] },
      user([{ type: "tool_result", tool_use_id: id, content }]),
    ],
  ],
  Gemini: [
    (text) => ({ role: "user", parts: [{ text }] }),
    (_, output) => [
      { role: "model", parts: [{ functionCall: { name: "ls", args } }] },
      { role: "user", parts: [{ functionResponse: { name: "ls", response: { output } } }] },
    ],
  ],
  "the AI SDK": [
    user,
    (toolCallId, value) => [
      {
        role: "assistant",
        content: [{ type: "tool-call", toolCallId, toolName: "ls", input: args }],
      },
      {
        role: "tool",
        content: [
          { type: "tool-result", toolCallId, toolName: "ls", output: { type: "text", value } },
        ],
      },
    ],
  ],
  "version 4 of the AI SDK": [
    user,
    (toolCallId, result) => [
      { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName: "ls", args }] },
      { role: "tool", content: [{ type: "tool-result", toolCallId, toolName: "ls", result }] },
    ],
  ],
  LangChain: [
    (text) => new HumanMessage(text),
    (id, content) => [
      new AIMessage({ content: "", tool_calls: [{ id, name: "ls", args }] }),
      new ToolMessage({ tool_call_id: id, content }),
    ],
  ],
  "the Agents SDK": [
    user,
    (callId, text) => [
      { type: "function_call", callId, name: "ls", arguments: json },
      { type: "function_call_result", callId, name: "ls", output: { type: "text", text } },
    ],
  ],
};

const stepsIn = ([person, step], outputs) => [
  person("Go."),
  ...outputs.flatMap((output, id) => step(`${id}`, output)),
];
const same = (count) => Array(count).fill("a.txt");

describe.each(Object.entries(FORMATS))("the messages of %s", (_, format) => {
  const actionOn = async (messages) => (await checkMessages(messages, strict)).action;

  test("get the verdict on their latest round", async () => {
    const actions = [0, 2, 3, 5, 7].map((count) => actionOn(stepsIn(format, same(count))));
    expect(await Promise.all(actions)).toEqual(["continue", "continue", "warn", "stop", "stop"]);
  });

  test("are judged on what their results say", async () => {
    const fresh = [..."abcdefghijklmnopqrstuvwx"].map((letter) => `${letter.repeat(3)}.txt`);
    const verdicts = [fresh, same(fresh.length)].map((outputs) =>
      checkMessages(stepsIn(format, outputs)),
    );
    expect((await Promise.all(verdicts)).map(halts)).toEqual([false, true]);
  });

  test("keep a call's arguments", () => {
    const [, call] = readHistory(ANY_FORMAT, stepsIn(format, same(1)));
    expect([args, json]).toContainEqual(call.args);
  });

  test("resume for a person, and not for a harness", async () => {
    const actionAfter = (text) => actionOn([...stepsIn(format, same(5)), format[0](text)]);
    expect(await actionAfter("Try again.")).toBe("continue");
    expect(await actionAfter("<system-reminder>Try again.</system-reminder>")).toBe("stop");
  });
});

const chat = FORMATS["OpenAI chat"];

test("feedback that the server put in a result does not make that result new", async () => {
  const outputs = same(5).with(2, `a.txt\n\n${markFeedback("Do something else.")}`);
  expect((await checkMessages(stepsIn(chat, outputs), strict)).action).toBe("stop");
});

test("a call that has yet to run can be blocked", async () => {
  const options = { ...strict, rules: { "identical-call": false, stagnation: false } };
  expect((await checkMessages(stepsIn(chat, same(6)).slice(0, -1), options)).action).toBe("block");
});

test("observe mode continues, and onFinding hears only of the latest round", async () => {
  const onFinding = vi.fn();
  const verdict = await checkMessages(stepsIn(chat, same(5)), {
    ...strict,
    mode: "observe",
    onFinding,
  });
  expect(verdict.action).toBe("continue");
  expect(onFinding.mock.calls).toMatchObject([[{ action: "stop", enforced: false }]]);
});

test("a Gemini reply that came back empty is still a message", async () => {
  const messages = [...stepsIn(FORMATS.Gemini, same(5)), { role: "model", parts: [] }];
  expect((await checkMessages(messages, strict)).action).toBe("stop");
});

test("what it cannot read is refused by name", async () => {
  const uiMessage = { role: "assistant", parts: [{ type: "tool-ls", input: args }] };
  await expect(checkMessages([user("Go."), uiMessage])).rejects.toThrow("messages[1]");
  await expect(checkMessages({ messages: [] })).rejects.toThrow("a list of messages");
  await expect(checkMessages([], await createAgentGuard())).rejects.toThrow("not a guard");
  await expect(checkMessages([], { mode: "watch" })).rejects.toThrow("watch");
});

test.each([
  [
    "a part",
    (id, more) => [
      { role: "assistant", content: [{ type: "tool_use", id, name: "ls", input: {} }] },
      {
        role: "user",
        content: [
          {
            type: "tool_result",
            tool_use_id: id,
            content: ["a.txt", ...more].map((text) => ({ type: "text", text })),
          },
        ],
      },
    ],
  ],
  [
    "a field of Gemini's response",
    (_, [loopbrake]) => [
      { role: "model", parts: [{ functionCall: { name: "ls" } }] },
      {
        parts: [
          {
            functionResponse: {
              name: "ls",
              response: { files: 1, ...(loopbrake && { loopbrake }) },
            },
          },
        ],
      },
    ],
  ],
])("feedback that was added as %s changes no verdict", async (_, step) => {
  const plain = [];
  const advised = [];
  let verdict = { action: "continue" };
  while (verdict.action !== "stop") {
    const id = `${plain.length}`;
    plain.push(...step(id, []));
    verdict = await checkMessages(plain);
    advised.push(...step(id, verdict.feedback ? [`[loopbrake] ${verdict.feedback}`] : []));
    expect(await checkMessages(advised)).toEqual(verdict);
  }
});

test.each([
  { role: "assistant", refusal: "No." },
  { role: "assistant", audio: { id: "a" } },
  { role: "model" },
])("%j is a reply, though it has no content", async (reply) => {
  expect(await checkMessages([reply])).toEqual({ action: "continue" });
});
