import { describe, expect, test } from "vitest";
import { readHistory } from "../../src/conversation/history.js";
import { anthropic } from "../../src/protocols/anthropic/index.js";
import { chat } from "../../src/protocols/chat/index.js";
import { ollama } from "../../src/protocols/ollama/index.js";
import { stopEvents } from "../../src/reply/ending.js";
import {
  chatChunk,
  DIALECTS,
  EVERY_CHAT,
  EVERY_PROTOCOL,
  HEALTHY,
} from "../support/upstream-events.js";

const finding = { action: "stop", rule: "period", message: "It repeats." };

const stop = (reply, unsent?) => stopEvents(reply, { finding, lane: "0.text" }, unsent);

function replyOf(protocol, events, options?) {
  const reply = protocol.createReply(options);
  for (const event of events) reply.add(event);
  return reply;
}

/** What an assembled body says, read back as the next request's history would be. */
const said = (protocol, body) => readHistory(protocol, protocol.messagesOfReply(body));

test.each(EVERY_CHAT)(
  "$name: events add up to the whole reply, and are left as they were",
  ({ protocol, events }) => {
    const given = events(HEALTHY);
    const reply = replyOf(protocol, given);
    const [reasoning, text, call] = said(protocol, reply.assemble());
    expect(reply.finished).toBe(true);
    expect([reasoning.text, text.text, call.name]).toEqual([
      HEALTHY.reasoning,
      HEALTHY.text,
      "write",
    ]);
    expect(typeof call.args === "string" ? call.args : JSON.stringify(call.args)).toBe(
      HEALTHY.args,
    );
    expect(given).toEqual(events(HEALTHY));
  },
);

test.each(EVERY_CHAT)(
  "$name: a stop at any event keeps the text so far, and no cut call",
  ({ protocol, events }) => {
    const all = events(HEALTHY);
    const reader = protocol.createReader();
    let text = "";
    for (const [at, event] of all.entries()) {
      const [delta] = reader.read(event);
      if (!delta) continue;
      if (delta.channel !== "tool-input") text += delta.text;
      const reply = replyOf(protocol, all.slice(0, at));
      expect(stop(reply, [event]).some((sent) => sent.loopbrake === finding)).toBe(true);
      const entries = said(protocol, reply.assemble());
      expect(entries.map((entry) => entry.text ?? entry.kind).join("")).toBe(text);
      expect(reply.assemble().loopbrake).toEqual(finding);
    }
  },
);

test.each(EVERY_PROTOCOL)(
  "$name: a stop needs none of the text to have been kept",
  ({ protocol, events }) => {
    const sent = events({ text: HEALTHY.text.repeat(4) }).slice(0, 6);
    const ending = (keepText) => stop(replyOf(protocol, sent, { keepText }));
    expect(ending(false)).toEqual(ending(true));
  },
);

test.each([DIALECTS.chat, DIALECTS.anthropic])(
  "$name: a receiver that has part of a call gets an error",
  ({ protocol, events }) => {
    const ending = stop(replyOf(protocol, events({ args: HEALTHY.args }).slice(0, 4)));
    expect(ending).toMatchObject([
      { error: { type: "loopbrake_cut_tool_call" }, loopbrake: finding },
    ]);
  },
);

describe("chat completions", () => {
  const reasons = (events) =>
    events.flatMap(({ choices }) => choices.map((choice) => choice.finish_reason));

  test.each([
    ["period", undefined, "repetition"],
    ["drift", "content_filter", "content_filter"],
    ["pass-budget", undefined, "length"],
    ["turn-budget", "stop", "length"],
  ])("%s with the finish reason %s ends in %s", (rule, finishReason, expected) => {
    const reply = replyOf(chat, [chatChunk({ content: "a" })]);
    expect(
      reasons(stopEvents(reply, { finding: { rule }, lane: "0.text" }, [], { finishReason })),
    ).toEqual([expected]);
  });

  test("only the choice that looped is said to have, and a finished one is left alone", () => {
    const chunks = [0, 1, 2].map((index) =>
      chatChunk({ content: "a" }, index ? null : "stop", index),
    );
    const reply = replyOf(chat, chunks);
    stopEvents(reply, { finding, lane: "2.text" });
    expect(reasons([reply.assemble()])).toEqual(["stop", "length", "repetition"]);
  });

  test("a last chunk that both loops and finishes does not pass for a normal finish", () => {
    const ending = stop(chat.createReply(), [chatChunk({ content: "aaaa" }, "stop")]);
    expect(reasons(ending)).toEqual([null, "repetition"]);
    expect(ending).toMatchObject([
      { choices: [{ delta: { content: "aaaa" } }] },
      { id: "chatcmpl-1" },
    ]);
  });

  test("a stopped reply has a usage, though the server never gave one", () => {
    const reply = replyOf(chat, [chatChunk({ content: "a" }), chatChunk({ content: "b" })]);
    stop(reply);
    expect(reply.assemble().usage).toMatchObject({ completion_tokens: 2 });
  });

  test("assembly keeps logprobs, usage and a provider's own fields", () => {
    const chunk = (token, finish = null) => ({
      ...chatChunk({}),
      provider: "p",
      choices: [
        {
          index: 0,
          delta: {
            role: "assistant",
            content: token,
            reasoning_details: [{ type: "r", index: 0, text: token }],
          },
          logprobs: { content: [{ token }] },
          finish_reason: finish,
        },
      ],
    });
    const usage = { total_tokens: 2 };
    const events = [chunk("a"), chunk("b", "stop"), { id: "", choices: [], usage }];
    expect(replyOf(chat, events).assemble()).toEqual({
      ...{
        id: "chatcmpl-1",
        object: "chat.completion",
        created: 1,
        model: "m",
        provider: "p",
        usage,
      },
      choices: [
        {
          index: 0,
          message: {
            role: "assistant",
            content: "ab",
            reasoning_details: [{ type: "r", index: 0, text: "ab" }],
          },
          logprobs: { content: [{ token: "a" }, { token: "b" }] },
          finish_reason: "stop",
        },
      ],
    });
  });

  test("a field named __proto__ reaches no prototype", () => {
    replyOf(chat, [JSON.parse('{"usage":{"__proto__":{"polluted":1}},"choices":[]}')]).assemble();
    expect({}.polluted).toBeUndefined();
  });
});

test("Anthropic's signature and token counts survive assembly", () => {
  expect(replyOf(anthropic, DIALECTS.anthropic.events(HEALTHY)).assemble()).toMatchObject({
    content: [{ signature: "c2ln" }, {}, {}],
    stop_reason: "tool_use",
    usage: { input_tokens: 3, output_tokens: 7 },
  });
});

test("Ollama's generate route ends in its own shape", () => {
  const reply = replyOf(ollama, [{ model: "m", response: "a", done: false }]);
  expect(stop(reply)).toEqual([
    { model: "m", response: "", done: true, done_reason: "repetition", loopbrake: finding },
  ]);
});
