import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { looping, times } from "../scan/made-up.js";
import { otlp, recordSpans, SDKS } from "./otel-sdk.js";
import { entriesIn, read, scanned } from "./read.js";
import { jsonLines } from "./samples.js";

const build = {
  passes: [
    { reasoning: "Look first", text: "Listing", calls: [["bash", "ls"]] },
    {
      calls: [
        ["bash", "make"],
        ["sh", "pwd"],
      ],
    },
    { text: "It fails" },
  ],
  async bash({ command }) {
    if (command === "make") throw new Error("no rule");
    return "a.c\nb.c";
  },
};

const BUILD_STORY = [
  "user Build it",
  "reasoning Look first",
  "text Listing",
  'call bash {"command":"ls"}',
  "result a.c\nb.c",
  'call bash {"command":"make"}',
  'call sh {"command":"pwd"}',
  "result no rule",
  expect.stringMatching(/^result .*unavailable tool 'sh'/),
  "text It fails",
];

const stuck = { ...build, passes: times(30, () => ({ calls: [["bash", "make"]] })) };

describe.each(Object.entries(SDKS))("a real trace with %s", (_, sdk) => {
  const record = (...loops) =>
    recordSpans(sdk, (loop) => Promise.all(loops.map((settings) => loop(settings))));

  test.each([false, true])("tells the whole run, with streaming %s", async (stream) => {
    const spans = await record({ ...build, stream });
    expect(await read(otlp(spans))).toEqual({ runs: [["otel", BUILD_STORY]], problems: [] });
  });

  test("reads the same from spans in any order, an export a line, some of them twice", async () => {
    const spans = await record(build, build);
    const shuffled = fc.shuffledSubarray([...spans, spans[0]], { minLength: spans.length + 1 });
    const property = fc.asyncProperty(shuffled, async (order) => {
      expect(await read(order.map((span) => otlp([span])).join("\n"))).toEqual({
        runs: times(2, () => ["otel", BUILD_STORY]),
        problems: [],
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("halts the stuck trace of a file, and only that", async () => {
    const { runs } = await scanned(otlp(await record(stuck, build)));
    expect(runs.map(({ steps, stopped }) => [steps, stopped]).sort()).toEqual([
      [3, false],
      [30, true],
    ]);
  });

  test("takes a pass with no tools for a generation, with its prompt", async () => {
    const text = otlp(await record({ prompt: "Think", passes: [{ text: looping() }] }));
    expect((await read(text)).runs).toEqual([["otel", ["prompt Think", `text ${looping()}`]]]);
    expect((await scanned(text)).runs).toMatchObject([{ kind: "generation", stopped: true }]);
  });

  test("puts an agent that a tool ran under its parent", async () => {
    const spans = await recordSpans(sdk, (loop) =>
      loop({ passes: [{ calls: [["bash", "delegate"]] }], bash: () => loop(stuck) }),
    );
    expect((await scanned(otlp(spans))).runs).toMatchObject([
      { steps: 1, stopped: false, children: [{ steps: 30, stopped: true, subagent: true }] },
    ]);
  });

  test.each([
    [{ recordInputs: false, recordOutputs: false }, /without content .* cannot be checked/],
    [{ recordOutputs: false }, /without content \(no .*gen_ai\.tool\.call/],
  ])("says that %j left it without content", async (flags, message) => {
    const passes = times(30, (index) => ({ calls: [["bash", `cat ${index}.c`]] }));
    const { runs, problems } = await read(otlp(await record({ ...build, passes, ...flags })));
    expect({ runs, problems }).toEqual({ runs: [], problems: [expect.stringMatching(message)] });
  });
});

describe("spans as other instrumentations write them", () => {
  function anyValue(value) {
    if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
    if (typeof value === "object") return { kvlistValue: { values: keyValues(value) } };
    if (typeof value === "number") return { intValue: String(value) };
    return typeof value === "string" ? { stringValue: value } : { boolValue: value };
  }
  const keyValues = (object) =>
    Object.entries(object).map(([key, value]) => ({ key, value: anyValue(value) }));
  const nanoseconds = (second) => `${1_800_000_000 + second}000000000`;
  const span = (start, operation, attributes, more = {}) => ({
    traceId: "t1",
    spanId: `s${start}`,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(start + 1),
    attributes: keyValues({ "gen_ai.operation.name": operation, ...attributes }),
    ...more,
  });
  const tool = (start, args, result, more) =>
    span(
      start,
      "execute_tool",
      {
        "gen_ai.tool.name": "find",
        "gen_ai.tool.call.arguments": args,
        ...(result && { "gen_ai.tool.call.result": result }),
      },
      more,
    );
  const message = (role, ...parts) => ({
    role,
    parts: parts.map((part) => (typeof part === "string" ? { type: "text", content: part } : part)),
  });
  const chat = (start, input, output, more) =>
    span(
      start,
      "chat",
      { "gen_ai.input.messages": input, "gen_ai.output.messages": [output] },
      more,
    );
  const request = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  const file = (...spans) => JSON.stringify(request(...spans), null, 1);
  const stories = async (...spans) => (await read(file(...spans))).runs.map(([, story]) => story);
  const asked = message("user", "Find it");
  const call = { type: "tool_call", id: "c", name: "find", arguments: { page: 1 } };

  test("arguments are the same as a kvlistValue and as JSON text", async () => {
    const args = { page: 2, tags: ["a"], exact: true, range: { from: 1 } };
    const step = [`call find ${JSON.stringify(args)}`, 'result {"hits":0}'];
    expect(
      await stories(tool(1, args, { hits: 0 }), tool(2, JSON.stringify(args), '{"hits":0}')),
    ).toEqual([[...step, ...step]]);
  });

  test("a span's status makes its result a failure", async () => {
    const status = { code: "STATUS_CODE_ERROR", message: "denied" };
    expect(await entriesIn(file(tool(1, {}, undefined, { status })), "result")).toMatchObject([
      { output: "denied", isError: true },
    ]);
  });

  test("executions that overlap are one round", async () => {
    const long = tool(1, {}, "a", { endTimeUnixNano: nanoseconds(4) });
    const calls = await entriesIn(file(long, tool(2, {}, "b"), tool(4, {}, "c")), "call");
    expect(calls.map(({ round }) => round === calls[0].round)).toEqual([true, true, false]);
  });

  test("a pass that was traced alone brings its turn's earlier steps", async () => {
    const answered = message("tool", { type: "tool_call_response", id: "c", response: "none" });
    const earlier = [
      message("system", "Be brief"),
      message("user", "Hi"),
      message("assistant", "Hello"),
    ];
    const input = [...earlier, asked, message("assistant", call), answered];
    expect(await stories(chat(1, input, message("assistant", "Nothing")))).toEqual([
      ["user Find it", 'call find {"page":1}', "result none", "text Nothing"],
    ]);
  });

  test("a prompt that is built afresh for each pass starts no turn", async () => {
    const spans = times(30, (index) => [
      chat(
        index * 2,
        [message("user", `Find it. This is try ${index}.`)],
        message("assistant", call),
      ),
      tool(index * 2 + 1, call.arguments, "none"),
    ]);
    expect((await scanned(file(...spans.flat()))).runs).toMatchObject([
      { steps: 30, stopped: true },
    ]);
  });

  test("what two instrumentations both recorded counts once", async () => {
    const reply = message("assistant", call);
    const spans = [
      chat(1, [asked], reply),
      chat(2, [asked], reply, { parentSpanId: "s1" }),
      tool(3, call.arguments, "none"),
      tool(4, call.arguments, "none", { parentSpanId: "s3" }),
    ];
    expect(await stories(...spans)).toEqual([
      ["user Find it", 'call find {"page":1}', "result none"],
    ]);
  });

  test("content may lie in an event, or only in the agent's span", async () => {
    const { attributes } = chat(1, [asked], message("assistant", "Here"));
    const inEvent = span(1, "chat", {}, { events: [{ attributes }] });
    const agent = span(1, "invoke_agent", {}, { events: [{ attributes }] });
    expect(await stories(inEvent)).toEqual([["prompt Find it", "text Here"]]);
    expect(await stories(agent)).toEqual([["prompt Find it", "text Here"]]);
  });

  test("spans that are each other's parents are still read", async () => {
    const [a, b] = [1, 2].map((start) =>
      span(start, "other", {}, { parentSpanId: `s${3 - start}` }),
    );
    expect(await stories(a, b, tool(3, {}, "a", { parentSpanId: "s1" }))).toEqual([
      ["call find {}", "result a"],
    ]);
  });

  test("calls with content are checked though the passes have none, with a note", async () => {
    expect(await scanned(file(span(1, "chat", {}), tool(2, {}, "a")))).toMatchObject({
      runs: [{ steps: 1 }],
      problems: [],
      notes: [expect.stringContaining("only its calls were checked")],
    });
  });

  test("a fault is named at the line where its trace begins", async () => {
    const cut = span(2, "chat", { "gen_ai.output.messages": '[{"role":"assi' }, { traceId: "t2" });
    const text = jsonLines([request(tool(1, {}, "a")), request(cut), { resourceLogs: [] }]);
    expect((await read(text)).problems).toEqual([expect.stringMatching(/^2: trace t2 .* cut off/)]);
  });

  test("traces of something else are not clean", async () => {
    expect((await read(file(span(1, "embeddings", {})))).problems).toEqual([
      "1: the traces have no spans of a model, a tool or an agent",
    ]);
  });
});
