import { expect, test } from "vitest";
import { DIALECTS, EVERY_PROTOCOL, GEMINI, HEALTHY, LLAMA } from "../support/upstream-events.js";

const { chat, anthropic, ollama, responses } = DIALECTS;

test.each(EVERY_PROTOCOL)(
  "$name: one event says that a reply finished, and so does its body",
  (dialect) => {
    const { protocol } = dialect;
    const events = dialect.events(HEALTHY);
    expect(events.flatMap((event) => protocol.endingOf(event) ?? [])).toEqual(["finished"]);
    const reply = protocol.createReply();
    for (const event of events) reply.add(event);
    expect(protocol.endingOf(reply.assemble())).toBe("finished");
  },
);

test.each([
  [chat, { choices: [{ finish_reason: "length" }] }],
  [anthropic, { type: "message_delta", delta: { stop_reason: "max_tokens" } }],
  [anthropic, { type: "message", stop_reason: "model_context_window_exceeded" }],
  [responses, { response: { status: "incomplete", output: [] } }],
  [ollama, { done: true, done_reason: "length" }],
  [GEMINI, { candidates: [{ finishReason: "MAX_TOKENS" }] }],
  [LLAMA, { stop: true, stop_type: "limit" }],
])("a token limit is told from a finish (%#)", ({ protocol }, sent) => {
  expect(protocol.endingOf(sent)).toBe("token-limit");
});

test("each choice has its own ending, and an error is none", () => {
  const choices = ["error", "length"].map((finish_reason, index) => ({ index, finish_reason }));
  const endings = [0, 1, 2].map((choice) => chat.protocol.endingOf({ choices }, choice));
  expect(endings).toEqual([undefined, "token-limit", undefined]);
});

test("a response that used all its tokens met its limit, though it is called completed", () => {
  const { endingOf, shapingOf } = responses.protocol;
  const sent = { status: "completed", output: [], usage: { output_tokens: 5 } };
  const endings = [5, 6, null].map((most) =>
    endingOf(sent, 0, shapingOf({ max_output_tokens: most })),
  );
  expect(endings).toEqual(["token-limit", "finished", "finished"]);
});
