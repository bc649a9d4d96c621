/** Any reply, split into any chunks as its server would, is assembled into that reply again. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseExactly, stringifyExactly } from "../../src/json/exact.js";
import { chatChunk, DIALECTS, GEMINI, LLAMA } from "../support/upstream-events.js";
import { play } from "./support.js";

const { anthropic, chat, completions, ollama, responses } = DIALECTS;

/** JSON text that `JSON.parse` and `JSON.stringify` would change. */
const number = fc.constantFrom(
  "1.0",
  "-0.0",
  "-0",
  "9007199254740993",
  "1e3",
  "1E-7",
  "0.10",
  "18446744073709551615",
  "7",
  "0.5",
);
const { object: objectText } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    number,
    fc.string().map(JSON.stringify),
    tie("list"),
    tie("object"),
  ),
  list: fc.array(tie("value"), { maxLength: 3 }).map((values) => `[${values}]`),
  object: fc
    .uniqueArray(
      fc.tuple(fc.constantFrom("b", "10", "2", "a", "text", "__proto__"), tie("value")),
      {
        selector: ([key]) => key,
      },
    )
    .map((members) => `{${members.map(([key, value]) => `"${key}":${value}`)}}`),
}));

/** Stands in a value for JSON text, which `write` puts in its place. */
const raw = (text: string) => `RAW${Buffer.from(text).toString("hex")}`;
const RAW = /"RAW([\da-f]+)"/g;
const unhex = (hex: string) => Buffer.from(hex, "hex").toString();
const write = (value) => JSON.stringify(value).replace(RAW, (_, hex) => unhex(hex));

/** Pieces often repeat, so that a rule which takes equal pieces for one is caught. */
const piece = fc.oneof(
  fc.constant("ha"),
  fc.string({ unit: "grapheme", minLength: 1, maxLength: 5 }),
);
const pieces = fc.array(piece, { minLength: 1, maxLength: 5 });
const few = (arbitrary) => fc.array(arbitrary, { maxLength: 3 });
const cutUp = (text: string, size: number) => text.match(new RegExp(`.{1,${size}}`, "gs"));
const call = fc.record({ args: objectText, size: fc.integer({ min: 1, max: 30 }) });
const listed = (name: string, list) => (list.length > 0 ? { [name]: list } : {});

function holds(dialect, arbitrary, make, settings = {}) {
  const property = fc.property(arbitrary, (given) => {
    const { whole, events } = make(given);
    const { text, status } = play(dialect, [events.map(write)], settings);
    expect([status, JSON.parse(text)]).toEqual([200, JSON.parse(write(whole))]);
    for (const [, hex] of JSON.stringify(whole).matchAll(RAW)) expect(text).toContain(unhex(hex));
  });
  fc.assert(property, { seed: 10, numRuns: 120 });
}

/** Merges lists in an order that `picks` chooses, and keeps the order within each. */
function interleave(lists, picks: number[]) {
  const left = lists.map((list) => [...list]);
  return lists.flat().map((_, at) => {
    const filled = left.filter((list) => list.length > 0);
    return filled[(picks[at] ?? 0) % filled.length].shift();
  });
}

