import { afterAll, expect, test } from "vitest";
import { guardGeneration, StreamStoppedError } from "../../../src/adapters/transformers/index.js";
import { temporaryFolder } from "./folder.js";
import { loadPipeline } from "./load.js";
import { ANSWER, CYCLE, idOf, LONG } from "./onnx-model.js";

const LIMIT = 3000;
const generator = await loadPipeline(temporaryFolder());
afterAll(() => generator.dispose());

async function generate(prompts, guard, options = {}) {
  let steps = -1;
  const streamer = { put: () => steps++, end() {} };
  const settings = { max_new_tokens: LIMIT, return_full_text: false, streamer, ...options };
  const rows = await generator(prompts, { ...settings, ...guard });
  return { texts: rows.map(([row]) => row.generated_text), steps };
}

test("a loop is stopped, and its text is read through a split character", async () => {
  const guard = guardGeneration(generator);
  const { texts, steps } = await generate(["LOOP"], guard);
  expect(steps).toBeLessThan(LIMIT / 2);
  const [stop] = guard.stops;
  expect(stop).toBeInstanceOf(StreamStoppedError);
  expect(stop.text).toContain(CYCLE.repeat(3));
  expect(texts[0].startsWith(stop.text)).toBe(true);
  expect(stop.trimmed.text.length).toBeLessThan(2 * CYCLE.length);
});

test("a healthy generation is what it is with no guard", async () => {
  const guard = guardGeneration(generator, { rescue: true });
  const guarded = await generate(["LONG"], guard);
  expect(guarded).toEqual(await generate(["LONG"], {}));
  expect([guarded.texts, guard.stops]).toEqual([[LONG], [undefined]]);
});

test("rows end apart, and the batch ends with the last of them", async () => {
  const guard = guardGeneration(generator);
  const [loop, long] = [await generate(["LOOP"], guard), await generate(["LONG"], guard)];
  expect(loop.steps).toBeLessThan(long.steps);
  expect(await generate(["SHORT", "a LOOP", "LONG"], guard)).toEqual({
    texts: [ANSWER, loop.texts[0], LONG],
    steps: long.steps,
  });
  expect(guard.stops.map(Boolean)).toEqual([false, true, false]);
  expect((await generate(["SHORT", "LOOP"], guard)).steps).toBe(loop.steps);
});

test.each([{}, { do_sample: true, top_k: 5, temperature: 0.5 }])(
  "only reasoning that the prompt left open is rescued, with %o",
  async (sampling) => {
    const findings = [];
    const guard = guardGeneration(generator, { rescue: true, onFinding: (f) => findings.push(f) });
    const { texts } = await generate(["<think>", "<think><|user|>LOOP"], guard, sampling);
    expect(texts[0].endsWith(`</think>${ANSWER}`)).toBe(true);
    expect(guard.stops.map(Boolean)).toEqual([false, true]);
    expect(findings.filter(({ action }) => action === "stop")).toHaveLength(2);
  },
);

test("a rescued row that loops again is stopped", async () => {
  const markers = { start: idOf("<think>"), end: idOf("STUCK") };
  const guard = guardGeneration(generator, { rescue: true, markers });
  await generate(["<think>"], guard, { max_new_tokens: 2 * LIMIT });
  expect(guard.stops[0].reasoning).toContain(CYCLE.repeat(3));
  expect(guard.stops[0].text).toContain(CYCLE.repeat(3));
});

test("a loop of markers is stopped", async () => {
  const guard = guardGeneration(generator, { markers: { end: idOf("MARKS") } });
  await generate(["MARKS"], guard);
  expect(guard.stops[0]).toBeInstanceOf(StreamStoppedError);
});

test("the prompt raises limits, and one guard serves generations at once", async () => {
  const guard = guardGeneration(generator);
  const prompts = ["LOOP", `Repeat this 1000 times: ${CYCLE} LOOP`];
  const [plain, asked] = await Promise.all(prompts.map((prompt) => generate([prompt], guard)));
  expect(plain.steps).toBeLessThan(LIMIT);
  expect(asked.steps).toBe(LIMIT);
});

test("what cannot be guarded is refused at once", () => {
  expect(() => guardGeneration(generator.model)).toThrow("{ model, tokenizer }");
  expect(() => guardGeneration(Promise.resolve(generator))).toThrow("awaited");
  expect(() => guardGeneration(generator, { presett: "strict" })).toThrow("presett");
  expect(() => guardGeneration(generator, { rescue: true, markers: {} })).toThrow("markers.end");
  const { model, tokenizer } = generator;
  const json = { ...tokenizer._tokenizerJSON, decoder: { type: "WordPiece", prefix: "##" } };
  const wordPiece = new tokenizer.constructor(json, {});
  expect(() => guardGeneration({ model, tokenizer: wordPiece })).toThrow("not WordPiece");
});

test("so is a pipeline or a model that would never call the guard", async () => {
  const engine = await import("@huggingface/transformers");
  const { model, tokenizer } = generator;
  const ofKind = (Kind, model_type) => new Kind({ ...model.config, model_type }, {}, {});
  const whisper = ofKind(engine.WhisperForConditionalGeneration, "whisper");
  const task = "automatic-speech-recognition";
  for (const [refused, reason] of [
    [new engine.AutomaticSpeechRecognitionPipeline({ task, model: whisper, tokenizer }), "Whisper"],
    [{ model: whisper, tokenizer }, "Whisper"],
    [{ model: ofKind(engine.BertModel, "bert"), tokenizer }, "bert model does not generate"],
    [{ model: ofKind(engine.MusicgenForConditionalGeneration, "musicgen"), tokenizer }, "sound"],
    [
      new engine.FeatureExtractionPipeline({ task: "feature-extraction", model, tokenizer }),
      "no text",
    ],
  ]) {
    expect(() => guardGeneration(refused)).toThrow(reason);
  }
});
