import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatEvent } from "../../src/protocols/framing.js";
import { ModelRequest } from "../../src/protocols/model-request.js";
import { Relay } from "../../src/reply/relay.js";
import { ReplySession } from "../../src/reply/session.js";
import {
  atTokenLimit,
  COPY,
  CUT_SHORT,
  ENDLESS,
  isCleanEnd,
  ONE_COPY,
  OPENING,
} from "../support/loops.js";
import {
  chatChunk,
  DIALECTS,
  EVERY_CHAT,
  EVERY_PROTOCOL,
  HEALTHY,
  LOOP,
  LOOPING_ARGS,
} from "../support/upstream-events.js";
import { cutAt, play, readBySdk, saidIn } from "./support.js";

const options = { trim: true };
const streamed = true;
const { chat } = DIALECTS;
const SENTENCE = LOOP.slice(0, LOOP.indexOf(". ") + 1);

const limited = (events) => JSON.parse(atTokenLimit(JSON.stringify(events)));
const chunksOf = (texts: string[]) => texts.map((content) => chatChunk({ content }));

/** What a reply's events add up to, on one channel. */
function textIn(dialect, played, wanted = "text"): string {
  const reader = dialect.protocol.createReader();
  const deltas = played.events().flatMap((event) => reader.read(event));
  return deltas.map(({ channel, text }) => (channel === wanted ? text : "")).join("");
}

/** A session on a relay, for looking at what the client has while the reply lasts. */
function openRelay({ protocol, path }) {
  const request = new ModelRequest(protocol, { target: path, body: "{}" }).summary;
  const sent: string[] = [];
  const sink = { forward: (text) => sent.push(text), write: (text) => sent.push(text) };
  const relay = new Relay(protocol, request.framing, sink, { seconds: 30, bytes: Infinity });
  const session = new ReplySession(protocol, relay, { request, options });
  const push = (event) =>
    session.push({ kind: "event", event, bytes: formatEvent(request.framing, event) });
  return { sent, session, push };
}

describe("a reply with no finding", () => {
  const stretch = fc.oneof(
    fc.lorem({ maxCount: 40 }),
    fc.constantFrom("\n", "<think>", "</think>", "\n```\n", "<thi", "再想一想。", "🙂"),
    fc
      .tuple(fc.constantFrom(COPY, `${SENTENCE} `, "再想一想，这个答案不对。"), fc.nat(20))
      .map(([copy, copies]) => `${copy.repeat(copies)}And that is all there is to say of it. `),
  );
  const text = fc.array(stretch, { maxLength: 6 }).map((stretches) => stretches.join(""));

  test("is the same with trim at any chunking, though much of it was held", () => {
    let held = 0;
    const property = fc.property(
      text,
      fc.array(fc.nat(3000), { maxLength: 200 }),
      (whole, cuts) => {
        const events = [...chunksOf(cutAt(whole, cuts)), chatChunk({}, "stop")];
        const plain = play(chat, [events], { streamed });
        fc.pre(plain.outcome === "guarded");
        const { sent, session, push } = openRelay(chat);
        const holds = events.map((event, at) => push(event) && sent.length <= at);
        if (holds.includes(true)) held++;
        expect(sent.join("")).toBe(plain.text);
        session.close();
      },
    );
    fc.assert(property, { seed: 21, numRuns: 300 });
    expect(held).toBeGreaterThan(50);
  });

  test.each(EVERY_PROTOCOL)("is the same in $name, streamed or not", (dialect) => {
    const script = fc.record({ reasoning: text, text, args: fc.constantFrom("", HEALTHY.args) });
    const property = fc.property(script, fc.boolean(), (given, streamed) => {
      const events = dialect.events(given);
      const plain = play(dialect, [events], { streamed });
      fc.pre(plain.outcome === "guarded");
      expect(play(dialect, [events], { streamed, options }).text).toBe(plain.text);
    });
    fc.assert(property, { seed: 21, numRuns: 25 });
  });
});