function chatChoice({ text, blocks, details, calls, logprob, saysStop }, index: number) {
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
  const logprobOf = (token) => ({ token, logprob: raw(logprob) });
  const callOf = (at: number, args: string) => ({
    ...{ id: `call_${at}`, type: "function", function: { name: "f", arguments: args } },
    extra_content: { google: { thought_signature: "c2ln" } },
  });
  const detail = (at: number, said: string) => ({
    type: "reasoning.text",
    format: "v1",
    index: at,
    text: said,
  });
  const sealed = (at: number) => ({ type: "reasoning.encrypted", index: 0, data: `sealed${at}` });
  const message = {
    ...{ role: "assistant", content: text.join("") },
    ...listed(
      "thinking_blocks",
      blocks.map((block) => ({ type: "thinking", thinking: block.join(""), signature: "c2ln" })),
    ),
    ...(blocks.length > 0 ? { reasoning_content: blocks.flat().join("") } : {}),
    ...listed(
      "reasoning_details",
      details.flatMap((said, at) => [detail(at, said.join("")), sealed(at)]),
    ),
    ...listed(
      "tool_calls",
      calls.map(({ args }, at) => callOf(at, args)),
    ),
  };
  const deltas = (list) => list.map((delta) => ({ delta, logprobs: null }));
  const thinking = (said: string, signature: string) => ({
    reasoning_content: said,
    thinking_blocks: [{ type: "thinking", thinking: said, signature }],
  });
  const chunks = [
    ...deltas([
      { role: "assistant", content: null },
      ...blocks.flatMap((block) => [
        ...block.map((said) => thinking(said, "")),
        thinking("", "c2ln"),
      ]),
      ...details
        .flatMap((said, at) => [...said.map((each) => detail(at, each)), sealed(at)])
        .map((entry) => ({ reasoning_details: [entry] })),
    ]),
    ...text.map((content) => ({
      delta: { role: "assistant", content },
      logprobs: { content: [logprobOf(content)] },
      token_ids: [content.length],
    })),
    ...deltas(
      calls
        .flatMap(({ args, size }, at) => [
          { index: at, ...callOf(at, "") },
          ...cutUp(args, size).map((part) => ({ index: at, function: { arguments: part } })),
        ])
        .map((part) => ({ tool_calls: [part] })),
    ),
    { delta: {}, finish_reason: saysStop ? "stop" : finish_reason, stop_reason: 128_009 },
  ];
  return {
    whole: {
      ...{ index, message, finish_reason, stop_reason: 128_009 },
      logprobs: { content: text.map(logprobOf) },
      token_ids: text.map(({ length }) => length),
    },
    chunks: chunks.map((chunk) => ({ index, finish_reason: null, ...chunk })),
  };
}

test("chat completions, with the fields that other providers add", () => {
  const choice = fc.record({
    ...{ text: pieces, blocks: few(pieces), details: few(pieces), calls: few(call) },
    ...{ logprob: number, saysStop: fc.boolean() },
  });
  const reply = fc.record({
    ...{
      choices: fc.array(choice, { minLength: 1, maxLength: 3 }),
      picks: fc.array(fc.nat(), { size: "large" }),
    },
    ...{ citations: few(piece), own: objectText, cost: number },
  });
  holds(chat, reply, ({ choices, picks, citations, own, cost }) => {
    const made = choices.map(chatChoice);
    const every = {
      id: "c",
      created: 1,
      model: "m",
      citations,
      search_results: citations.map((url) => ({ url })),
    };
    const once = {
      prompt_token_ids: [1, 1],
      own: raw(own),
      usage: { total_tokens: 9, cost: raw(cost) },
    };
    const chunk = (list) => ({
      ...every,
      object: "chat.completion.chunk",
      choices: list,
      obfuscation: "x",
    });
    const streamed = interleave(
      made.map(({ chunks }) => chunks),
      picks,
    );
    return {
      whole: {
        ...every,
        ...once,
        object: "chat.completion",
        choices: made.map(({ whole }) => whole),
      },
      events: [
        ...streamed.map((each) => ({ ...chunk([each]), usage: null })),
        { ...chunk([]), ...once },
      ],
    };
  });
});

test("completions", () => {
  holds(completions, fc.tuple(pieces, objectText), ([text, top]) => {
    const body = (tokens, finish_reason) => {
      const logprobs = { tokens, top_logprobs: tokens.map(() => raw(top)) };
      return {
        object: "text_completion",
        choices: [{ index: 0, text: tokens.join(""), logprobs, finish_reason }],
      };
    };
    return {
      whole: body(text, "stop"),
      events: [...text.map((token) => body([token], null)), body([], "stop")],
    };
  });
});

