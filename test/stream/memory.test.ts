// Each of these runs the built package in a process of its own, whose limits it can set.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const PRELUDE = `
  import { block, writing } from "./test/stream/text.js";
  let memory;
  if (globalThis.WebAssembly) {
    WebAssembly.Instance = class extends WebAssembly.Instance {
      constructor(...args) { super(...args); memory = this.exports.memory; }
    };
  }
  const { createStreamGuard } = await import("loopbrake");
  const heapBytes = () => memory.buffer.byteLength;
  const thrown = (act) => { try { act(); } catch ({ code, message }) { return { code, message }; } };
`;

/** Runs `body` under the given Node flags, and returns what it returns. */
async function inProcess(flags, body) {
  const script = `${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const args = [...flags, "--input-type=module", "--eval", script];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

test.concurrent("a 5 GB stream keeps exact offsets, in one megabyte", async () => {
  const { start, evidence, heap } = await inProcess(
    [],
    `
    const guard = createStreamGuard();
    const chunk = Buffer.from(writing(1, 1_000_003));
    while (guard.bytes < 5e9) guard.push(chunk);
    guard.push("#");
    const start = guard.bytes;
    return { start, evidence: guard.push(block(300).repeat(30)).evidence, heap: heapBytes() };
  `,
  );
  expect(evidence).toMatchObject({ start, offset: start + 4096, period: 300 });
  expect(heap).toBeLessThan(1.1 * 2 ** 20);
}, 300_000);

test.concurrent("one 100 MB chunk, as text or bytes, needs no room of its own size", async () => {
  const { offsets, heap } = await inProcess(
    [],
    `
    const text = writing(1, 1_000_000, "latin").repeat(100) + "#" + block(300).repeat(30);
    const offsets = [text, Buffer.from(text)].map((chunk) => createStreamGuard().push(chunk).evidence.offset);
    return { offsets, heap: heapBytes() };
  `,
  );
  expect(offsets).toEqual([100_004_097, 100_004_097]);
  expect(heap).toBeLessThan(1.1 * 2 ** 20);
});

test.concurrent("when memory runs out one stream fails, the others go on, and room is reused", async () => {
  const outcome = await inProcess(
    ["--wasm-max-mem-pages=40"],
    `
    const [bystander, grower] = [createStreamGuard(), createStreamGuard()];
    // Far enough to have been warned, after which its stop needs no more memory.
    const line = "Let me go over it once more, to be quite sure of it.\\n";
    bystander.push(line.repeat(45));
    const crowd = [];
    const onCreate = thrown(() => { for (;;) crowd.push(createStreamGuard()); });
    const onPush = thrown(() => grower.push(writing(1, 100_000)));
    const onNextPush = thrown(() => grower.push("a"));
    const { offset } = bystander.push(line.repeat(20)).evidence;
    for (const guard of crowd) guard.close();
    for (const _ of crowd) createStreamGuard();
    return { onCreate, onPush, onNextPush, offset };
  `,
  );
  const error = { code: "NO_MEMORY", message: expect.stringContaining("memory has run out") };
  expect(outcome).toEqual({ onCreate: error, onPush: error, onNextPush: error, offset: 3072 });
});

test.concurrent("closed guards, and dropped ones once collected, give back all they held", async () => {
  const [closed, dropped] = await inProcess(
    ["--expose-gc"],
    `
    const text = writing(1, 20_000) + "0".repeat(600) + block(200).repeat(2);
    const growth = async (finish) => {
      const sizes = [];
      for (let round = 0; round < 12; round++) {
        for (let i = 0; i < 100; i++) {
          const guard = createStreamGuard({ preset: "strict" });
          guard.push(text);
          finish(guard);
        }
        gc();
        await new Promise((resolve) => setTimeout(resolve, 10));
        sizes.push(heapBytes());
      }
      return sizes.at(-1) / sizes[0];
    };
    return [await growth((guard) => guard.close()), await growth(() => {})];
  `,
  );
  expect(closed).toBe(1);
  expect(dropped).toBeLessThan(3);
});

test.concurrent("the rules' worst inputs take no more memory at 1.9 MB than healthy text", async () => {
  const sizes = await inProcess(
    [],
    `
    const { pathological, NEVER_STOP } = await import("./bench/stream-inputs.js");
    return [() => writing(1, 1_900_000), ...Object.values(pathological)].map((make) => {
      const guard = createStreamGuard(NEVER_STOP);
      if (guard.push(make(1_900_000)).action === "stop") throw new Error("stopped");
      guard.close();
      return heapBytes();
    });
  `,
  );
  expect(new Set(sizes).size).toBe(1);
  expect(sizes[0]).toBeLessThan(1.1 * 2 ** 20);
}, 120_000);

test.concurrent("when memory runs out in a batch, one sequence goes unguarded and the rest go on", async () => {
  const outcome = await inProcess(
    ["--wasm-max-mem-pages=40"],
    `
    const { createTokenGuard } = await import("loopbrake/tokens");
    const guard = createTokenGuard({ vocabulary: [writing(1, 100_000), "!".repeat(2500)] });
    const rows = Uint32Array.of(guard.open(), guard.open());
    guard.step(rows.subarray(1), Uint32Array.of(1));
    const crowd = [];
    thrown(() => { for (;;) crowd.push(guard.open()); });
    const others = [];
    thrown(() => { for (;;) others.push(createStreamGuard()); });
    const { code, message } = thrown(() => guard.step(rows, Uint32Array.of(0, 1)));
    const later = guard.step(rows, Uint32Array.of(1, 1));
    const before = heapBytes();
    guard.close();
    const next = createTokenGuard({ vocabulary: ["a"] });
    for (const _ of crowd) next.open();
    return [code, message.split(":")[0], later.map((r) => [r.sequence, r.finding.action]), heapBytes() - before];
  `,
  );
  expect(outcome).toEqual([
    "NO_MEMORY",
    "Sequence 0",
    [
      [1, "warn"],
      [1, "stop"],
    ],
    0,
  ]);
});

test.concurrent.each([
  ["has no WebAssembly", "delete globalThis.WebAssembly;", /has none/],
  ["has no SIMD", "WebAssembly.Module = null; WebAssembly.validate = () => false;", /no SIMD/],
  ["forbids compiling", "WebAssembly.Module = null;", /wasm-unsafe-eval/],
])("a runtime that %s is told so", async (_, cripple, message) => {
  const error = await inProcess([], `${cripple} return thrown(createStreamGuard);`);
  expect(error).toEqual({ code: "NO_WASM", message: expect.stringMatching(message) });
});
