import { describe, expect, test } from "vitest";
import { chatChunks, jsonLines, sse } from "../transcripts/samples.js";
import { claudeSession, looping, readingStep, SHORT_COPIES } from "./made-up.js";
import { scanText } from "./scanned.js";

const text = looping(SHORT_COPIES);
const message = { role: "assistant", content: text };
const line = (record) => jsonLines([record]);

/** Each takes the format's word for how a reply ended, and is followed by its two words. */
const RECORDS = {
  "a data set's row": [(finish_reason) => line({ text, finish_reason }), "length", "stop"],
  "a chat completion": [
    (finish_reason) => line({ choices: [{ message, finish_reason }] }),
    ...["length", "stop"],
  ],
  "a request and its reply": [
    (finish_reason) =>
      line({
        request: { messages: [{ role: "user", content: "Go" }] },
        response: { choices: [{ message, finish_reason }] },
      }),
    ...["length", "stop"],
  ],
  "a chat stream": [
    (finish_reason) =>
      sse([
        ...chatChunks(text).slice(0, -1),
        { choices: [{ index: 0, delta: {}, finish_reason }] },
      ]),
    ...["length", "stop"],
  ],
  "a Responses reply": [
    (status) =>
      line({
        ...{ object: "response", status, output: [{ type: "message", ...message }] },
        incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null,
      }),
    ...["incomplete", "completed"],
  ],
  "an Anthropic reply": [
    (stop_reason) => line({ type: "message", ...message, stop_reason }),
    ...["max_tokens", "end_turn"],
  ],
  "a Gemini reply": [
    (finishReason) => line({ candidates: [{ content: { parts: [{ text }] }, finishReason }] }),
    ...["MAX_TOKENS", "STOP"],
  ],
  "an Ollama stream": [
    (done_reason) =>
      jsonLines([
        { model: "m", message, done: false },
        { model: "m", message: { ...message, content: "" }, done: true, done_reason },
      ]),
    ...["length", "stop"],
  ],
  "a Claude Code session": [
    (stop_reason) =>
      jsonLines([
        ...claudeSession([readingStep(1)]),
        { type: "assistant", sessionId: "s1", message: { id: "m", ...message, stop_reason } },
      ]),
    ...["max_tokens", "end_turn"],
  ],
};

describe.each(Object.entries(RECORDS))("a short loop in %s", (_, [record, limit, finished]) => {
  test("is named at a token limit, and where no ending is given", async () => {
    for (const [word, ending] of [[limit, "token-limit"], [null]]) {
      const run = await scanText(record(word));
      expect(run).toMatchObject({ stopped: false, endsInLoop: true, ending, savedBytes: 0 });
      expect(run.findings.at(-1)).toMatchObject({ atEnd: true, action: "warn", rule: "period" });
    }
  });

  test("is not, if the model finished", async () => {
    const run = await scanText(record(finished));
    expect(run).toMatchObject({ endsInLoop: false, recovered: false, ending: "finished" });
  });
});

test.each([
  [
    "reasoning that an answer follows",
    { content: `<think>${text}</think>Seven.`, role: "assistant" },
  ],
  [
    "a whole call",
    { role: "assistant", tool_calls: [{ function: { name: "write", arguments: text } }] },
  ],
])("a repeat in %s is no loop at the end", async (_, last) => {
  expect(await scanText(line({ messages: [last] }))).toMatchObject({
    passes: 1,
    endsInLoop: false,
  });
});

test("only a stopped pass that finished has recovered", async () => {
  const recovered = async (finish_reason) =>
    (await scanText(line({ text: looping(), finish_reason }))).recovered;
  expect(await Promise.all(["stop", "length", null].map(recovered))).toEqual([true, false, false]);
});
