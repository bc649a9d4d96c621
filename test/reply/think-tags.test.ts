import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ThinkSplitter } from "../../src/reply/think-tags.js";
import { DIALECTS, HEALTHY, LLAMA, LOOP } from "../support/upstream-events.js";
import { byLane, cutAt, play } from "./support.js";

describe("think tags", () => {
  const split = (chunks: string[]) => {
    const splitter = new ThinkSplitter("0");
    const deltas = [];
    const add = (delta) => deltas.push(delta);
    for (const chunk of chunks) splitter.split(chunk, add);
    splitter.flush(add);
    return byLane(deltas);
  };

  test.each([
    [
      "<think>a < b</think>yes",
      [
        ["reasoning", "<think>a < b</think>"],
        ["text", "yes"],
      ],
    ],
    [
      "so\n <think>hm",
      [
        ["text", "so\n "],
        ["reasoning", "<think>hm"],
      ],
    ],
    [
      "hm</think>yes</think>",
      [
        ["text", "hm</think>"],
        ["text", "yes</think>"],
      ],
    ],
    ["Use <think> and </think>.", [["text", "Use <think> and </think>."]]],
    ["Models write <think> first.", [["text", "Models write <think> first."]]],
    ["<thing> ends in\n<thi", [["text", "<thing> ends in\n<thi"]]],
  ])("%j, a character at a time", (text, lanes) => {
    expect(split([...text])).toEqual(lanes);
  });

  test("any cutting gives the same lanes, and loses nothing", () => {
    const words = fc.constantFrom("<think>", "</think>", "<", "</", "<th", "\n", " ", "x");
    const property = fc.property(fc.array(words), fc.array(fc.nat(60)), (parts, cuts) => {
      const text = parts.join("");
      const lanes = split(cutAt(text, cuts));
      expect(lanes).toEqual(split([text]));
      expect(lanes.map(([, lane]) => lane).join("")).toHaveLength(text.length);
    });
    fc.assert(property, { seed: 4, numRuns: 1000 });
  });
});

describe("reasoning that the template opened", () => {
  const { chat, completions } = DIALECTS;
  const user = { role: "user", content: "Why?" };
  const assistant = (content) => ({ role: "assistant", content });
  const channelOf = (dialect, script, settings) =>
    play(dialect, [dialect.events(script)], settings).body().loopbrake.evidence.channel;

  test.each([
    ["a prompt ends in the tag", completions, { body: { prompt: "<|assistant|><think>\n" } }],
    ["llama.cpp's prompt does", LLAMA, { body: { prompt: "assistant\n<think>\nOkay," } }],
    ["a partial turn does", chat, { body: { messages: [user, assistant("<think>\n")] } }],
    [
      "the last reply closed it",
      chat,
      { body: { messages: [user, assistant("a</think>b"), user] } },
    ],
    [
      "the request switches reasoning on",
      chat,
      { body: { messages: [user], chat_template_kwargs: { enable_thinking: true } } },
    ],
    ["the options say so", chat, { options: { channel: "reasoning" } }],
  ])("is reasoning up to the closing tag when %s", (_, dialect, settings) => {
    expect(channelOf(dialect, { text: LOOP }, settings)).toBe("reasoning");
    expect(channelOf(dialect, { text: `Hm.</think>${LOOP}` }, settings)).toBe("text");
  });

  test.each(["What does <think> mean?", "<think>\n\n</think>\n\n"])("%j opens none", (prompt) => {
    expect(channelOf(completions, { text: LOOP }, { body: { prompt } })).toBe("text");
  });

  test("is not shown by a last reply that only quotes the closing tag", () => {
    const messages = [user, assistant("Cut the text at `</think>`."), user];
    expect(channelOf(chat, { text: LOOP }, { body: { messages } })).toBe("text");
  });

  test("is not looked for in the text of a server that sends reasoning apart", () => {
    const script = { reasoning: HEALTHY.reasoning, text: LOOP };
    expect(channelOf(chat, script, { options: { channel: "reasoning" } })).toBe("text");
    const messages = [user, { ...assistant("So."), reasoning_content: "Hm." }, user];
    const body = { messages, chat_template_kwargs: { thinking: true } };
    expect(channelOf(chat, { text: LOOP }, { body })).toBe("text");
  });

  test("with no sign in the request, still leaves the answer a guard of its own", () => {
    const options = { rules: { "pass-budget": { maxBytes: { text: 70 } } } };
    const outcome = (tag: string) =>
      play(chat, [chat.events({ text: HEALTHY.reasoning + tag + HEALTHY.reasoning })], { options })
        .outcome;
    expect([outcome("</think>"), outcome("</other>")]).toEqual(["guarded", "stopped"]);
  });
});
