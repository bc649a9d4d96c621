import { JinjaTemplateChatWrapper, LlamaChatSession } from "node-llama-cpp";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import {
  guardSequence,
  guardSession,
  StreamStoppedError,
} from "../../../src/adapters/node-llama-cpp/index.js";
import { createAgentGuard } from "../../../src/index.js";
import { ANSWER, CYCLE, OPENING, reasoningModel } from "../support/looping-model.js";
import { temporaryFolder } from "./folder.js";
import { loadLlama } from "./load.js";

const LIMIT = 4000;
const model = await loadLlama(temporaryFolder(), reasoningModel());
afterAll(() => model.llama.dispose());

async function newSequence() {
  const context = await model.createContext({ contextSize: 8192, threads: 1 });
  onTestFinished(() => context.dispose());
  return context.getSequence();
}

describe("a raw sequence", () => {
  async function complete(sequence, prompt) {
    const tokens = [];
    for await (const token of sequence.evaluate(model.tokenize(prompt, true))) {
      if (tokens.push(token) === LIMIT) break;
    }
    return model.detokenize(tokens, true);
  }

  test("is stopped in a loop, and can be used again", async () => {
    const sequence = await newSequence();
    const guarded = guardSequence(sequence, { rescue: true });
    const stop = await complete(guarded, "Hello").catch((error) => error);
    expect(stop).toBeInstanceOf(StreamStoppedError);
    expect(stop.text.startsWith(OPENING + CYCLE + CYCLE)).toBe(true);
    expect(sequence.tokenMeter.usedOutputTokens).toBeLessThan(LIMIT / 2);
    expect(await complete(guarded, "</think>")).toBe(
      await complete(await newSequence(), "</think>"),
    );
  });

  test("is rescued, and yields what its context holds", async () => {
    const sequence = await newSequence();
    const markers = {
      start: model.tokenize("\u0001").at(-1),
      end: model.tokenize("</think>", true).at(-1),
    };
    const text = await complete(guardSequence(sequence, { rescue: true, markers }), "\u0001");
    expect(text.endsWith(`</think>${ANSWER}`)).toBe(true);
    expect(model.detokenize(sequence.contextTokens, true).endsWith(text)).toBe(true);
  });

  test("passes on a token that the caller puts in", async () => {
    const tokens = guardSequence(await newSequence()).evaluate(model.tokenize("Hello"));
    await tokens.next();
    const { value } = await tokens.next(model.tokenize("</think>", true));
    await tokens.return();
    expect(model.detokenize([value]).trim()).toBe("Eleven");
  });
});

describe("a chat session", () => {
  const options = { maxTokens: LIMIT, repeatPenalty: false };

  async function newSession() {
    const template = model.fileInfo.metadata.tokenizer.chat_template;
    const chatWrapper = new JinjaTemplateChatWrapper({
      template,
      tokenizer: model.tokenizer,
      // The engine would put the trimmed space after `</think>`, and a table sees only one token.
      trimLeadingWhitespaceInResponses: false,
    });
    return new LlamaChatSession({ contextSequence: await newSequence(), chatWrapper });
  }

  test("is stopped in a loop, which stays out of its history", async () => {
    const session = await newSession();
    const before = session.getChatHistory();
    const stop = await guardSession(session)
      .prompt("How many?", options)
      .catch((error) => error);
    expect(stop).toBeInstanceOf(StreamStoppedError);
    expect(stop.reasoning).toContain(CYCLE.repeat(3));
    expect(session.sequence.tokenMeter.usedOutputTokens).toBeLessThan(LIMIT / 2);
    expect(session.getChatHistory()).toEqual(before);
  });

  test("is rescued, turn after turn", async () => {
    const session = await newSession();
    const guarded = guardSession(session, { rescue: true });
    for (const question of ["How many?", "And now?"]) {
      expect((await guarded.prompt(question, options)).trim()).toBe(ANSWER.trim());
    }
    expect(session.sequence.tokenMeter.usedOutputTokens).toBeLessThan(LIMIT);
  });

  test("gives a healthy reply and its chunks untouched, within the caller's own budget", async () => {
    async function ask(session) {
      const chunks = [];
      const { responseText, stopReason } = await session.promptWithMeta("How many?", {
        ...options,
        budgets: { thoughtTokens: 8 },
        onResponseChunk: ({ text }) => chunks.push(text),
      });
      return { responseText, stopReason, chunks };
    }
    const guarded = await ask(guardSession(await newSession(), { rescue: true }));
    expect(guarded).toEqual(await ask(await newSession()));
    expect(guarded.responseText.trim()).toBe(ANSWER.trim());
  });

  test("with trim, its reader gets the loop once, and then the rescued answer", async () => {
    const [chunks, texts] = [[], []];
    await guardSession(await newSession(), { rescue: true, trim: true }).prompt("How many?", {
      ...options,
      onResponseChunk: ({ text }) => chunks.push(text),
      onTextChunk: (text) => texts.push(text),
    });
    expect(chunks.join("")).toContain(CYCLE.trim());
    expect(chunks.join("").length).toBeLessThan(1000);
    expect(texts.join("").trim()).toBe(ANSWER.trim());
  });

  test("counts toward an agent's turn", async () => {
    const findings = [];
    const agent = await createAgentGuard({ onFinding: (finding) => findings.push(finding) });
    const guarded = guardSession(await newSession(), agent);
    const stop = await guarded.prompt("How many?", options).catch((error) => error);
    expect(findings).toContainEqual(stop.finding);
  });

  test("heeds the caller's signal, and rejects with what onFinding throws", async () => {
    const error = new Error("mine");
    const onFinding = () => {
      throw error;
    };
    const guarded = guardSession(await newSession(), { onFinding });
    const signal = AbortSignal.abort("enough");
    await expect(guarded.prompt("How many?", { ...options, signal })).rejects.toBe("enough");
    await expect(guarded.prompt("How many?", options)).rejects.toBe(error);
  });
});

test("what cannot be guarded is refused at once", async () => {
  const sequence = await newSequence();
  expect(() => guardSession(sequence)).toThrow("LlamaChatSession");
  expect(() => guardSequence(model)).toThrow("getSequence");
  expect(() => guardSequence(sequence, { rescue: "yes" })).toThrow("rescue must be");
});
