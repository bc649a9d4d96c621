import { describe, expect, test } from "vitest";
import { formatEvent } from "../../src/protocols/framing.js";
import { haltReply } from "../../src/reply/ending.js";
import { Relay } from "../../src/reply/relay.js";
import {
  DIALECTS,
  EVERY_CHAT,
  GEMINI,
  HEALTHY,
  LLAMA,
  LOOP,
  LOOPING_ARGS,
} from "../support/upstream-events.js";
import { play, readBySdk, saidIn } from "./support.js";

const { anthropic, chat, responses } = DIALECTS;
const NOTICE = "[loopbrake] It was going in circles.";
const ending = () => ({ notice: NOTICE });

const ORDINARY = {
  chat: { choices: [{ finish_reason: "stop" }] },
  responses: { status: "completed" },
  anthropic: { stop_reason: "end_turn" },
  ollama: { done_reason: "stop" },
  gemini: { candidates: [{ finishReason: "STOP" }] },
};

const STOPS = [{ text: LOOP }, { reasoning: LOOP }, { text: "Saving.", args: LOOPING_ARGS }];

describe.each(EVERY_CHAT)("$name: with a notice", (dialect) => {
  test.each([true, false])(
    "a stop is an ordinary finish that ends in it (streamed: %s)",
    (streamed) => {
      for (const script of STOPS) {
        const body = play(dialect, [dialect.events(script)], { ending, streamed }).body();
        expect(body).toMatchObject({ ...ORDINARY[dialect.name], loopbrake: { action: "stop" } });
        expect(saidIn(dialect, body).at(-1)).toEqual(["text", expect.stringMatching(/circles\.$/)]);
      }
    },
  );

  test("a halt says it once", () => {
    const finding = { action: "stop", rule: "turn-budget", message: "Over budget." };
    const body = JSON.parse(haltReply(dialect.protocol, {}, "id", finding, ending()).body);
    expect(body).toMatchObject({ ...ORDINARY[dialect.name], loopbrake: finding });
    expect(saidIn(dialect, body)).toEqual([["text", NOTICE]]);
  });
});

test.each([chat, responses, anthropic])("$name: the real SDK reads a notice", async (dialect) => {
  for (const script of STOPS) {
    const { text } = play(dialect, [dialect.events(script)], { ending, streamed: true });
    const reply = await readBySdk(dialect.name, text);
    expect(reply).toMatchObject(ORDINARY[dialect.name]);
    expect(saidIn(dialect, reply).at(-1)[1]).toContain(NOTICE);
  }
});

test("a notice is not hidden in a think tag that the stop left open", () => {
  const { choices } = play(chat, [chat.events({ text: `<think>${LOOP}` })], { ending }).body();
  expect(choices[0].message.content.split("</think>")[1].trim()).toBe(NOTICE);
});

test("before a notice, Responses' cut reasoning is never marked done", () => {
  const { events } = play(responses, [responses.events({ reasoning: LOOP })], {
    ending,
    streamed: true,
  });
  const done = events().filter(({ type }) => type === "response.output_item.done");
  expect(done.map(({ item }) => item.type)).toEqual(["message"]);
});

test.each([true, false])("llama.cpp's /completion ends at a limit (streamed: %s)", (streamed) => {
  expect(play(LLAMA, [LLAMA.events({ text: LOOP })], { streamed }).body()).toMatchObject({
    ...{ content: expect.stringContaining(LOOP.slice(0, 200)), stop: true, stop_type: "limit" },
    loopbrake: { action: "stop" },
  });
});

test.each([
  [30, { candidates: [{ finishReason: "MAX_TOKENS" }] }],
  [0, { error: { reason: "loopbrake_cut_tool_call" } }],
])("Vertex's streamed arguments, held for %i s, end in %j", (holdSeconds, last) => {
  const piece = (call) => ({
    candidates: [{ content: { parts: [{ functionCall: { ...call, willContinue: true } }] } }],
  });
  const pass = [piece({ name: "write" }), piece({ partialArgs: [{ stringValue: LOOP }] })];
  const { events, text } = play(GEMINI, [pass], { streamed: true, holdSeconds });
  expect(events().at(-1)).toMatchObject(last);
  expect(text.includes("functionCall")).toBe(holdSeconds === 0);
});

describe("while a call is held", () => {
  test.each([chat, anthropic])("$name: signs of life leave the reply whole", async (dialect) => {
    const { protocol } = dialect;
    let wire = "";
    const write = (text: string) => {
      wire += text;
    };
    const hold = { seconds: Infinity, bytes: Infinity };
    const relay = new Relay(protocol, protocol.framing, { forward: write, write }, hold);
    const reader = protocol.createReader();
    for (const event of dialect.events(HEALTHY)) {
      reader.read(event);
      relay.take(
        { kind: "event", event, bytes: formatEvent(protocol.framing, event) },
        reader.callOpen,
      );
      const before = wire.length;
      relay.keepAlive();
      expect(wire.length > before).toBe(reader.callOpen);
    }
    expect(saidIn(dialect, await readBySdk(dialect.name, wire)).at(-1)).toEqual(["call", "write"]);
  });

  test("the upstream's error is not held with it", () => {
    const error = { error: { message: "Out of memory" } };
    const pass = [
      ...chat.events({ args: HEALTHY.args }).slice(0, 3),
      error,
      ...chat.events({ text: LOOP }),
    ];
    expect(play(chat, [pass], { streamed: true }).events()[3]).toEqual(error);
  });
});