describe.each(EVERY_PROTOCOL)("$name", (dialect) => {
  test.each([
    ["a stop", dialect.events({ text: ENDLESS }), "stopped"],
    ["the token limit", limited(dialect.events({ text: CUT_SHORT })), "guarded"],
  ])("at %s, the text ends at a line, with its fence closed", (_, events, outcome) => {
    const stream = play(dialect, [events], { streamed, options });
    expect(stream.outcome).toBe(outcome);
    expect(textIn(dialect, stream)).toSatisfy(isCleanEnd);
    // Some protocols repeat the text in their last events.
    expect(stream.text).not.toContain(JSON.stringify(COPY.repeat(9)).slice(1, -1));
    expect(stream.text).toContain('"loopbrake":');
    expect(play(dialect, [events], { options }).text).toContain(JSON.stringify(ONE_COPY));
  });

  test("without trim, a loop at the token limit is named and left as it is", () => {
    const onFinding = vi.fn();
    const events = limited(dialect.events({ text: CUT_SHORT }));
    expect(textIn(dialect, play(dialect, [events], { streamed, onFinding }))).toBe(CUT_SHORT);
    expect(onFinding.mock.calls).toMatchObject([[{ action: "warn" }, {}]]);
  });

  test("a reply that ends by itself on a repeat is left whole", () => {
    const played = play(dialect, [dialect.events({ text: CUT_SHORT })], { streamed, options });
    expect(textIn(dialect, played)).toBe(CUT_SHORT);
  });

  test("a silent stream is kept alive, and gets what was held if the upstream breaks off", () => {
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => vi.useRealTimers());
    const { sent, session, push } = openRelay(dialect);
    const events = dialect.events({ text: CUT_SHORT }).slice(0, 100);
    for (const event of events) push(event);
    const before = sent.length;
    expect(before).toBeLessThan(60);
    vi.advanceTimersByTime(5000);
    push(events[99]);
    expect(sent).toHaveLength(before + 1);
    session.close();
    expect(sent).toHaveLength(102);
  });
});

describe.each(EVERY_CHAT)("$name", (dialect) => {
  test("reasoning is trimmed too", () => {
    const played = play(dialect, [dialect.events({ reasoning: LOOP })], { options });
    expect(saidIn(dialect, played.body())).toEqual([["reasoning", `${SENTENCE} `]]);
  });

  test("a loop in a call leaves the text before it whole, and no call", () => {
    const events = dialect.events({ text: CUT_SHORT, args: LOOPING_ARGS });
    expect(saidIn(dialect, play(dialect, [events], { options }).body())).toEqual([
      ["text", CUT_SHORT],
    ]);
  });
});

test.each([
  ["chat", ({ choices }) => choices[0].message.content],
  ["anthropic", ({ content }) => content[0].text],
  ["responses", ({ output }) => output[0].content[0].text],
])("the real SDK adds a trimmed %s stream up to the trimmed text", async (name, textOf) => {
  const dialect = DIALECTS[name];
  for (const events of [
    dialect.events({ text: ENDLESS }),
    limited(dialect.events({ text: CUT_SHORT })),
  ]) {
    const { text } = play(dialect, [events], { streamed, options });
    expect(textOf(await readBySdk(name, text))).toSatisfy(isCleanEnd);
  }
});

