/**
 * What a step adds, from the most to the least:
 * - `news`: output that the run had not seen
 * - `change`: a new action or question that got a stock answer, or a file with a new content
 * - `neutral`: a new thought, a check run again after progress, or output from an earlier turn
 * - `empty`: a new call that found nothing, changed nothing, or overwrote what was never used
 * - `doubt`: the result before under a fresh id or counter, or one refusal for new arguments
 * - `reread`: output that a compaction dropped
 * - `idle`: nothing
 */
const GAINS = ["news", "change", "neutral", "empty", "doubt", "reread", "idle"] as const;
export type Gain = (typeof GAINS)[number];

export const best = (first: Gain, second: Gain): Gain =>
  GAINS.indexOf(first) <= GAINS.indexOf(second) ? first : second;

export const isProgress = (gain: Gain): boolean => gain === "news" || gain === "change";

/** Whether this turn had not seen it. */
export const isFresh = (gain: Gain): boolean => gain === "news" || gain === "neutral";

export const isIdle = (gain: Gain): boolean => gain === "idle" || gain === "reread";
