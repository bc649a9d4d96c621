// What matters inside a server: the cold start, the slowest push, and many streams at once.

import assert from "node:assert/strict";
import { writing } from "../test/stream/text.js";
import { round } from "./measure.js";
import { BYTES, generation } from "./stream-inputs.js";

// The kernel's memory is private, so catch it as the kernel is made.
let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    memory = this.exports.memory;
  }
};

const { tokens } = generation(writing(1, BYTES));

const beforeImport = performance.now();
const { createStreamGuard } = await import("loopbrake");
const beforeGuard = performance.now();
createStreamGuard().close();
console.log("\nCold start, in ms");
console.table([
  {
    import: round(beforeGuard - beforeImport),
    "first guard": round(performance.now() - beforeGuard),
  },
]);

/** Pushes the first `count` tokens to each guard in turn, each from its own place in the text. */
function interleave(guards, count) {
  const start = performance.now();
  for (let i = 0; i < count; i++) {
    for (let g = 0; g < guards.length; g++) {
      if (guards[g].push(tokens[(i + 7 * g) % tokens.length]).action !== "continue")
        assert.fail("flagged");
    }
  }
  return (1e6 * (performance.now() - start)) / (count * guards.length);
}

function heldBytes() {
  globalThis.gc();
  return memory.buffer.byteLength + process.memoryUsage().heapUsed;
}

const open = (count) => Array.from({ length: count }, () => createStreamGuard());
const closeAll = (guards) => {
  for (const guard of guards) guard.close();
};

// The least of many tries for each push: what the push itself costs, not the scheduler or the GC.
const pushTimes = new Float64Array(tokens.length).fill(Infinity);
let alone = Infinity;
for (let i = 0; i < 30; i++) {
  const [timed, untimed] = open(2);
  tokens.forEach((token, at) => {
    const start = performance.now();
    timed.push(token);
    pushTimes[at] = Math.min(pushTimes[at], performance.now() - start);
  });
  alone = Math.min(alone, interleave([untimed], tokens.length));
  closeAll([timed, untimed]);
}
const slowest = 1e6 * pushTimes.reduce((a, b) => Math.max(a, b));
console.log("\nThe slowest push of a 190 KB generation");
console.table([{ µs: round(slowest / 1e3), "over the mean push": round(slowest / alone) }]);

const empty = heldBytes();
const rows = {};
const crowd = open(10_000);
const nsPerToken = interleave(crowd, 500);
rows["10,000 streams of 2 KB"] = {
  "KiB a stream": round((heldBytes() - empty) / crowd.length / 1024),
  "push / one stream's": round(nsPerToken / alone),
};

// With those still open, so that these can reuse nothing.
const crowded = heldBytes();
const long = open(1000);
const longNsPerToken = interleave(long, tokens.length);
rows["1,000 streams of 190 KB"] = {
  "KiB a stream": round((heldBytes() - crowded) / long.length / 1024),
  "push / one stream's": round(longNsPerToken / alone),
};
closeAll([...crowd, ...long]);
console.log(
  "\nInterleaved streams; memory includes the blocks they outgrew and the JavaScript heap",
);
console.table(rows);
