import { describe, expect, test } from "vitest";
import { isFeedback } from "../../src/conversation/feedback.js";
import { readHistory } from "../../src/conversation/history.js";
import { RESCUE_STYLES } from "../../src/protocols/rescue.js";
import { styleOn } from "../../src/reply/rescue.js";
import { skipReasoning } from "../../src/reply/second-pass.js";
import {
  chatChunk,
  DIALECTS,
  EVERY_CHAT,
  GEMINI,
  HEALTHY,
  LLAMA,
  LOOP,
  LOOPING_ARGS,
} from "../support/upstream-events.js";
import { cutAt, play, readBySdk, saidIn } from "./support.js";

const { anthropic, chat, completions, responses } = DIALECTS;
const WORK = "Three were sold, which leaves eleven. ";
const STUCK = { reasoning: WORK + LOOP };
const ANSWER = { text: HEALTHY.text, args: HEALTHY.args };

/** The second request's events, which have ids of their own. */
const secondPass = (dialect, script) =>
  JSON.parse(JSON.stringify(dialect.events(script)).replace(/(cmpl-|resp_|msg_|gen_)1/g, "$12"));

const rescue = (dialect, first, second, settings = {}) =>
  play(
    dialect,
    [dialect.events(first), Array.isArray(second) ? second : secondPass(dialect, second)],
    {
      rescue: "ask",
      ...settings,
    },
  );

const outputTokens = ({ usage, usageMetadata, eval_count }) =>
  usage?.completion_tokens ??
  usage?.output_tokens ??
  usageMetadata?.candidatesTokenCount ??
  eval_count;

const CASES = EVERY_CHAT.flatMap((dialect) =>
  [true, false].map((streamed) => ({ dialect, name: dialect.name, streamed })),
);

describe.each(CASES)("$name, streamed: $streamed", ({ dialect, streamed }) => {
  const expectOrdinaryStop = ({ outcome, body, text }) => {
    expect(outcome).toBe("stopped");
    expect(body().loopbrake.action).toBe("stop");
    expect(text).not.toContain("rescued");
    expect(saidIn(dialect, body()).map(([kind]) => kind)).not.toContain("call");
  };

  test("the client gets one reply: the first id, both passes' tokens and the second's ending", () => {
    const { outcome, body, text } = rescue(dialect, STUCK, ANSWER, { streamed });
    const alone = play(dialect, [dialect.events(ANSWER)]).body();
    const endingOf = ({ choices, candidates, stop_reason, status, done_reason }) =>
      choices?.[0].finish_reason ??
      candidates?.[0].finishReason ??
      stop_reason ??
      status ??
      done_reason;

    expect(outcome).toBe("rescued");
    expect(saidIn(dialect, body())).toEqual([
      // OpenAI would refuse a cut reasoning item in the next request.
      ...(dialect === responses
        ? []
        : [["reasoning", expect.stringContaining(WORK + LOOP.slice(0, 200))]]),
      ["text", HEALTHY.text],
      ["call", "write"],
    ]);
    expect(body().loopbrake).toMatchObject({ rescued: true, evidence: { channel: "reasoning" } });
    expect(endingOf(body())).toBe(endingOf(alone));
    expect(body().id ?? body().responseId).toBe(alone.id ?? alone.responseId);
    expect(text).not.toMatch(/(cmpl-|resp_|gen_)2/);
    expect(outputTokens(body())).toBeGreaterThan(20 + (outputTokens(alone) ?? 0));
  });

  test.each([
    ["loops in its reasoning", STUCK],
    ["loops in its answer", { text: LOOP }],
    ["loops in a call", { args: LOOPING_ARGS }],
    ["ends with no answer", { reasoning: "Hm." }],
    ["is empty", []],
    ["is an error", [dialect.protocol.error("overloaded", "Try later.")]],
    ["breaks off", secondPass(dialect, { text: HEALTHY.text }).slice(0, 2)],
  ])("a second pass that %s ends in the ordinary stop", (_, second) => {
    expectOrdinaryStop(rescue(dialect, STUCK, second, { streamed }));
  });

  test("a second request that is refused leaves the reply as it would be with no rescue", () => {
    const refused = play(dialect, [dialect.events(STUCK)], { rescue: "ask", streamed });
    expect(refused.second).toBeDefined();
    expect(refused.text).toBe(play(dialect, [dialect.events(STUCK)], { streamed }).text);
  });

  test("reasoning in the text is closed before the answer", () => {
    const { body } = rescue(dialect, { text: `<think>${LOOP}` }, { text: "Eleven." }, { streamed });
    const said = saidIn(dialect, body()).map(([, text]) => text);
    expect(said.join("")).toMatch(/^<think>Wait[^<]*\n<\/think>\n\nEleven\.$/);
  });

  test.each([
    ["opens the tag", "<think>", {}],
    ["is in a tag that the template opened", "", { channel: "reasoning" }],
    ["opens the tag, under trim", "<think>", { trim: true }],
  ])("a second pass that %s puts no more reasoning in the answer", (_, tag, options) => {
    const second = { text: `${tag}\nOnce more, then.\n</think>\n\nEleven <b>left</b>.` };
    const reply = rescue(dialect, { text: tag + LOOP }, second, { streamed, options });
    const said = saidIn(dialect, reply.body()).map(([, text]) => text);
    expect(reply.outcome).toBe("rescued");
    expect(said.join("").split("</think>").slice(1)).toEqual(["\n\nEleven <b>left</b>."]);
    expect(reply.text).not.toContain("Once more");
  });
});

