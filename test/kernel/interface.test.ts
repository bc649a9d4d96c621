// The kernel as another host sees it.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveOptions } from "../../src/core/options.js";
import { CHANNELS, limitFor, STREAM_PRESETS } from "../../src/core/stream-presets.js";
import { setOption } from "../../src/kernel/config.js";
import { attempt, loadKernel } from "../../src/kernel/instance.js";
import { replay } from "../stream/replay.js";
import { COUNTED, fill, LOOSE } from "../stream/samples.js";
import { dice, times, writing } from "../stream/text.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));
const module = new WebAssembly.Module(read("build/kernel.wasm"));
const page = read("docs/kernel.md").toString();

test("it imports nothing, and exports what its page lists", () => {
  expect(WebAssembly.Module.imports(module)).toEqual([]);
  const listed = [...page.matchAll(/^\| `(\w+)\(/gm)].map(([, name]) => name);
  const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
  expect(exported.sort()).toEqual([...listed, "memory"].sort());
});

test("the host on its page finds what the package does", () => {
  const bytes = Buffer.from('Say "é" \\ once\tmore, then again.\n'.repeat(2000));
  const found = [];
  const host = new Function("wasm", "chunks", "show", /```js\n(.*?)```/s.exec(page)[1]);
  host(read("build/kernel.wasm"), [bytes], (finding) => found.push({ ...finding, enforced: true }));
  expect(found.at(-1).evidence.sample).toContain('"é" \\ once\tmore');
  expect(found).toEqual(replay(bytes));
});

test("what another stream left in its memory changes no answer", () => {
  const kernel = new WebAssembly.Instance(module).exports;
  const config = kernel.openConfig();
  function suspicions(bytes, leftover) {
    const stream = kernel.openStream(config, 0);
    const ring = () =>
      Buffer.from(kernel.memory.buffer, kernel.cursor(stream), kernel.room(stream));
    ring().fill(leftover);
    const starts = times(40, (i) => {
      kernel.advance(stream, bytes.copy(ring(), 0, 64 * i, 64 * (i + 1)));
      return kernel.suspectedFrom(stream);
    });
    kernel.closeStream(stream);
    return starts;
  }
  for (let seed = 0; seed < 20; seed++) {
    const roll = dice(seed);
    const passage = writing(seed, 270 + 20 * seed);
    const bytes = Buffer.from(times(10, () => `${passage} ${roll(9)}. `).join(""));
    for (const leftover of ["7", "\n", "é"]) {
      expect(suspicions(bytes, leftover)).toEqual(suspicions(bytes, "x"));
    }
  }
});

const SETTINGS = Object.entries(STREAM_PRESETS.balanced.limits).flatMap(([rule, settings]) =>
  Object.keys(settings).map((name) => [rule, name]),
);

function refusal(act) {
  try {
    act();
  } catch ({ code, message }) {
    return { code, message };
  }
}

function configure(options) {
  const kernel = loadKernel();
  const config = kernel.openConfig();
  try {
    for (const name in options) attempt(() => setOption(config, name, options[name]));
  } finally {
    kernel.closeConfig(config);
  }
}

test("it takes and refuses the options that the package does, in the same words", () => {
  const value = fc.constantFrom(
    ...[0, 1, 2, 100, 101, -1, 1.5, 2 ** 24, 2 ** 24 + 1, 2 ** 53, Infinity, Number.NaN],
    ...[true, false, null, {}, "", "5", "strict", "observe", "tool-input", 'a "b"\n', "é"],
  );
  const at = (names, inner) => fc.tuple(names, inner).map(([name, given]) => ({ [name]: given }));
  const limit = fc.oneof(value, at(fc.constantFrom(...CHANNELS, "audio"), value));
  const rules = fc
    .constantFrom(...SETTINGS, ["period", "stop"], ["periods", "stopCopies"])
    .chain(([rule, name]) => at(fc.constant(rule), fc.oneof(value, at(fc.constant(name), limit))));
  const options = fc.oneof(
    at(fc.constantFrom("version", "preset", "rules", "mode", "redact", "channel", "preest"), value),
    at(fc.constant("rules"), rules),
  );
  const property = fc.property(options, (given) => {
    expect(refusal(() => configure(given))).toEqual(refusal(() => resolveOptions(given)));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  configure({ tools: { a: { category: "wait" } }, rules: { revert: { stopReverts: 9 } } });
});

test.each(Object.entries(STREAM_PRESETS))("it is built with the limits of %s", (preset, own) => {
  const loops = [LOOSE, COUNTED].flatMap(Object.values).map((kind) => fill(kind, 80_000));
  for (const channel of CHANNELS) {
    const spelt = Object.entries(own.limits).map(([rule, settings]) => {
      const limits = Object.entries(settings).map(([name, by]) => [name, limitFor(channel, by)]);
      return [rule, !own.off.includes(rule) && Object.fromEntries(limits)];
    });
    for (const loop of loops) {
      const options = { preset, channel };
      const given = { ...options, rules: Object.fromEntries(spelt) };
      expect(replay(loop, options)).toEqual(replay(loop, given));
    }
  }
});
