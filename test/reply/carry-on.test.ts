/** With `trim` and `rescue`, a second request goes on with an answer that looped. */
import { expect, test } from "vitest";
import { ENDLESS, isCleanEnd, ONE_COPY } from "../support/loops.js";
import { DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { play } from "./support.js";

const { chat } = DIALECTS;
const REST = "\n\nThat prints the total.";
const messages = [{ role: "user", content: "How many?" }];

function carried(settings = {}, first = {}, second = { text: REST }, dialect = chat) {
  const passes = [{ text: ENDLESS, ...first }, second].map(dialect.events);
  return play(dialect, passes, { options: { trim: true }, rescue: "llama.cpp", ...settings });
}

test.each([
  [true, isCleanEnd],
  [false, (text) => text === ONE_COPY],
])("the model goes on from just what the client has (streamed: %s)", (streamed, isTrimmed) => {
  const played = carried({ streamed });
  const given = played.second.messages.at(-1);
  expect(given).toEqual({ role: "assistant", content: expect.toSatisfy(isTrimmed) });
  expect(played.second).toMatchObject({ temperature: 0.7, frequency_penalty: 0.5 });
  expect(played.outcome).toBe("rescued");
  expect(played.body()).toMatchObject({
    choices: [{ message: { content: given.content + REST }, finish_reason: "stop" }],
    loopbrake: { rule: "period", rescued: true },
  });
});

test("reasoning goes back once, where it came", () => {
  const { reasoning } = HEALTHY;
  expect(carried({}, { reasoning }).second.messages.at(-1)).toMatchObject({
    reasoning_content: reasoning,
    content: ONE_COPY,
  });
  for (const thought of [`<think>${reasoning}</think>\n`, `${reasoning}</think>\n`]) {
    expect(carried({}, { text: thought + ENDLESS }).second.messages.at(-1)).toEqual({
      role: "assistant",
      content: thought + ONE_COPY,
    });
  }
});

test("sampling that is looser already stays", () => {
  const { second } = carried({ body: { messages, temperature: 1.2, frequency_penalty: 0.1 } });
  expect(second).toMatchObject({ temperature: 1.2, frequency_penalty: 0.5 });
});

test("a second loop is trimmed too, and ends in the stop", () => {
  const played = carried({}, {}, { text: `\n${LOOP}` });
  const [{ message, finish_reason }] = played.body().choices;
  expect(message.content.trim()).toBe(`${ONE_COPY}\n${LOOP.slice(0, LOOP.indexOf(".") + 1)}`);
  expect([played.outcome, finish_reason]).toEqual(["stopped", "repetition"]);
});

test.each([
  ["no trim", { options: {} }],
  ["another server", { rescue: "vllm" }],
  ["a budget", { options: { trim: true, rules: { "pass-budget": { maxBytes: 100 } } } }],
  ["a schema", { body: { messages, response_format: { type: "json_schema" } } }],
  ["a grammar", { body: { messages, grammar: 'root ::= "a"+' } }],
  ["several choices", { body: { messages, n: 2 } }],
  ["a message of the caller's to continue", { body: { messages: [{ role: "assistant" }] } }],
])("with %s there is no second request", (_, settings) => {
  expect(carried(settings)).toMatchObject({ second: undefined, outcome: "stopped" });
});

test.each(["responses", "anthropic", "completions"])("nor is there on %s", (name) => {
  expect(carried({}, {}, undefined, DIALECTS[name]).second).toBeUndefined();
});
