/** How close a text came to a stop, found by guarding it again under lower limits. */
import { createStreamGuard, type Options } from "loopbrake";
import { resolveOptions } from "../../../src/core/options.js";
import { limitFor, type StreamLimit } from "../../../src/core/stream-presets.js";
import { isStreamFinding, type StreamFinding } from "../../../src/core/verdict.js";

/** Below this, a limit is met by a few words that any text repeats. */
export const LEAST_PERCENT = 3;

/** The settings that say how much repetition is too much. The others say what to look for. */
const AMOUNT = /^(?!max|min).*(Bytes|Copies|Rows)$/;

export interface NearMiss {
  /** The highest share of the limits at which the text is stopped. */
  percent: number;
  finding: StreamFinding;
}

function lowered(options: Options, percent: number): Options {
  const { streamRules, channel } = resolveOptions(options);
  const lower = ([name, limit]: [string, StreamLimit]) => {
    const value = limitFor(channel, limit);
    const least = name.endsWith("Copies") ? 2 : 1;
    return [name, AMOUNT.test(name) ? Math.max(least, Math.ceil((value * percent) / 100)) : value];
  };
  const rules = Object.entries(streamRules).map(([rule, limits]) => [
    rule,
    Object.fromEntries(Object.entries(limits).map(lower)),
  ]);
  return { ...options, rules: Object.fromEntries(rules) };
}

function stopOf(bytes: Uint8Array, options: Options): StreamFinding | undefined {
  const guard = createStreamGuard(options);
  const verdict = guard.push(bytes);
  guard.close();
  return verdict.action === "stop" && isStreamFinding(verdict) ? verdict : undefined;
}

/** For a text that `options` let pass. */
export function nearMiss(bytes: Uint8Array, options: Options): NearMiss | undefined {
  let nearest: NearMiss | undefined;
  for (let [low, high] = [LEAST_PERCENT, 99]; low <= high; ) {
    const percent = Math.floor((low + high) / 2);
    const finding = stopOf(bytes, lowered(options, percent));
    if (finding) {
      nearest = { percent, finding };
      low = percent + 1;
    } else high = percent - 1;
  }
  return nearest;
}
