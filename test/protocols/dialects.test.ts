/** Streams in which real servers depart from the protocol that they speak. */
import { expect, test } from "vitest";
import { play, saidIn } from "../reply/support.js";
import { chatChunk, DIALECTS, LOOP, LOOPING_ARGS } from "../support/upstream-events.js";

const { chat, responses } = DIALECTS;

test.each([
  ["a content_index that rises with each token", (_, at) => ({ content_index: at })],
  ["reasoning under another name", () => ({ type: "response.reasoning.delta" })],
])("a loop in Responses is stopped despite %s", (_, change) => {
  const events = responses
    .events({ reasoning: LOOP })
    .map((event, at) => (event.delta ? { ...event, ...change(event, at) } : event));
  const { outcome, body } = play(responses, [events]);
  expect(outcome).toBe("stopped");
  expect(saidIn(responses, body())).toEqual([
    ["reasoning", expect.stringContaining(LOOP.slice(0, 200))],
  ]);
});

function argumentsOf(pieces: string[], common = {}) {
  const chunks = pieces.map((piece) =>
    chatChunk({ tool_calls: [{ ...common, function: { name: "weather", arguments: piece } }] }),
  );
  const { choices } = play(chat, [[...chunks, chatChunk({}, "stop")]]).body();
  return choices[0].message.tool_calls.map((call) => call.function.arguments);
}

test.each([{}, { id: "" }, { index: 0 }])("whole calls that have only %j stay apart", (common) => {
  const calls = ['{"city":"Oslo"}', '{"city":"Lima"}', "{}"];
  expect(argumentsOf(calls, common)).toEqual(calls);
});

test("a call whose every piece repeats its name stays one", () => {
  expect(argumentsOf(['{"at":{}', ',"in":', "{}", "}"])).toEqual(['{"at":{},"in":{}}']);
  expect(argumentsOf(["{}", ""])).toEqual(["{}"]);
});

test("a call of Responses that comes with no deltas is judged before it is done", () => {
  const events = responses.events({ args: LOOPING_ARGS }).filter(({ delta }) => !delta);
  const { outcome, text } = play(responses, [events], { streamed: true });
  expect(outcome).toBe("stopped");
  expect(text).not.toContain("response.output_item.done");
});

const messageOf = (deltas) =>
  play(chat, [[...deltas.map((delta) => chatChunk(delta)), chatChunk({}, "stop")]]).body()
    .choices[0].message;

test("a tool's name that comes in pieces is joined", () => {
  const deltas = ["get_", "weather"].map((name) => ({ tool_calls: [{ function: { name } }] }));
  expect(messageOf(deltas).tool_calls).toMatchObject([{ function: { name: "get_weather" } }]);
});

test("entries of reasoning that share an index each keep their signature", () => {
  const entry = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
  const pieces = [
    { text: "a" },
    { signature: "A" },
    { text: "b" },
    { signature: "B" },
    { text: "" },
  ];
  const deltas = pieces.map((piece) => ({ reasoning_details: [entry(piece)] }));
  expect(messageOf(deltas).reasoning_details).toEqual([
    entry({ text: "a", signature: "A" }),
    entry({ text: "b", signature: "B" }),
  ]);
});
