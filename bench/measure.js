import { Bench } from "tinybench";
import { BYTES } from "./stream-inputs.js";

const sink = new Uint8Array(BYTES);

/** Only copies each token's code units into a buffer: no guard can do less. */
export const floor = (tokens) => () => {
  for (let i = 0, at = 0; i < tokens.length; i++) {
    const token = tokens[i];
    for (let j = 0; j < token.length; j++) sink[at++] = token.charCodeAt(j);
  }
};

/** The median nanoseconds of each task. Tasks take turns, so a busy moment hits them alike. */
export function measure(tasks, { turns = 7, iterations = 3 } = {}) {
  const results = Array.from({ length: turns }, () => {
    const bench = new Bench({
      time: 40,
      iterations,
      warmupTime: 10,
      warmupIterations: 1,
      throws: true,
    });
    for (const [name, task] of Object.entries(tasks)) bench.add(name, task);
    return bench.runSync().map(({ result }) => result.latency.p50 * 1e6);
  });
  const median = (i) => results.map((turn) => turn[i]).sort((a, b) => a - b)[turns >> 1];
  return Object.fromEntries(Object.keys(tasks).map((name, i) => [name, median(i)]));
}

export const round = (value) => Number(value.toPrecision(3));
