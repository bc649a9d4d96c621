/** Every adapter with `trim`, through its real SDK. */
import { createOpenAI } from "@ai-sdk/openai";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, streamText, wrapLanguageModel } from "ai";
import fc from "fast-check";
import { createAgent } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { guardMiddleware, guardSteps } from "../../src/adapters/ai-sdk/index.js";
import { guardAnthropic } from "../../src/adapters/anthropic/index.js";
import { guardGoogleGenAI } from "../../src/adapters/google-genai/index.js";
import { guardMiddleware as guardLangChain } from "../../src/adapters/langchain/index.js";
import { guardOpenAI } from "../../src/adapters/openai/index.js";
import { guardRunner } from "../../src/adapters/openai-agents/index.js";
import {
  createGuardTransform,
  guardStream,
  StreamStoppedError,
} from "../../src/adapters/streams/index.js";
import { createAgentGuard } from "../../src/index.js";
import { cutAt } from "../reply/support.js";
import { atTokenLimit, COPY, CUT_SHORT, ENDLESS, isCleanEnd, ONE_COPY } from "../support/loops.js";
import { endless, openStream, playing, startUpstream } from "../support/upstream.js";
import { EVERY_PROTOCOL, LOOPING_ARGS } from "../support/upstream-events.js";
import { says, scriptedModel } from "./support/ai-sdk-model.js";
import { clientsOf } from "./support/clients.js";
import { runnerAt, writer } from "./support/openai-agents.js";
import { collect, LOOP, ONCE, rejection, tokens } from "./support/texts.js";
import { webStreamOf } from "./support/web-stream.js";

const trim = true;
const stream = true;
const messages = [{ role: "user", content: "Go." }];
const chat = { model: "m", messages, max_tokens: 9000 };
const RECOVERS = `${CUT_SHORT}\n\`\`\`\n\nThat was one line many times over, and now the reply ends.`;

const limited =
  (script) =>
  (response, { url }) => {
    const { wire } = EVERY_PROTOCOL.find(({ path }) => url.startsWith(path));
    openStream(response).end(atTokenLimit(wire(script)));
  };

async function each(source, show) {
  for await (const item of source) show(item);
}

const openaiAt = (origin: string) => createOpenAI({ baseURL: `${origin}/v1`, apiKey: "none" });

async function readRun(origin, options, show) {
  const runner = guardRunner(runnerAt(origin), options);
  const result = await runner.run(writer(), "Go.", { stream });
  await each(result.toTextStream(), show);
  return result.history.at(-1).content[0].text;
}

/** Each shows a reply's text as it comes, and returns what the SDK has saved of it, if anything. */
const READERS = {
  async "OpenAI chat"(origin, options, show) {
    const raw = await clientsOf(origin).openai.chat.completions.create({ ...chat, stream });
    await each(guardOpenAI(raw, options), ({ choices }) => show(choices[0]?.delta.content));
  },
  async "OpenAI Responses"(origin, options, show) {
    const raw = await clientsOf(origin).openai.responses.create({ model: "m", stream });
    await each(guardOpenAI(raw, options), ({ delta }) => show(delta));
  },
  "OpenAI's chat helper": (origin, options, show) =>
    guardOpenAI(clientsOf(origin).openai.chat.completions.stream(chat), options)
      .on("content", show)
      .finalContent(),
  async "OpenAI's Responses helper"(origin, options, show) {
    const helper = guardOpenAI(clientsOf(origin).openai.responses.stream({ model: "m" }), options);
    helper.on("response.output_text.delta", ({ delta }) => show(delta));
    return (await helper.finalResponse()).output[0].content[0].text;
  },
  async Anthropic(origin, options, show) {
    const raw = await clientsOf(origin).anthropic.messages.create({ ...chat, stream });
    await each(guardAnthropic(raw, options), ({ delta }) => show(delta?.text));
  },
  "Anthropic's helper": (origin, options, show) =>
    guardAnthropic(clientsOf(origin).anthropic.messages.stream(chat), options)
      .on("text", show)
      .finalText(),
  async "Google's chat"(origin, options, show) {
    const session = guardGoogleGenAI(clientsOf(origin).genai, options).chats.create({ model: "m" });
    await each(await session.sendMessageStream({ message: "Go." }), ({ text }) => show(text));
  },
  async "the AI SDK's middleware"(origin, options, show) {
    const middleware = guardMiddleware(options);
    const model = wrapLanguageModel({ model: openaiAt(origin).chat("m"), middleware });
    const result = streamText({ model, messages });
    await each(result.textStream, show);
    return (await result.response).messages[0].content[0].text;
  },
  async "the AI SDK's steps"(origin, options, show) {
    const model = openaiAt(origin).chat("m");
    const result = streamText({ model, messages, ...guardSteps({ tools: {} }, options) });
    await each(result.textStream, show);
    return result.text;
  },
  "the Agents SDK": readRun,
};

