// What the token guard costs an id, at several batch sizes; a clone and a rollback; and the slowest step.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { createTokenGuard } from "loopbrake/tokens";
import { times, writing } from "../test/stream/text.js";
import { floor, measure, round } from "./measure.js";
import { releasedBuild } from "./released.js";
import { BYTES, generation } from "./stream-inputs.js";

const VOCABULARY_SIZE = 260_000;
const SEQUENCE_TOKENS = 4096;

const { tokens } = generation(writing(1, 10 * BYTES), 10 * BYTES);
// The ids in use are spread over a vocabulary of real size.
const distinct = [...new Set(tokens)];
const idOf = new Map(distinct.map((token, i) => [token, (i * 7919) % VOCABULARY_SIZE]));
const vocabulary = times(VOCABULARY_SIZE, (id) => `<${id}>`);
for (const [token, id] of idOf) vocabulary[id] = token;

const beforeLoading = performance.now();
const guard = createTokenGuard({ vocabulary });
console.log(
  `\nLoading ${VOCABULARY_SIZE} tokens takes ${round(performance.now() - beforeLoading)} ms`,
);

/** Each row reads the text from a place of its own. */
const stepsOf = (width, length) =>
  times(length, (at) =>
    Uint32Array.from({ length: width }, (_, row) =>
      idOf.get(tokens[(at + 4099 * row) % tokens.length]),
    ),
  );

function decode(guard, steps, afterStep) {
  const sequences = steps[0].map(() => guard.open());
  for (let at = 0; at < steps.length; at++) {
    if (guard.step(sequences, steps[at]).length) assert.fail("flagged");
    afterStep?.(at);
  }
  for (const sequence of sequences) guard.release(sequence);
}

/** The least of several tries for each step: what it costs itself, not the scheduler or the GC. */
function stepTimes(guard, steps) {
  const least = new Float64Array(steps.length).fill(Infinity);
  for (let i = 0; i < 5; i++) {
    let last = performance.now();
    decode(guard, steps, (at) => {
      const now = performance.now();
      if (at) least[at] = Math.min(least[at], now - last);
      last = now;
    });
  }
  return least.subarray(1);
}

function cost(steps) {
  const copied = tokens.slice(0, BYTES / 4);
  const ns = measure({ floor: floor(copied), ids: () => decode(guard, steps) });
  const nsPerId = ns.ids / (steps.length * steps[0].length);
  return { "ns an id": round(nsPerId), "ids / floor": round(nsPerId / (ns.floor / copied.length)) };
}

console.log(`\nSequences of ${SEQUENCE_TOKENS} ids, from opening to release`);
console.table(
  Object.fromEntries(
    [1, 64, 1024].map((width) => [`batch of ${width}`, cost(stepsOf(width, SEQUENCE_TOKENS))]),
  ),
);

console.log("\nOne long sequence");
console.table({ "190 KB": cost(stepsOf(1, BYTES / 4)), "1.9 MB": cost(stepsOf(1, tokens.length)) });

/** Nanoseconds for each step of one sequence that is 16 KB long, and growing. */
function perStep(options, act) {
  const branching = createTokenGuard({ vocabulary, ...options });
  const steps = stepsOf(1, 2 * SEQUENCE_TOKENS);
  const rows = new Uint32Array(1);
  const ns = measure({
    all() {
      rows[0] = branching.open();
      steps.forEach((ids, at) => {
        if (at >= SEQUENCE_TOKENS) act(branching, rows, ids);
        if (branching.step(rows, ids).length) assert.fail("flagged");
      });
      branching.release(rows[0]);
    },
  });
  branching.close();
  return { "µs a step": round(ns.all / SEQUENCE_TOKENS / 1e3) };
}

console.log("\nA sequence that branches at every step");
console.table({
  "a clone, and a release": perStep({}, (branching, rows) => {
    const parent = rows[0];
    rows[0] = branching.clone(parent);
    branching.release(parent);
  }),
  "four guessed tokens, and a rollback": perStep(
    { maxRollbackTokens: 4 },
    (branching, rows, ids) => {
      for (let guess = 0; guess < 4; guess++) branching.step(rows, ids);
      branching.rollback(rows[0], 4);
    },
  ),
});

// The worst case: all rows start together and every token is as long, so all are due in one step.
console.log("\nThe slowest step while 190 KB is decoded in every row");
const released = await import(pathToFileURL(`${releasedBuild("81bcd3b")}/dist/tokens.js`));
const releasedGuard = released.createTokenGuard({ vocabulary });
const longest = (ms) => ms.reduce((a, b) => Math.max(a, b));
const slowest = {};
for (const width of [1, 64, 1024]) {
  const steps = stepsOf(width, BYTES / 4);
  const ms = stepTimes(guard, steps);
  const worst = longest(ms);
  slowest[`batch of ${width}`] = {
    µs: round(1e3 * worst),
    "at KiB": Math.round((4 * ms.indexOf(worst)) / 1024),
    "over the mean step": round(worst / (ms.reduce((a, b) => a + b) / ms.length)),
    "over 81bcd3b's": round(worst / longest(stepTimes(releasedGuard, steps))),
  };
}
console.table(slowest);
