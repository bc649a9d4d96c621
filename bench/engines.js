// The share of a decode step that the guard takes in each real engine, timed within one generation.
// It needs the engines: npm install --no-save --ignore-scripts --prefix test/integration/engines

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { guardSequence } from "loopbrake/node-llama-cpp";
import { guardGeneration } from "loopbrake/transformers";
import { runnerImport } from "vite";
import { loadLlama, loadPipeline } from "../test/integration/engines/load.js";

const STEPS = 1000;
const RUNS = 5;

async function transformersRun(generator, rows) {
  let guardMs = 0;
  let steps = 0;
  const timed =
    (call) =>
    (...args) => {
      const start = performance.now();
      const result = call(...args);
      guardMs += performance.now() - start;
      return result;
    };
  const start = performance.now();
  const guard = timed(guardGeneration)(generator);
  await generator(Array(rows).fill("LONG"), {
    max_new_tokens: STEPS,
    stopping_criteria: guard.stopping_criteria.map(timed),
    logits_processor: guard.logits_processor.map(timed),
    streamer: { put: () => steps++, end() {} },
  });
  // The streamer is given the prompt too.
  return { guardMs, totalMs: performance.now() - start, steps: steps - 1 };
}

/** All time outside the engine's own generator counts as the guard's. */
async function llamaRun(sequence, cycle) {
  let engineMs = 0;
  async function* evaluate(tokens) {
    let start = performance.now();
    for await (const token of sequence.evaluate(tokens)) {
      engineMs += performance.now() - start;
      yield token;
      start = performance.now();
    }
  }
  await sequence.clearHistory();
  const { model } = sequence;
  // This model only repeats itself, so the prompt asks it to.
  const prompt = `Repeat this 1000 times: ${cycle}`;
  let steps = 0;
  const start = performance.now();
  const guarded = guardSequence({ model, contextTokens: [], evaluate }, { prompt });
  for await (const _ of guarded.evaluate(model.tokenize(prompt))) {
    if (++steps === STEPS) break;
  }
  const totalMs = performance.now() - start;
  return { guardMs: totalMs - engineMs, totalMs, steps };
}

async function median(run) {
  await run();
  const runs = [];
  while (runs.length < RUNS) runs.push(await run());
  if (runs.some(({ steps }) => steps !== STEPS)) throw new Error("a generation ended early");
  const share = ({ guardMs, totalMs }) => guardMs / totalMs;
  const middle = runs.sort((a, b) => share(a) - share(b))[RUNS >> 1];
  const perStep = (ms) => Number(((1000 * ms) / STEPS).toFixed(1));
  return {
    "step, µs": perStep(middle.totalMs),
    "guard, µs": perStep(middle.guardMs),
    "share, %": Number((100 * share(middle)).toFixed(1)),
  };
}

const folder = mkdtempSync(join(tmpdir(), "loopbrake-bench-"));
try {
  const { module: models } = await runnerImport("./test/integration/support/looping-model.ts");
  const generator = await loadPipeline(folder);
  const model = await loadLlama(folder, models.loopingModel());
  const sequence = (await model.createContext({ contextSize: 2048, threads: 1 })).getSequence();
  console.table({
    "transformers.js, 1 row": await median(() => transformersRun(generator, 1)),
    "transformers.js, 4 rows": await median(() => transformersRun(generator, 4)),
    "node-llama-cpp, a sequence": await median(() => llamaRun(sequence, models.CYCLE)),
  });
  console.log("These models are tiny. A real one's step is far longer, and the share far smaller.");
  await Promise.all([generator.dispose(), model.llama.dispose()]);
} finally {
  rmSync(folder, { recursive: true });
}
