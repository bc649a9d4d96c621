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
export function measure(tasks) {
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

export const round = (value) => Number(value.toPrecision(3));
