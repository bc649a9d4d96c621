// The JavaScript side of the parity tests. `cases` prints seeded cases, and `judge` reads cases and
// prints what the built package makes of each. Both are JSON Lines.

import { createInterface } from "node:readline";
import { createStreamGuard, trimLoop } from "loopbrake";
import { createTokenGuard } from "loopbrake/tokens";
import { COUNTED, fill, LOOSE, TABLES } from "../../test/stream/samples.js";
import { dice, writing } from "../../test/stream/text.js";

const print = (value) => console.log(JSON.stringify(value));

function printCases() {
  const roll = dice(1);
  const pick = (items) => items[roll(items.length)];
  const ends = ["", " ", "\n", ".” ", "。", "🙂", ", ", "\n1. ", "\u00a0"];
  const exact = (seed) => {
    const block = writing(seed, 1 + roll(200), pick(["latin", "russian", "chinese"])) + pick(ends);
    return block.repeat(pick([500, 2000, 20_000]) / block.length);
  };
  const kinds = Object.values({ ...LOOSE, ...COUNTED, ...TABLES });
  const texts = kinds.flatMap((kind, seed) => [fill(kind, 20_000, seed), exact(seed)]);
  for (const [seed, text] of texts.entries()) {
    const options = {
      preset: pick(["balanced", "balanced", "strict"]),
      channel: pick(["text", "reasoning", "tool-input"]),
      redact: roll(5) === 0,
      prompt: pick(["", "Give me 300 rows.", `Write "${text.slice(0, 30)}" 400 times.`]),
      rules: pick([{}, {}, { period: false }, { "pass-budget": { maxBytes: { text: 2500 } } }]),
    };
    print({ text: pick(["", "🙂 ", "\ud83d"]) + writing(seed, roll(600)) + text, options });
  }
  // Records that only count are given more room than the texts above have.
  for (const kind of Object.values(COUNTED)) print({ text: fill(kind, 64_000), options: {} });
}

function judge({ text, options }) {
  const findings = [];
  const guard = createStreamGuard({ ...options, onFinding: (found) => findings.push(found) });
  guard.push(text);
  const { finding: active = null, suspectedFrom = null, bytes } = guard;
  guard.cutOff();
  guard.close();
  const trimmed = findings.map((finding) => trimLoop(text, finding));
  return { findings, active, suspectedFrom, bytes, trimmed };
}

function judgeIds({ vocabulary, ids, options }) {
  const guard = createTokenGuard({ ...options, vocabulary });
  const rows = new Uint32Array(ids.length).fill(guard.open());
  const findings = guard.step(rows, Uint32Array.from(ids)).map(({ finding }) => finding);
  guard.close();
  return { findings };
}

if (process.argv[2] === "cases") printCases();
else {
  for await (const line of createInterface({ input: process.stdin })) {
    const given = JSON.parse(line);
    try {
      print(given.ids ? judgeIds(given) : judge(given));
    } catch ({ code, message }) {
      print({ code, message });
    }
  }
}