test("Anthropic's messages", () => {
  const citation = (cited_text) => ({ type: "char_location", cited_text });
  const block = fc.oneof(
    pieces.map((said) => [
      { type: "thinking", thinking: said.join(""), signature: "c2ln" },
      { type: "thinking", thinking: "", signature: "" },
      ...said.map((thinking) => ({ type: "thinking_delta", thinking })),
      { type: "signature_delta", signature: "c2ln" },
    ]),
    pieces.map((said) => [
      { type: "text", text: said.join(""), citations: said.map(citation) },
      { type: "text", text: "", citations: null },
      ...said.flatMap((text) => [
        { type: "citations_delta", citation: citation(text) },
        { type: "text_delta", text },
      ]),
    ]),
    call.map(({ args, size }) => [
      { type: "tool_use", id: "t", name: "f", input: raw(args) },
      { type: "tool_use", id: "t", name: "f", input: {} },
      ...["", ...cutUp(args, size)].map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      })),
    ]),
    objectText.map((content) =>
      Array(2).fill({ type: "web_fetch_tool_result", content: raw(content) }),
    ),
  );
  holds(anthropic, fc.array(block, { maxLength: 5 }), (blocks) => {
    const message = { id: "m", type: "message", role: "assistant", content: [], stop_reason: null };
    return {
      whole: {
        ...{ ...message, content: blocks.map(([whole]) => whole), stop_reason: "end_turn" },
        usage: { input_tokens: 3, output_tokens: 9 },
      },
      events: [
        {
          type: "message_start",
          message: { ...message, usage: { input_tokens: 3, output_tokens: 1 } },
        },
        ...blocks.flatMap(([, content_block, ...deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
        {
          type: "message_delta",
          delta: { stop_reason: "end_turn" },
          usage: { input_tokens: null, output_tokens: 9 },
        },
      ],
    };
  });
});

test("an Anthropic message that comes whole in its first event", () => {
  const message = { content: [{ type: "tool_use", id: "t", input: {} }], stop_reason: "tool_use" };
  const events = [{ type: "message_start", message }, { type: "message_stop" }];
  expect(play(anthropic, [events]).body()).toEqual(message);
});

test("Responses", () => {
  holds(responses, fc.tuple(pieces, objectText, number), ([said, parameters, temperature]) => {
    const events = responses.events({ text: said.join("") });
    const own = { temperature: raw(temperature), tools: [{ parameters: raw(parameters) }] };
    return { whole: Object.assign(events.at(-1).response, own), events };
  });
});

test("Ollama's chat", () => {
  holds(ollama, fc.tuple(pieces, pieces, few(objectText)), ([thought, said, args]) => {
    const calls = args.map((text) => ({ function: { name: "f", arguments: raw(text) } }));
    const line = (message, more = { done: false }) => ({
      ...{ model: "m", message: { role: "assistant", content: "", ...message }, ...more },
    });
    const end = { done: true, done_reason: "stop", total_duration: raw("9007199254740993") };
    const logprobs = (tokens) => ({ logprobs: tokens.map((token) => ({ token })) });
    return {
      whole: line(
        { content: said.join(""), thinking: thought.join(""), ...listed("tool_calls", calls) },
        { ...end, ...logprobs(said) },
      ),
      events: [
        ...thought.map((thinking) => line({ thinking })),
        ...said.map((content) => line({ content }, { done: false, ...logprobs([content]) })),
        ...calls.map((each) => line({ tool_calls: [each] })),
        line({}, end),
      ],
    };
  });
});

test("Gemini's candidates", () => {
  const whole = (part) => ({ part, pieces: [part] });
  const inPieces = (said, more) => ({
    part: { text: said.join(""), ...more },
    pieces: said.map((text) => ({ text, ...more })),
  });
  const reply = fc.tuple(pieces, pieces, fc.option(fc.constantFrom("", "Done.")), few(objectText));
  holds(GEMINI, reply, ([thought, said, signed, args]) => {
    const parts = [
      inPieces(thought, { thought: true }),
      inPieces(said),
      ...(signed === null ? [] : [whole({ text: signed, thoughtSignature: "c2ln" })]),
      ...args.map((text) => whole({ functionCall: { name: "f", args: raw(text) } })),
    ];
    const body = (list, totalTokenCount: number, more?) => ({
      candidates: [
        { content: { role: "model", parts: list }, safetyRatings: [{ category: "A" }], ...more },
      ],
      usageMetadata: { totalTokenCount, promptTokensDetails: [{ modality: "TEXT" }] },
    });
    return {
      whole: body(
        parts.map(({ part }) => part),
        99,
        { finishReason: "STOP" },
      ),
      events: [
        ...parts.flatMap((each) => each.pieces).map((part, at) => body([part], at)),
        body([{ text: "" }], 99, { finishReason: "STOP" }),
      ],
    };
  });
});

test.each([true, false])("llama.cpp's /completion (return_tokens: %s)", (return_tokens) => {
  const make = ([said, temperature]) => {
    const end = (stream) => ({
      stop: true,
      generation_settings: { temperature: raw(temperature), stream },
    });
    return {
      whole: {
        content: said.join(""),
        tokens: return_tokens ? said.map(() => 5) : [],
        ...end(false),
      },
      events: [
        ...said.map((content) => ({ content, tokens: [5], stop: false })),
        { content: "", tokens: [], ...end(true) },
      ],
    };
  };
  holds(LLAMA, fc.tuple(pieces, number), make, { body: { return_tokens } });
});

test("any JSON is written as it was read", () => {
  const property = fc.property(objectText, (text) => stringifyExactly(parseExactly(text)) === text);
  fc.assert(property, { seed: 10, numRuns: 500 });
});

describe("chat completions", () => {
  const messageOf = (deltas, settings?) =>
    play(
      chat,
      [[...deltas.map((delta) => chatChunk(delta)), chatChunk({}, "stop")]],
      settings,
    ).body().choices[0];

  test("an unknown field of the deltas is joined, unless it is the same each time", () => {
    const deltas = ["a", "b"].map((plan) => ({
      plan,
      tier: "gold",
      own: { sources: ["x"], notes: [plan] },
    }));
    expect(messageOf(deltas).message).toMatchObject({
      plan: "ab",
      tier: "gold",
      own: { sources: ["x"], notes: ["a", "b"] },
    });
  });

  test("Mistral's parts are joined, though it switches to strings", () => {
    const thinking = (text) => [{ type: "thinking", thinking: [{ type: "text", text }] }];
    const contents = ["", thinking("h"), thinking("m"), [{ type: "text", text: "o" }], "k"];
    expect(messageOf(contents.map((content) => ({ content }))).message.content).toEqual([
      ...thinking("hm"),
      { type: "text", text: "ok" },
    ]);
  });

  test("a call that the request forced keeps the finish reason that OpenAI gives it", () => {
    const body = { tool_choice: { type: "function", function: { name: "f" } } };
    expect(messageOf([{ tool_calls: [{ id: "a" }] }], { body }).finish_reason).toBe("stop");
  });

  test("no text is null, but from llama.cpp it is the empty string", () => {
    const chunk = chatChunk({ content: null, reasoning_content: "Hm" }, "length");
    const contentOf = (event) => play(chat, [[event]]).body().choices[0].message.content;
    expect([contentOf(chunk), contentOf({ ...chunk, timings: {} })]).toEqual([null, ""]);
  });
});

const same = (body) => [body, body];

test.each([
  [
    "Groq",
    chat,
    502,
    { ...chatChunk({}, "stop"), x_groq: { error: "over_capacity" } },
    { error: { message: "over_capacity" } },
  ],
  [
    "OpenRouter",
    chat,
    429,
    { ...chatChunk({}, "error"), error: { code: 429 } },
    { error: { code: 429 } },
  ],
  ["a choice", chat, 503, { choices: [{ error: { code: 503 } }] }, { error: { code: 503 } }],
  ["LiteLLM", chat, 429, ...same({ error: { code: "429" } })],
  ["older vLLM", chat, 400, ...same({ object: "error", code: 400 })],
  ["Anthropic", anthropic, 529, ...same({ type: "error", error: { type: "overloaded_error" } })],
  [
    "Responses",
    responses,
    502,
    { type: "error", message: "No.", sequence_number: 2 },
    { error: { message: "No." } },
  ],
  ["Ollama", ollama, 500, ...same({ error: "The runner died." })],
  ["Gemini", GEMINI, 503, ...same({ error: { code: 503, status: "UNAVAILABLE" } })],
])(
  "an error in mid-stream from %s is the response that it would have been",
  (_, dialect, status, event, body) => {
    const played = play(dialect, [
      [...dialect.events({ text: "Half of an answer" }).slice(0, 2), event],
    ]);
    expect([played.status, played.body()]).toEqual([status, body]);
  },
);