test.each([chat, responses, anthropic])("$name: the real SDK reads one reply", async (dialect) => {
  const second = { reasoning: "So.", ...ANSWER };
  const { text, events } = rescue(dialect, STUCK, second, { streamed: true });
  expect(saidIn(dialect, await readBySdk(dialect.name, text)).slice(-2)).toEqual([
    ["text", HEALTHY.text],
    ["call", "write"],
  ]);
  expect(events().filter((event) => event.loopbrake)).toHaveLength(1);
  expect(
    events().filter((event) => dialect.protocol.opens?.(event) ?? event.choices[0]?.delta.role),
  ).toHaveLength(1);
});

test.each([
  [" <think>a</think>\n<think>b</think> c <think>", "c <think>"],
  ["<thin ice", "<thin ice"],
  ["<think>a </ think> b", ""],
])("of %j the answer is %j, wherever it is cut", (text, answer) => {
  for (let at = 0; at < text.length; at++) {
    const skip = skipReasoning(false);
    expect(
      cutAt(text, [at, at + 3])
        .map((piece) => skip(piece))
        .join(""),
    ).toBe(answer);
  }
});

test("Responses' events are numbered on without a gap", () => {
  const numbers = rescue(responses, STUCK, ANSWER, { streamed: true })
    .events()
    .map((event) => event.sequence_number);
  expect(numbers).toEqual([...numbers.keys()]);
});

test.each([
  [anthropic, { type: "content_block_stop", index: 7 }],
  [responses, { type: "response.output_item.done", item: { id: "rs_2", type: "reasoning" } }],
])("llama.cpp's closing of the reasoning that it was given is left out (%#)", (dialect, echo) => {
  const second = secondPass(dialect, ANSWER);
  const wire = (events) => rescue(dialect, STUCK, events, { streamed: true }).text;
  expect(wire(second.toSpliced(-2, 0, echo))).toBe(wire(second));
});

test("llama.cpp's echo of a partial turn in the closing of a Responses message is cut away", () => {
  const second = JSON.stringify(secondPass(responses, ANSWER));
  const echoing = second.replaceAll(
    `"text":"${ANSWER.text}`,
    `"text":"<think>Hm.</think>${ANSWER.text}`,
  );
  const wire = (events: string) =>
    rescue(responses, STUCK, JSON.parse(events), { streamed: true }).text;
  expect(echoing).not.toBe(second);
  expect(wire(echoing)).toBe(wire(second));
});

const LIST = { type: "local_shell_call", id: "sh_1", call_id: "sh_1", action: { command: ["ls"] } };

test.each([
  [chat, [chatChunk({ tool_calls: [{ id: "a", function: { name: "ls" } }] }, "tool_calls")]],
  [DIALECTS.ollama, [{ message: { tool_calls: [{ function: { name: "ls" } }] }, done: true }]],
  [
    GEMINI,
    [
      {
        candidates: [
          { content: { parts: [{ functionCall: { name: "ls" } }] }, finishReason: "STOP" },
        ],
      },
    ],
  ],
  [
    responses,
    [
      { type: "response.output_item.added", output_index: 0, item: LIST },
      { type: "response.output_item.done", output_index: 0, item: LIST },
      { type: "response.completed", response: { status: "completed", output: [LIST] } },
    ],
  ],
])("a call that comes whole, with no text, is an answer (%#)", (dialect, second) => {
  const { outcome, body } = rescue(dialect, STUCK, second);
  expect([outcome, saidIn(dialect, body()).at(-1)[0]]).toEqual(["rescued", "call"]);
});

test("a cost is summed however its number is written", () => {
  const costing = (delta, reason) =>
    JSON.stringify(chatChunk(delta, reason)).replace("{", '{"usage":{"cost":2.50},');
  const passes = [
    [costing({ reasoning: "Hm. " }), chatChunk(STUCK)],
    [costing({ content: "11" }, "stop")],
  ];
  expect(play(chat, passes, { rescue: "ask" }).body().usage).toEqual({ cost: 5 });
});

test("Gemini's usage tells of a rescue, since Google's SDK drops the other field", () => {
  expect(rescue(GEMINI, STUCK, ANSWER).body().usageMetadata.loopbrake.rescued).toBe(true);
});

