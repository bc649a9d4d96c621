import { expect, test, vi } from "vitest";
import { RepeatedStopError, withRecovery } from "../../src/adapters/recovery/index.js";
import { guardStream } from "../../src/adapters/streams/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { markFeedback } from "../../src/conversation/feedback.js";
import { collect, HEALTHY, LOOP, ONCE, rejection, stopRecorder, tokens } from "./support/texts.js";
import { webStreamOf } from "./support/web-stream.js";

const QUESTION = Object.freeze([{ role: "user", content: "Which files changed?" }]);

/** A pass whose model writes the next of `replies` at each attempt. */
function passOf(replies: string[], guarding?) {
  return vi.fn(async ({ attempt }) =>
    (await collect(guardStream(webStreamOf(tokens(replies[attempt - 1])), guarding))).join(""),
  );
}

const retryRoles = (pass) => pass.mock.lastCall[0].messages.map(({ role }) => role);

test("a healthy pass runs once", async () => {
  const pass = passOf([HEALTHY]);
  expect(await withRecovery(QUESTION, pass)).toBe(HEALTHY);
  expect(pass.mock.calls).toEqual([[{ messages: QUESTION, attempt: 1 }]]);
});

test.each([
  ["text", LOOP],
  ["reasoning", `<think>${LOOP}`],
])("a loop in %s is retried with one copy of it and the feedback", async (_, loop) => {
  const { stops, onFinding } = stopRecorder();
  const pass = passOf([loop, HEALTHY], { onFinding });
  expect(await withRecovery(QUESTION, pass)).toBe(HEALTHY);
  expect(pass).toHaveBeenLastCalledWith({
    attempt: 2,
    messages: [
      ...QUESTION,
      { role: "assistant", content: ONCE },
      { role: "user", content: markFeedback(stops[0].feedback) },
    ],
  });
});

test("a cut tool call leaves no assistant message, since providers refuse an empty one", async () => {
  const pass = passOf([LOOP, HEALTHY], { channel: "tool-input" });
  await withRecovery(QUESTION, pass);
  expect(retryRoles(pass)).toEqual(["user", "user"]);
});

test("the second stop gives up with both findings", async () => {
  const pass = passOf([LOOP, `<think>${LOOP}`, HEALTHY]);
  const error = await rejection(withRecovery(QUESTION, pass));
  expect(error).toBeInstanceOf(RepeatedStopError);
  expect(error.findings.map(({ evidence }) => evidence.channel)).toEqual(["text", "reasoning"]);
  expect(error.cause.reasoning).toContain(ONCE);
  expect(pass).toHaveBeenCalledTimes(2);
});

test("a stop that an SDK has wrapped is still a stop", async () => {
  const pass = passOf([LOOP, HEALTHY]);
  const wrapping = (attempt) =>
    pass(attempt).catch((cause) => Promise.reject(new Error("failed", { cause })));
  expect(await withRecovery(QUESTION, wrapping)).toBe(HEALTHY);
});

test.each([1, 2])("another error at attempt %i passes through", async (failing) => {
  const error = new Error("rate limited");
  error.cause = error;
  const pass = passOf([LOOP]);
  const flaky = (next) => (next.attempt === failing ? Promise.reject(error) : pass(next));
  expect(await rejection(withRecovery(QUESTION, flaky))).toBe(error);
});

test("a turn that the agent guard has ended is not retried", async () => {
  const agent = await createAgentGuard({ rules: { "turn-budget": { maxBytes: 20 } } });
  const pass = passOf([HEALTHY, HEALTHY], agent);
  expect((await rejection(withRecovery(QUESTION, pass))).finding.rule).toBe("turn-budget");
  expect(pass).toHaveBeenCalledOnce();
});

test.each([
  [
    { rescue: "llama.cpp" },
    { role: "assistant", reasoning_content: ONCE, content: "" },
    { continue_final_message: "content", add_generation_prompt: false },
  ],
  [{ rescue: "prefill" }, { role: "assistant", content: `<think>\n${ONCE}\n</think>\n\n` }, {}],
  [
    { rescue: "llama.cpp", protocol: "anthropic" },
    {
      role: "assistant",
      content: [
        { type: "thinking", thinking: ONCE },
        { type: "text", text: "\n\n" },
      ],
    },
    undefined,
  ],
])("with %j, a loop in reasoning is closed and continued", async (options, turn, fields) => {
  const pass = passOf([LOOP, HEALTHY], { channel: "reasoning" });
  expect(await withRecovery(QUESTION, pass, options)).toBe(HEALTHY);
  expect(pass.mock.lastCall).toEqual([{ attempt: 2, messages: [...QUESTION, turn], fields }]);
});

test("an answer that has begun is asked for again, whatever the style", async () => {
  const pass = passOf([LOOP, HEALTHY]);
  await withRecovery(QUESTION, pass, { rescue: "vllm" });
  expect(retryRoles(pass)).toEqual(["user", "assistant", "user"]);
  expect(pass.mock.lastCall[0].fields).toBeUndefined();
});

test("Gemini's retry is made of contents", async () => {
  const pass = passOf([LOOP, HEALTHY]);
  await withRecovery([], pass, { protocol: "gemini" });
  expect(pass.mock.lastCall[0].messages).toMatchObject([
    { role: "model", parts: [{ text: ONCE }] },
    { role: "user" },
  ]);
});

test.each([
  [{ rescue: "llama" }, 'rescue must be "llama.cpp" or'],
  [
    { rescue: "vllm", protocol: "gemini" },
    'protocol must be "chat" or "responses" or "anthropic",',
  ],
])("%j is refused before any pass", async (options, message) => {
  const pass = passOf([HEALTHY]);
  await expect(withRecovery(QUESTION, pass, options)).rejects.toThrow(message);
  expect(pass).not.toHaveBeenCalled();
});
