import { describe, expect, test } from "vitest";
import { checkHistory } from "../../src/history/check.js";
import { protocolOfPath } from "../../src/protocols/index.js";
import { ModelRequest } from "../../src/protocols/model-request.js";
import { play } from "../reply/support.js";
import { DIALECTS, GEMINI, LLAMA, LOOP } from "../support/upstream-events.js";

const { anthropic, chat, completions, ollama, responses } = DIALECTS;
const NOTE = "<system-reminder>Go on.</system-reminder>";
const VERTEX = "/v1/projects/p/locations/l";

const requestOf = ({ protocol, path }, body, target = path) =>
  new ModelRequest(protocol, { target, body: JSON.stringify(body) });

const user = (content) => ({ role: "user", content });

test.each([
  ["/openai/v1/chat/completions", "chat"],
  ["/v1/completions", "completions"],
  ["/completion", "llama.cpp"],
  ["/infill", "llama.cpp"],
  ["/completions", undefined],
  ["/v1beta/models/gemini-2.5-pro:generateContent", "gemini"],
  [`${VERTEX}/publishers/google/models/gemini-2.5-pro:streamGenerateContent`, "gemini"],
  [`${VERTEX}/endpoints/42:generateContent`, "gemini"],
  ["/v1beta/models/gemini-2.5-pro:countTokens", undefined],
  ["/v1beta/models/gemini-2.5-pro:batchGenerateContent", undefined],
])("%s speaks %s", (path, name) => {
  expect(protocolOfPath(path)?.name).toBe(name);
});

test.each([
  [chat, { prompt_logprobs: 0 }],
  [chat, { kv_transfer_params: {} }],
  [LLAMA, { prompt: ["a", "b"] }],
  [LLAMA, { n_cmpl: 2 }],
  [GEMINI, { generationConfig: { responseModalities: ["AUDIO"] } }],
])("a request whose stream would lack something is not assembled (%#)", (dialect, body) => {
  const target = dialect.path.replace("streamG", "g");
  expect([body, {}].map((each) => requestOf(dialect, each, target).canAssemble)).toEqual([
    false,
    true,
  ]);
});

test("a body that is nested too deeply to search is left as it is", () => {
  const body = `{"stream":false,"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}`;
  const request = new ModelRequest(chat.protocol, { target: chat.path, body });
  expect(request.rewrite({ stream: true })).toBeUndefined();
});

