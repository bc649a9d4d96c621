import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chat } from "../../src/protocols/chat/index.js";
import { createEventParser } from "../../src/protocols/framing.js";
import { protocolOfEvent } from "../../src/protocols/index.js";
import { ollama } from "../../src/protocols/ollama/index.js";
import { responses } from "../../src/protocols/responses/index.js";
import { stopEvents } from "../../src/reply/ending.js";
import { byLane, cutAt } from "../reply/support.js";
import {
  chatChunk,
  DIALECTS,
  EVERY_CHAT,
  EVERY_PROTOCOL,
  HEALTHY,
} from "../support/upstream-events.js";

function lanesOf(protocol, events) {
  const reader = protocol.createReader();
  return byLane(events.flatMap((event) => reader.read(event)));
}

test.each(EVERY_CHAT)(
  "$name: reasoning, text and a call each get a lane on their channel",
  ({ protocol, events }) => {
    expect(lanesOf(protocol, events(HEALTHY))).toEqual([
      ["reasoning", HEALTHY.reasoning],
      ["text", HEALTHY.text],
      ["tool-input", HEALTHY.args],
    ]);
  },
);

test.each(EVERY_PROTOCOL)("$name: the events tell their protocol", ({ protocol, events }) => {
  expect(new Set(events(HEALTHY).map(protocolOfEvent).filter(Boolean))).toEqual(
    new Set([protocol]),
  );
});

test.each(EVERY_PROTOCOL)(
  "$name: no damage to an event or a message makes anything throw",
  ({ protocol, events }) => {
    const damage = (value, pick, junk) => {
      if (pick() % 6 === 0) return junk[pick() % junk.length];
      if (Array.isArray(value)) return value.map((item) => damage(item, pick, junk));
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, damage(item, pick, junk)]),
      );
    };
    const junk = fc.array(fc.jsonValue({ maxDepth: 2 }), { minLength: 1 });
    const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat())), junk, (picks, values) => {
      const damaged = events(HEALTHY).map((event) =>
        damage(event, () => picks.next().value, values),
      );
      const reply = protocol.createReply();
      for (const event of damaged.slice(0, -4)) reply.add(event);
      const stop = { finding: { rule: "period" }, lane: "0.text" };
      expect(stopEvents(reply, stop, damaged.slice(-4), { notice: "Stopped." })).not.toEqual([]);
      const whole = reply.assemble();
      for (const message of [whole, whole.message, ...damaged.map((event) => event?.item)])
        protocol.entries(message);
      for (const [, text] of lanesOf(protocol, damaged)) expect(text).toBeTypeOf("string");
    });
    fc.assert(property, { seed: 4, numRuns: 60 });
  },
);

describe("chat completions", () => {
  const call = (fields) => chatChunk({ tool_calls: [fields] });

  test("interleaved choices stay apart", () => {
    const events = ["a", "b", "c", "d"].map((content, at) => chatChunk({ content }, null, at % 2));
    expect(lanesOf(chat, events)).toEqual([
      ["text", "ac"],
      ["text", "bd"],
    ]);
  });

  test("reasoning sent under both of its names is read once", () => {
    const events = [
      chatChunk({ reasoning: "a", reasoning_content: "a" }),
      chatChunk({ reasoning: "b" }),
    ];
    expect(lanesOf(chat, events)).toEqual([["reasoning", "ab"]]);
  });

  test("reasoning that comes as a list of details or blocks is read, and only once", () => {
    const deltas = [
      { reasoning_details: [{ type: "reasoning.text", text: "a" }] },
      { reasoning_details: [{ type: "reasoning.encrypted", data: "AAAA" }] },
      { reasoning_details: [{ type: "reasoning.summary", summary: "b" }], reasoning: null },
      { reasoning_details: [{ type: "reasoning.text", text: "c" }], reasoning: "c" },
      { thinking_blocks: [{ type: "thinking", thinking: "d" }] },
    ];
    expect(
      lanesOf(
        chat,
        deltas.map((delta) => chatChunk(delta)),
      ),
    ).toEqual([["reasoning", "abcd"]]);
  });

  test("content that is a list of parts is read", () => {
    const content = [
      { type: "thinking", thinking: [{ type: "text", text: "hm" }] },
      { type: "text", text: "o" },
    ];
    expect(lanesOf(chat, [chatChunk({ content }), chatChunk({ content: "k" })])).toEqual([
      ["reasoning", "hm"],
      ["text", "ok"],
    ]);
  });

  test.each([0, undefined])(
    "calls that all have the index %s are told apart by their ids",
    (index) => {
      const events = ["a", "b"].flatMap((id) => [
        call({ index, id, function: { name: "f", arguments: id } }),
        call({ index, function: { arguments: "!" } }),
      ]);
      expect(lanesOf(chat, events)).toEqual([
        ["tool-input", "a!"],
        ["tool-input", "b!"],
      ]);
    },
  );

  test("a call is open from its first chunk until its choice finishes", () => {
    const reader = chat.createReader();
    const open = DIALECTS.chat
      .events({ text: "hi", args: "{}" })
      .map((event) => reader.read(event) && reader.callOpen);
    expect(open).toEqual([false, false, true, true, false, false]);
  });
});

test("Responses items with ids but no indexes stay apart", () => {
  const events = ["a", "b", "a"].map((id) => ({
    type: "response.output_text.delta",
    item_id: id,
    delta: id,
  }));
  expect(lanesOf(responses, events)).toEqual([
    ["text", "aa"],
    ["text", "b"],
  ]);
});

test.each([
  [{ type: "response.shell_call_command.delta", command_index: 0 }],
  [{ type: "response.custom_tool_call_input.delta" }],
  [{ type: "response.apply_patch_call_operation_diff.delta" }],
])("Responses' %j is a tool's input", (event) => {
  const events = ["l", "s"].map((delta) => ({ ...event, output_index: 0, delta }));
  expect(lanesOf(responses, events)).toEqual([["tool-input", "ls"]]);
});

test("each command of a shell call has its own lane", () => {
  const event = { type: "response.shell_call_command.delta", output_index: 0, delta: "ls" };
  const events = [0, 1].map((command_index) => ({ ...event, command_index }));
  expect(lanesOf(responses, events)).toHaveLength(2);
});

test("Ollama's generate route has its text at the top", () => {
  expect(lanesOf(ollama, [{ thinking: "hm", response: "" }, { response: "ok" }])).toEqual([
    ["reasoning", "hm"],
    ["text", "ok"],
  ]);
});

test.each(EVERY_PROTOCOL)(
  "$name: text cut anywhere parses to the same events",
  ({ protocol, events, wire }) => {
    const text = wire(HEALTHY).trimEnd().replaceAll("\n", "\r\n");
    const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      const parsed = [];
      const parser = createEventParser(protocol.framing, {
        onEvent: (event) => parsed.push(event),
      });
      for (const chunk of cutAt(text, cuts)) parser.feed(chunk);
      parser.flush();
      expect(parsed).toEqual(events(HEALTHY));
    });
    fc.assert(property, { seed: 4, numRuns: 30 });
  },
);