test("a last chunk that both loops and finishes is no rescue", () => {
  const { outcome, text } = rescue(chat, STUCK, [chatChunk({ content: LOOP }, "stop")]);
  expect([outcome, text.includes("rescued")]).toEqual(["stopped", false]);
});

describe("the second request", () => {
  const secondOf = (dialect, style, script = STUCK) =>
    play(dialect, [dialect.events(script)], { rescue: style }).second;

  test.each([
    ...[chat, responses, anthropic].map((dialect) => [dialect.name, RESCUE_STYLES, dialect]),
    ["ollama", ["prefill", "ask"], DIALECTS.ollama],
    ["gemini", ["ask"], GEMINI],
  ])("of %s, in the styles %j, has the reasoning with its loop trimmed", (_, styles, dialect) => {
    expect(RESCUE_STYLES.filter((style) => secondOf(dialect, style))).toEqual(styles);
    for (const style of styles) {
      const { protocol } = dialect;
      const [question, kept, ...rest] = readHistory(
        protocol,
        secondOf(dialect, style)[protocol.messagesField],
      );
      expect(question).toEqual({ kind: "user", text: "How many?" });
      expect(kept.text).toContain(WORK.trim());
      expect(kept.text.length).toBeLessThan(200);
      expect(rest.some(({ text }) => isFeedback(text))).toBe(styleOn(protocol, style) === "ask");
    }
  });

  test.each([
    ["llama.cpp", { continue_final_message: "content", add_generation_prompt: false }],
    ["vllm", { continue_final_message: true, add_generation_prompt: false }],
    ["prefill", {}],
    ["ask", {}],
  ])("in the style %s adds the fields %j", (style, fields) => {
    expect(secondOf(chat, style)).toEqual({ messages: expect.any(Array), ...fields });
    expect(secondOf(responses, style)).toEqual({ input: expect.any(Array), ...fields });
  });

  test("tells vLLM that its last item on Responses is unfinished, with the reasoning closed", () => {
    expect(secondOf(responses, "vllm").input.at(-1)).toMatchObject({
      ...{ type: "message", role: "assistant", status: "incomplete" },
      content: [{ text: expect.stringMatching(/^<think>\nThree.*<\/think>\n\n$/s) }],
    });
  });

  test.each([
    ["vLLM's Messages", anthropic, "vllm", "m"],
    ["gpt-oss on vLLM", chat, "vllm", "openai/gpt-oss-20b"],
    ["Ollama", DIALECTS.ollama, "prefill", "m"],
  ])("asks, since %s would open a new turn", (_, dialect, style, model) => {
    const body = { model, messages: [{ role: "user", content: "How many?" }] };
    const madeIn = (rescue) => play(dialect, [dialect.events(STUCK)], { rescue, body }).second;
    expect(madeIn(style)).toEqual(madeIn("ask"));
  });

  test("gives reasoning back in the text to a server that left it there", () => {
    const { messages } = secondOf(chat, "vllm", { text: `<think>${STUCK.reasoning}` });
    expect(messages.at(-1).content).toMatch(/^<think>\nThree[^<]*\n<\/think>\n\n$/);
  });

  test.each([
    ["vllm", ["user", "assistant"]],
    ["ask", ["user", "assistant", "user"]],
  ])("in the style %s takes in a message that the model was continuing", (style, roles) => {
    const messages = [
      { role: "user", content: "How many?" },
      { role: "assistant", content: "<think>\nLet me count." },
    ];
    const settings = { rescue: style, body: { messages } };
    const { second } = play(chat, [chat.events({ text: STUCK.reasoning })], settings);
    expect(second.messages.map(({ role }) => role)).toEqual(roles);
    expect(second.messages[1].content).toContain(`Let me count. ${WORK}`);
  });

  test.each([
    ["the loop is in the answer", chat, chat.events({ text: LOOP })],
    ["the answer has begun", chat, [chatChunk({ content: "It is" }), chatChunk(STUCK)]],
    ["the same event begins it", chat, [chatChunk({ ...STUCK, content: "It is" })]],
    ["a call has begun", chat, [chatChunk({ tool_calls: [{ id: "a" }] }), chatChunk(STUCK)]],
    ["there are two choices", chat, [chatChunk({ reasoning: "Hm" }, null, 1), chatChunk(STUCK)]],
    ["the request is a prompt", completions, completions.events({ text: `<think>${LOOP}` })],
    ["it is llama.cpp's prompt", LLAMA, LLAMA.events({ text: `<think>${LOOP}` })],
  ])("is not made when %s", (_, dialect, events) => {
    expect(play(dialect, [events], { rescue: "ask" })).toMatchObject({
      outcome: "stopped",
      second: undefined,
    });
  });
});

test("text that is kept for a rescue does not reach a listener that was to get none", () => {
  const heard = [];
  rescue(chat, STUCK, ANSWER, { onFinding: (_, { lanes }) => heard.push(lanes) });
  expect(heard.at(-1)).toEqual([]);
});