describe.each(Object.entries(READERS))("%s", (_, reader) => {
  async function read(answer, options = { trim }) {
    const { origin, requests } = await startUpstream(answer);
    let shown = "";
    const show = (text) => {
      shown += text ?? "";
    };
    const ended = await reader(origin, options, show).then(
      (saved) => ({ saved: saved ?? shown }),
      (error) => ({ stop: error.cause ?? error }),
    );
    return { shown, requests, ...ended };
  }

  test("repetition that ends is handed on whole", async () => {
    expect(await read(playing({ text: RECOVERS }))).toMatchObject({
      shown: RECOVERS,
      saved: RECOVERS,
    });
  });

  test("a stop leaves clean text, and cancels the request", async () => {
    const { shown, saved, stop, requests } = await read(endless({ text: ENDLESS }));
    expect(shown).toSatisfy(isCleanEnd);
    if (stop) expect(stop.trimmed.text).toBe(ONE_COPY);
    else expect(saved).toBe(shown);
    expect(await requests[0].cancelled).toBe(true);
  });

  test("a loop at the token limit is dropped, from the history too", async () => {
    const onFinding = vi.fn();
    const { shown, saved } = await read(limited({ text: CUT_SHORT }), { trim, onFinding });
    expect(shown).toSatisfy(isCleanEnd);
    expect(saved).toBe(shown);
    expect(onFinding.mock.calls).toMatchObject([[{ action: "warn" }]]);
  });

  test("without trim, that loop is only named", async () => {
    const onFinding = vi.fn();
    const { shown } = await read(limited({ text: CUT_SHORT }), { onFinding });
    expect(shown).toBe(CUT_SHORT);
    expect(onFinding).toHaveBeenCalledOnce();
  });
});

test("with trim, a helper still completes no call that was cut", async () => {
  const { origin } = await startUpstream(playing({ args: LOOPING_ARGS }));
  const { openai, anthropic } = clientsOf(origin);
  const completed = vi.fn();
  for (const helper of [
    guardOpenAI(openai.chat.completions.stream(chat), { trim }),
    guardAnthropic(anthropic.messages.stream(chat), { trim }),
  ].map((each) => {
    each.on("contentBlock", completed).on("tool_calls.function.arguments.done", completed);
    return rejection(each.done());
  })) {
    expect((await helper).cause).toBeInstanceOf(StreamStoppedError);
  }
  expect(completed).not.toHaveBeenCalled();
});

test("with trim, Anthropic's helper still fails with the server's error", async () => {
  const error = 'event: error\ndata: {"message":"overloaded"}\n\n';
  const { origin } = await startUpstream((response) => openStream(response).end(error));
  const helper = guardAnthropic(clientsOf(origin).anthropic.messages.stream(chat), { trim });
  await expect(helper.done()).rejects.toThrow(/overloaded/);
});

test("a late reader of a run of the Agents SDK still gets the clean ending", async () => {
  const { origin } = await startUpstream(endless({ text: ENDLESS }));
  const result = await guardRunner(runnerAt(origin), { trim }).run(writer(), "Go.", { stream });
  await rejection(result.completed);
  const shown = [];
  await rejection(each(result.toTextStream(), (text) => shown.push(text)));
  expect(shown.join("")).toSatisfy(isCleanEnd);
});

