// What the stream guard costs a token and a byte, against the copy floor and a peer.

import assert from "node:assert/strict";
import * as peer from "llm-output-guard";
import { createStreamGuard } from "loopbrake";
import { writing } from "../test/stream/text.js";
import { floor, measure, round } from "./measure.js";
import { BYTES, generation, healthy, looping, NEVER_STOP, pathological } from "./stream-inputs.js";

const guarded = (chunks, stops, options) => () => {
  const guard = createStreamGuard(options);
  let stopped = false;
  for (let i = 0; i < chunks.length && !stopped; i++)
    stopped = guard.push(chunks[i]).action === "stop";
  guard.close();
  assert.equal(stopped, stops);
};

const peerGuarded = (tokens) => () => {
  const guard = peer.createStreamGuard(peer.presets.chat);
  for (const token of tokens) assert.notEqual(guard.push(token)?.ok, false);
};

const both = ({ tokens, bytes }, stops, options) => ({
  tokens: guarded(tokens, stops, options),
  bulk: guarded([bytes], stops, options),
});

function show(title, cases, toRow) {
  console.log(`\n${title}`);
  console.table(
    Object.fromEntries(Object.entries(cases).map(([name, input]) => [name, toRow(input)])),
  );
}

const texts = healthy();

show(
  "190 KB generations, in 4-character tokens and in one chunk",
  {
    ...texts,
    "looping at the end": { ...looping(), stops: true },
    "healthy, strict": { ...texts.healthy, options: { preset: "strict" } },
  },
  (input) => {
    const ns = measure({
      floor: floor(input.tokens),
      ...both(input, !!input.stops, input.options),
    });
    return {
      "ns a token": round(ns.tokens / input.tokens.length),
      "tokens / floor": round(ns.tokens / ns.floor),
      "bulk MB/s": round((1e3 * input.bytes.length) / ns.bulk),
      "bulk / floor": round(ns.bulk / ns.floor),
    };
  },
);

const long = generation(writing(11, 10 * BYTES), 10 * BYTES);

show(
  "Against llm-output-guard, chat preset",
  { "190 KB": texts.healthy, "1.9 MB": long },
  ({ tokens }) => {
    const ns = measure(
      { ours: guarded(tokens, false), peer: peerGuarded(tokens) },
      // The peer takes seconds over the longer text.
      { turns: 3, iterations: 1 },
    );
    return {
      "ns a token": round(ns.ours / tokens.length),
      "peer's ns a token": round(ns.peer / tokens.length),
      "times as fast": round(ns.peer / ns.ours),
    };
  },
);

const reference = both(texts.healthy, false);

show(
  "Cost a byte over that of 190 KB of healthy text, with no limit to end the work",
  { healthy: (bytes) => writing(11, bytes), ...pathological },
  (make) => {
    const text = make(10 * BYTES);
    const { tokens, bulk } = both(generation(text), false, NEVER_STOP);
    const ns = measure({
      tokens,
      bulk,
      longBulk: guarded([Buffer.from(text).subarray(0, 10 * BYTES)], false, NEVER_STOP),
      healthyTokens: reference.tokens,
      healthyBulk: reference.bulk,
    });
    return {
      tokens: round(ns.tokens / ns.healthyTokens),
      bulk: round(ns.bulk / ns.healthyBulk),
      "bulk, 1.9 MB": round(ns.longBulk / 10 / ns.healthyBulk),
    };
  },
);