describe("reasoning that comes inline", () => {
  const thought = "<think>\nLet me see.\n</think>\n\n";
  const contentOf = (events, settings = {}) =>
    play(chat, events, { options, ...settings }).body().choices[0].message.content;

  test("stays, with the start of an answer that loops", () => {
    expect(contentOf([chat.events({ text: thought + ENDLESS })])).toBe(thought + ONE_COPY);
  });

  test("is closed if it loops, once, whatever follows", () => {
    const looping = chat.events({ text: `<think>\n${LOOP}` });
    const closed = `<think>\n${SENTENCE} \n</think>`;
    expect(contentOf([looping])).toBe(closed);
    expect(contentOf([looping], { ending: () => ({ notice: "No." }) })).toBe(`${closed}\n\nNo.`);
    const answer = chat.events({ text: "Five." });
    expect(contentOf([looping, answer], { rescue: "prefill" })).toBe(`${closed}\n\nFive.`);
  });

  test("loses its loop and not the answer, when both come in one event", () => {
    const events = chunksOf([`<think>\n${LOOP}</think>\n\nFive.`]);
    expect(contentOf([events])).toBe(`<think>\n${SENTENCE} \n</think>\n\nFive.`);
  });

  test("holds nothing back once the answer has begun", () => {
    const { sent, push } = openRelay(chat);
    for (const event of chunksOf(["<think>", CUT_SHORT, "</think>"])) push(event);
    expect(sent).toHaveLength(1);
    push(chatChunk({ content: "Five." }));
    expect(sent).toHaveLength(4);
  });
});

test("only the choice that looped is cut", () => {
  const pieces = ENDLESS.match(/.{1,12}/gs);
  const events = pieces.flatMap((content, n) => [
    chatChunk({ content: n < 200 ? `${(n * 7919) ** 2 % 100_003} ` : "" }, null, 0),
    chatChunk({ content }, null, 1),
  ]);
  const contents = (settings) =>
    play(chat, [events], { streamed, ...settings })
      .body()
      .choices.map(({ message }) => message.content);
  const [other, looped] = contents({ options });
  expect(other).toBe(contents({})[0]);
  expect(looped).toSatisfy(isCleanEnd);
});

test("a reply that is not streamed keeps one copy of a loop that is suspected late", () => {
  const lines = fc.sample(fc.lorem({ mode: "sentences", maxCount: 1 }), { seed: 21, numRuns: 120 });
  const copy = `${lines.join("\n")}\n`;
  const events = chunksOf(copy.repeat(20).match(/./gs));
  expect(copy.length).toBeGreaterThan(4000);
  const byPeriod = { ...options, rules: { drift: false, phrases: false } };
  const { content } = play(chat, [events], { options: byPeriod }).body().choices[0].message;
  expect(content.trim()).toBe(copy.trim());
});

test("reasoning that drafts the looping answer is left as it is", () => {
  const reasoning = `A draft: ${`${SENTENCE} `.repeat(20)}That will do.`;
  const played = play(chat, [chat.events({ reasoning, text: LOOP })], { options });
  const { message } = played.body().choices[0];
  expect(message.reasoning_content).toBe(reasoning);
  expect(message.content.trim()).toBe(SENTENCE);
});

test("a word that never ends is marked as cut", () => {
  const events = chat.events({ text: `It comes to 1${"0".repeat(60_000)}` });
  expect(play(chat, [events], { options }).body().choices[0].message.content).toBe(
    "It comes to 10…",
  );
});

test("text that reads like a role or a type changes neither", () => {
  const events = Array(9000).fill(chatChunk({ role: "assistant", content: "assistant" }));
  const roles = play(chat, [events], { streamed, options })
    .events()
    .map(({ choices }) => choices[0].delta.role);
  expect(new Set(roles)).toEqual(new Set(["assistant"]));
});

test("reasoning that the provider has signed is left whole", () => {
  const { anthropic } = DIALECTS;
  const events = limited(anthropic.events({ reasoning: CUT_SHORT }));
  const played = play(anthropic, [events], { streamed, options });
  expect(textIn(anthropic, played, "reasoning")).toBe(CUT_SHORT);
});

test("a budget cuts nothing, and closes the fence", () => {
  const rules = { "pass-budget": { maxBytes: 30 } };
  const played = play(chat, [chunksOf([OPENING])], { streamed, options: { trim: true, rules } });
  expect(textIn(chat, played)).toBe(`${OPENING}\`\`\``);
});

test("observe mode holds and cuts nothing", () => {
  const events = limited(chat.events({ text: CUT_SHORT }));
  const played = play(chat, [events], { streamed, options: { trim: true, mode: "observe" } });
  expect(played.text).toBe(play(chat, [events], { streamed }).text);
});
