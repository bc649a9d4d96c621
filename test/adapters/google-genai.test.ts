import { describe, expect, test, vi } from "vitest";
import { guardGoogleGenAI, StreamStoppedError } from "../../src/adapters/google-genai/index.js";
import { guardOpenAI } from "../../src/adapters/openai/index.js";
import { endless, playing, startUpstream } from "../support/upstream.js";
import { LOOPING_ARGS } from "../support/upstream-events.js";
import { clientsOf } from "./support/clients.js";
import { BLOCK, collect, HEALTHY, LOOP, ONCE, rejection } from "./support/texts.js";

async function connect(answer, options?) {
  const { origin, requests } = await startUpstream(answer);
  const { genai } = clientsOf(origin);
  return { genai, guarded: guardGoogleGenAI(genai, options), requests };
}

const generate = (ai, config?) =>
  ai.models.generateContentStream({ model: "m", contents: "Go.", config });
const chat = (ai, config?) =>
  ai.chats.create({ model: "m", config }).sendMessageStream({ message: "Go." });

describe.each([
  ["models", generate],
  ["a chat", chat],
])("%s", (_, request) => {
  test("a healthy reply and its request are unchanged", async () => {
    const { genai, guarded, requests } = await connect(playing({ text: HEALTHY }));
    const read = async (ai) =>
      (await collect(await request(ai, { temperature: 0 }))).map(({ candidates, text }) => [
        candidates,
        text,
      ]);
    expect(await read(guarded)).toEqual(await read(genai));
    expect(requests[0].body).toBe(requests[1].body);
  });

  test.each(["text", "reasoning"])(
    "a loop in %s cancels the request, and no other is sent",
    async (channel) => {
      const { guarded, requests } = await connect(endless({ [channel]: LOOP }));
      const error = await rejection(collect(await request(guarded)));
      expect(error).toBeInstanceOf(StreamStoppedError);
      expect(error.trimmed[channel].trim()).toBe(ONCE);
      expect(await requests[0].cancelled).toBe(true);
      expect(requests).toHaveLength(1);
    },
  );

  test("a reader that leaves cancels the request", async () => {
    const { guarded, requests } = await connect(endless({ text: "Hello" }));
    for await (const _ of await request(guarded)) break;
    expect(await requests[0].cancelled).toBe(true);
  });

  test("the caller's own signal still cancels", async () => {
    const { guarded, requests } = await connect(endless({ text: "Hello" }));
    const own = new AbortController();
    const stream = await request(guarded, { abortSignal: own.signal });
    await stream.next();
    own.abort();
    expect((await rejection(collect(stream))).name).toBe("AbortError");
    expect(await requests[0].cancelled).toBe(true);
  });
});

test("when the SDK calls functions, each pass is guarded apart, and a cut call does not run", async () => {
  const passes = [...Array(3).fill({ text: BLOCK.repeat(3), args: "{}" }), { args: LOOPING_ARGS }];
  const { guarded } = await connect((...exchange) => playing(passes.shift())(...exchange), {
    preset: "strict",
  });
  const write = {
    tool: async () => ({ functionDeclarations: [{ name: "write" }] }),
    callTool: vi.fn(async () => [
      { functionResponse: { name: "write", response: { output: "saved" } } },
    ]),
  };
  const { finding } = await rejection(collect(await generate(guarded, { tools: [write] })));
  expect(finding.evidence.channel).toBe("tool-input");
  expect(write.callTool).toHaveBeenCalledTimes(3);
});

test("a stream is refused at once, since it could not be cancelled", async () => {
  const { genai } = await connect(playing({ text: HEALTHY }));
  const stream = await generate(genai);
  expect(() => guardGoogleGenAI(stream)).toThrow(/takes the client/);
  expect(() => guardOpenAI(stream)).toThrow(/cannot guard a stream with no `controller`/);
  await collect(stream);
});