test("LangChain saves a reply that met the token limit without its loop", async () => {
  const { origin } = await startUpstream(limited({ text: CUT_SHORT }));
  const configuration = { baseURL: `${origin}/v1` };
  const model = new ChatOpenAI({ model: "m", apiKey: "none", configuration });
  const saved = async (options) => {
    const agent = createAgent({ model, tools: [], middleware: [guardLangChain(options)] });
    return (await agent.invoke({ messages })).messages.at(-1).text;
  };
  expect(await saved({ trim })).toBe(ONE_COPY);
  expect(await saved({})).toBe(CUT_SHORT);
});

test.each([
  ["an answer", [says(ENDLESS)], ONE_COPY],
  ["inline reasoning", [says(`<think>${LOOP}</think>Five.`)], `<think>${ONCE}\n</think>Five.`],
  ["reasoning", [{ type: "reasoning", text: LOOP }, says("Five.")], "Five."],
])("generateText keeps one copy of a loop in %s", async (_, content, text) => {
  const middleware = guardMiddleware({ trim });
  const model = wrapLanguageModel({ model: scriptedModel(() => content).model, middleware });
  const result = await generateText({ model, messages });
  expect(result.text).toBe(text);
  expect(JSON.stringify(result.response.messages).length).toBeLessThan(400);
});

describe.each([
  ["guardStream", guardStream],
  ["createGuardTransform", (source, options) => source.pipeThrough(createGuardTransform(options))],
])("%s", (_, guarded) => {
  async function shownOf(chunks, options = { trim }) {
    const shown = [];
    const reading = each(guarded(webStreamOf(chunks), options), (chunk) => shown.push(chunk));
    expect(await rejection(reading)).toBeInstanceOf(StreamStoppedError);
    return shown;
  }

  test("chunks with no finding are the same with trim, however they are cut", async () => {
    const cuts = fc.array(fc.nat(RECOVERS.length), { maxLength: 300 });
    const property = fc.asyncProperty(cuts, async (at) => {
      const chunks = cutAt(RECOVERS, at);
      expect(await collect(guarded(webStreamOf(chunks), { trim }))).toEqual(chunks);
    });
    await fc.assert(property, { seed: 21, numRuns: 40 });
  });

  test("a stop leaves clean text, with options or an agent guard", async () => {
    for (const guarding of [{ trim }, await createAgentGuard({ trim })]) {
      expect((await shownOf(tokens(ENDLESS), guarding)).join("")).toSatisfy(isCleanEnd);
    }
    expect(await shownOf([ENDLESS])).toEqual([ONE_COPY]);
  });

  test.each([1, 2, 7])("bytes in chunks of %i end on a whole sentence", async (size) => {
    const bytes = Buffer.from("再想一想🙂，这个答案不对。".repeat(1000));
    const chunks = Array.from({ length: bytes.length / size }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const shown = await shownOf(chunks);
    expect(shown.every(Buffer.isBuffer)).toBe(true);
    expect(Buffer.concat(shown).toString()).toMatch(/^(再想一想🙂，这个答案不对。){1,12}$/u);
  });

  test("bytes that are not UTF-8 pass as they are", async () => {
    const chunks = [Buffer.of(0x61, 0xff, 0xe4), Buffer.of(0x62, 0xf0, 0x9f)];
    const passed = await collect(guarded(webStreamOf(chunks), { trim }));
    expect(Buffer.concat(passed)).toEqual(Buffer.concat(chunks));
  });
});

test("what was held is handed on before the source's own error", async () => {
  const error = new Error("connection reset");
  async function* breaking() {
    yield* tokens(COPY.repeat(30));
    throw error;
  }
  const shown = [];
  const reading = each(guardStream(breaking(), { trim }), (chunk) => shown.push(chunk));
  expect(await rejection(reading)).toBe(error);
  expect(shown.join("")).toBe(COPY.repeat(30));
});
