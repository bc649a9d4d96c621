// What the stream guard costs a token and a byte, against the copy floor and a peer.

import assert from "node:assert/strict";
import * as peer from "llm-output-guard";
import { createStreamGuard } from "loopbrake";
import { Bench } from "tinybench";
import { writing } from "../test/stream/text.js";
import { BYTES, generation, healthy, looping, pathological } from "./stream-inputs.js";

// By default most pathological inputs are stopped within a few kilobytes, and cost nothing after.
// These limits leave every search and score running, on schedule, to the end.
const NEVER_STOP = {
  rules: {
    period: { stopCopies: Infinity },
    drift: {
      proseBytes: Infinity,
      notationBytes: Infinity,
      dataBytes: Infinity,
      templateProseBytes: Infinity,
      templateNotationBytes: Infinity,
      templateDataBytes: Infinity,
    },
  },
};

const guarded = (chunks, stops, options) => () => {
  const guard = createStreamGuard(options);
  let stopped = false;
  for (let i = 0; i < chunks.length && !stopped; i++)
    stopped = guard.push(chunks[i]).action === "stop";
  guard.close();
  assert.equal(stopped, stops);
};

const sink = new Uint8Array(BYTES);

/** Only copies each token's code units into a buffer: no guard can do less. */
const floor = (tokens) => () => {
  for (let i = 0, at = 0; i < tokens.length; i++) {
    const token = tokens[i];
    for (let j = 0; j < token.length; j++) sink[at++] = token.charCodeAt(j);
  }
};

const peerGuarded = (tokens) => () => {
  const guard = peer.createStreamGuard(peer.presets.chat);
  for (const token of tokens) assert.notEqual(guard.push(token)?.ok, false);
};

/** The median nanoseconds of each task. Tasks take turns, so a busy moment hits them alike. */
function measure(tasks) {
  const rounds = Array.from({ length: 7 }, () => {
    const bench = new Bench({
      time: 40,
      iterations: 3,
      warmupTime: 10,
      warmupIterations: 1,
      throws: true,
    });
    for (const [name, task] of Object.entries(tasks)) bench.add(name, task);
    return bench.runSync().map(({ result }) => result.latency.p50 * 1e6);
  });
  const median = (i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[3];
  return Object.fromEntries(Object.keys(tasks).map((name, i) => [name, median(i)]));
}

const round = (value) => Number(value.toPrecision(3));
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

show("Against llm-output-guard, chat preset", { healthy: texts.healthy }, ({ tokens }) => {
  const ns = measure({ ours: guarded(tokens, false), peer: peerGuarded(tokens) });
  return {
    "peer's ns a token": round(ns.peer / tokens.length),
    "times as fast": round(ns.peer / ns.ours),
  };
});

const reference = both(texts.healthy, false);

show(
  "Cost a byte over that of 190 KB of healthy text, with no limit to end the work",
  { ...pathological(), "1.9 MB of healthy text": generation(writing(11, 10 * BYTES), 10 * BYTES) },
  (input) => {
    const { tokens, bulk } = both(input, false, NEVER_STOP);
    const ns = measure({
      tokens,
      bulk,
      healthyTokens: reference.tokens,
      healthyBulk: reference.bulk,
    });
    const scale = BYTES / input.bytes.length;
    return {
      tokens: round((scale * ns.tokens) / ns.healthyTokens),
      bulk: round((scale * ns.bulk) / ns.healthyBulk),
    };
  },
);
