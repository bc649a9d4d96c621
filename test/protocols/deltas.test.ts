import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chat } from "../../src/protocols/chat/index.js";
import { createEventParser } from "../../src/protocols/framing.js";
import { protocolOfEvent } from "../../src/protocols/index.js";
import { ollama } from "../../src/protocols/ollama/index.js";
import { responses } from "../../src/protocols/responses/index.js";
import { stopEvents } from "../../src/reply/ending.js";
import { ThinkSplitter } from "../../src/reply/think-tags.js";
import { ALL, chatChunk, DIALECTS, HEALTHY, WITH_TOOLS } from "../support/upstream-events.js";

/** Each lane's channel and whole text, in the order that the lanes began. */
function byLane(deltas) {
  const lanes = new Map();
  for (const { lane, channel, text } of deltas)
    lanes.set(lane, [channel, (lanes.get(lane)?.[1] ?? "") + text]);
  return [...lanes.values()];
}

function lanesOf(protocol, events) {
  const reader = protocol.createReader();
  return byLane(events.flatMap((event) => reader.read(event)));
}

const cutAt = (text: string, cuts: number[]) =>
  [0, ...cuts.toSorted((a, b) => a - b)].map((from, at, all) => text.slice(from, all[at + 1]));

test.each(WITH_TOOLS)(
  "$name: reasoning, text and a call each get a lane on their channel",
  ({ protocol, events }) => {
    expect(lanesOf(protocol, events(HEALTHY))).toEqual([
      ["reasoning", HEALTHY.reasoning],
      ["text", HEALTHY.text],
      ["tool-input", HEALTHY.args],
    ]);
  },
);

test.each(ALL)("$name: the events tell their protocol", ({ protocol, events }) => {
  expect(new Set(events(HEALTHY).map(protocolOfEvent).filter(Boolean))).toEqual(
    new Set([protocol]),
  );
});

test.each(ALL)(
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

test("Ollama's generate route has its text at the top", () => {
  expect(lanesOf(ollama, [{ thinking: "hm", response: "" }, { response: "ok" }])).toEqual([
    ["reasoning", "hm"],
    ["text", "ok"],
  ]);
});

describe("think tags", () => {
  const split = (chunks: string[]) => {
    const splitter = new ThinkSplitter("0");
    return byLane([...chunks.flatMap((chunk) => splitter.split(chunk)), ...splitter.flush()]);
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

test.each(ALL)(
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