describe("feedback", () => {
  const parts = (role, ...list) => ({ role, parts: list });
  const round = {
    chat: (id, output) => [
      { role: "assistant", tool_calls: [{ id, function: { name: "ls", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content: output },
    ],
    anthropic: (id, output) => [
      { role: "assistant", content: [{ type: "tool_use", id, name: "ls", input: {} }] },
      user([{ type: "tool_result", tool_use_id: id, content: output }]),
    ],
    responses: (call_id, output) => [
      { type: "function_call", call_id, name: "ls", arguments: "{}" },
      { type: "function_call_output", call_id, output },
    ],
    gemini: (_, output) => [
      parts("model", { functionCall: { name: "ls", args: {} }, thoughtSignature: "c2ln" }),
      parts("user", { functionResponse: { name: "ls", response: { output } } }),
    ],
  };

  /** What the upstream is sent. Under `strict`, the same call and result warn at the third time. */
  async function sent(dialect, messages) {
    const field = dialect.protocol.messagesField;
    const request = requestOf(dialect, { [field]: messages });
    const { advice } = await checkHistory(
      request.history(),
      { preset: "strict" },
      { allTurns: true },
    );
    const rewritten = request.rewrite({ advice });
    return rewritten ? JSON.parse(rewritten.body)[field] : [...messages];
  }

  const OUTPUTS = ["a.txt", [{ type: "text", text: "a.txt" }]];
  const CASES = [chat, anthropic, responses, GEMINI].flatMap((dialect) =>
    OUTPUTS.map((output) => ({ dialect, name: dialect.name, output })),
  );

  test.each(CASES)(
    "$name: it adds no message, and what the upstream has seen never changes (%#)",
    async ({ dialect, name, output }) => {
      const person = name === "gemini" ? parts("user", { text: "Look." }) : user("Look.");
      const steps = [output, output, output, "b.txt", "c.txt"].map((each, at) =>
        round[name](`c${at}`, each),
      );
      const messages = [];
      let seen = [];
      for (const added of [[person], ...steps, [person], round[name]("c9", "d.txt")]) {
        messages.push(...added);
        const now = await sent(dialect, messages);
        expect(now.slice(0, seen.length)).toEqual(seen);
        seen = now;
      }
      expect(seen.map(({ role }) => role)).toEqual(messages.map(({ role }) => role));
      expect(JSON.stringify(seen[6])).toMatch(/a\.txt.*\[loopbrake\] /);
    },
  );

  test("of a message's several results, it goes to the one named", () => {
    const result = (tool_use_id) => ({ type: "tool_result", tool_use_id });
    const request = requestOf(anthropic, {
      messages: [user("Go."), user([result("a"), result("b")])],
    });
    const { body } = request.rewrite({ advice: [{ at: 2, text: "Enough." }] });
    expect(JSON.parse(body).messages[1].content).toEqual([
      result("a"),
      { ...result("b"), content: "[loopbrake] Enough." },
    ]);
  });

  test.each([
    [chat, { role: "assistant", content: "I will." }, { role: "system", content: NOTE }],
    [
      responses,
      { role: "assistant", content: "I will." },
      user([{ type: "input_text", text: NOTE }]),
    ],
    [anthropic, { role: "assistant", content: "I will." }, user(NOTE)],
    [GEMINI, parts("model", { text: "I will." }), parts("user", { text: NOTE })],
  ])("on a reply with no call, it goes in the harness's note (%#)", (dialect, reply, note) => {
    const field = dialect.protocol.messagesField;
    const request = requestOf(dialect, { [field]: [{ role: "system" }, reply, note] });
    const at = request.history().findLastIndex(({ kind }) => kind === "note");
    const messages = JSON.parse(request.rewrite({ advice: [{ at, text: "Act." }] }).body)[field];
    expect(messages.slice(1).map(JSON.stringify)).toEqual([
      JSON.stringify(reply),
      expect.stringMatching(/Go on\..*\[loopbrake\] Act\./),
    ]);
  });

  test("it follows the output of a built-in Responses tool, which has no room for it", () => {
    const output = {
      type: "computer_call_output",
      call_id: "a",
      output: { type: "computer_screenshot" },
    };
    const { body } = requestOf(responses, { input: [output] }).rewrite({
      advice: [{ at: 0, text: "Enough." }],
    });
    expect(JSON.parse(body).input).toEqual([output, user("[loopbrake] Enough.")]);
  });
});

describe("Anthropic's thinking that has no signature", () => {
  const unsigned = { type: "thinking", thinking: "Hm.", signature: "" };
  const rewritten = (content) => {
    const text = requestOf(anthropic, { messages: [{ role: "assistant", content }] }).rewrite({});
    return text && JSON.parse(text.body).messages[0].content;
  };

  test("is taken out of a reply that a notice ended", () => {
    const ending = () => ({ notice: "[loopbrake] Stopped." });
    const { content } = play(anthropic, [anthropic.events({ reasoning: LOOP })], { ending }).body();
    expect(rewritten(content)).toEqual([{ type: "text", text: "\n\n[loopbrake] Stopped." }]);
  });

  test("is taken out from before signed thinking, as a rescue leaves it", () => {
    const signed = { ...unsigned, signature: "c2ln" };
    expect(rewritten([unsigned, signed])).toEqual([signed]);
  });

  test("is left alone for a server that signs nothing", () => {
    expect(rewritten([unsigned, { type: "text", text: "Yes." }])).toBeUndefined();
  });
});

describe("the prompt", () => {
  const promptOf = (dialect, body) => requestOf(dialect, body).summary.prompt;
  const system = { role: "system", content: "Be brief." };
  const content = (text) => ({ parts: [{ text }] });

  test.each([
    [chat, { messages: [system, user("Count.")] }],
    [ollama, { messages: [system, user("Count.")] }],
    [ollama, { system: "Be brief.", prompt: "Count." }],
    [responses, { instructions: "Be brief.", input: "Count." }],
    [responses, { input: [system, user([{ type: "input_text", text: "Count." }])] }],
    [anthropic, { system: [{ type: "text", text: "Be brief." }], messages: [user("Count.")] }],
    [GEMINI, { systemInstruction: content("Be brief."), contents: [content("Count.")] }],
    [completions, { prompt: "Be brief.\n\nCount." }],
    [LLAMA, { prompt: "Be brief.\n\nCount." }],
  ])("is the instructions and then the request (%#)", (dialect, body) => {
    expect(promptOf(dialect, body)).toBe("Be brief.\n\nCount.");
  });

  test("has this turn's results before the person's words, and never the model's own", () => {
    const result = (text) => ({ role: "tool", content: text });
    const messages = [
      user("One."),
      result("old"),
      { role: "assistant", content: LOOP },
      user("Two."),
      result("new"),
    ];
    expect(promptOf(chat, { messages })).toBe("One.\n\nnew\n\nTwo.");
  });

  test("leaves out a harness's manual", () => {
    const messages = [
      { role: "system", content: "Read up to 2000 lines. ".repeat(200) },
      user("Hi."),
    ];
    expect(promptOf(chat, { messages })).toBe("Hi.");
  });

  test("is bounded, and keeps both ends of a huge message", () => {
    const prompt = promptOf(chat, { messages: [user("Old."), user(`Start${"x".repeat(1e6)}end`)] });
    expect([prompt.slice(0, 5), prompt.slice(-3)]).toEqual(["Start", "end"]);
    expect(prompt.length).toBeLessThan(300_000);
  });
});
