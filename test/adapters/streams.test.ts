import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import {
  createGuardTransform,
  guardStream,
  StreamStoppedError,
} from "../../src/adapters/streams/index.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import {
  BLOCK,
  collect,
  HEALTHY,
  LOOP,
  ONCE,
  rejection,
  stopRecorder,
  tokens,
} from "./support/texts.js";
import { webStreamOf } from "./support/web-stream.js";

describe.each([
  ["guardStream", guardStream],
  ["createGuardTransform", (stream, options?) => stream.pipeThrough(createGuardTransform(options))],
])("%s", (_, guarded) => {
  const read = (chunks, options?) => collect(guarded(webStreamOf(chunks), options));

  test("hands healthy chunks on as they came", async () => {
    const chunks = ["", ...tokens(HEALTHY), "<thi"];
    expect(await read(chunks)).toEqual(chunks);
  });

  test("a stop cancels the source, is reported once and keeps the text", async () => {
    const cancel = vi.fn();
    const stream = webStreamOf(tokens(LOOP), cancel);
    const { stops, onFinding } = stopRecorder();
    let seen = "";
    const reading = async () => {
      for await (const chunk of guarded(stream, { onFinding })) seen += chunk;
    };
    const error = await rejection(reading());
    await vi.waitFor(() => expect(cancel).toHaveBeenCalledOnce());
    expect(error).toBeInstanceOf(StreamStoppedError);
    expect(stops).toEqual([error.finding]);
    expect(error.text).toBe(LOOP.slice(0, seen.length + 8));
    expect(error.trimmed.text.trim()).toBe(ONCE);
  });

  test("bytes that split characters stop where the text would", async () => {
    const text = "再想一想，这个答案不对。".repeat(2000);
    const bytes = [...Buffer.from(text)].map((byte) => Uint8Array.of(byte));
    const [fromBytes, fromText] = await Promise.all([read(bytes), read([text])].map(rejection));
    expect(fromBytes.finding).toEqual(fromText.finding);
    expect(text.startsWith(fromBytes.text)).toBe(true);
  });

  test("<think> text is reasoning, and the channel option is obeyed", async () => {
    const thinking = await rejection(read(tokens(`<think>${LOOP}`)));
    const told = await rejection(read(tokens(LOOP), { channel: "reasoning" }));
    for (const { finding, text, trimmed } of [thinking, told]) {
      expect([finding.evidence.channel, text]).toEqual(["reasoning", ""]);
      expect(trimmed.reasoning).toContain(ONCE);
    }
  });

  test("observe mode reports the stop and lets everything through", async () => {
    const { stops, onFinding } = stopRecorder();
    expect((await read([LOOP, "end"], { mode: "observe", onFinding })).join("")).toBe(`${LOOP}end`);
    expect(stops).toMatchObject([{ enforced: false }]);
  });

  test("with an agent guard, each stream is a pass of its turn", async () => {
    const agent = await createAgentGuard();
    await rejection(read([LOOP], agent));
    await read([HEALTHY], agent);
    await rejection(read([LOOP], agent));
    expect(agent.halted).toBeFalsy();
    await rejection(read([LOOP], agent));
    expect(agent.halted.rule).toBe("repeated-stop");
  });

  test("a reader that leaves cancels the source", async () => {
    const cancel = vi.fn();
    const stream = webStreamOf(tokens(LOOP), cancel);
    for await (const _ of guarded(stream)) break;
    await vi.waitFor(() => expect(cancel).toHaveBeenCalledOnce());
  });

  test("the source's own error passes through", async () => {
    const error = new Error("connection reset");
    expect(await rejection(read(["a", error]))).toBe(error);
  });

  test("a bad option is thrown at once, and a bad chunk is named", async () => {
    expect(() => guarded(webStreamOf([]), { preset: "lax" })).toThrow(/preset/);
    expect(await rejection(read([{ delta: "a" }]))).toMatchObject({ code: "BAD_CHUNK" });
  });

  test("logging a redacted stop shows none of the text", async () => {
    const error = await rejection(read([LOOP], { redact: true }));
    expect(inspect(error, { depth: 9 }) + JSON.stringify(error)).not.toContain(BLOCK.slice(4, 20));
  });
});

test("a promise of a stream is refused with a hint", () => {
  expect(() => guardStream(Promise.resolve(webStreamOf([])))).toThrow(/await it first/);
});
