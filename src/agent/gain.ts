/**
 * What a step adds, from the most to the least:
 * - `news`: output that the run had not seen
 * - `change`: an action that succeeded with new arguments, or a file with a new content
 * - `neutral`: a new thought, a check run again after progress, or output from an earlier turn
 * - `empty`: a new question with an empty or stock answer
 * - `reread`: output that a compaction dropped
 * - `idle`: nothing
 */
const GAINS = ["news", "change", "neutral", "empty", "reread", "idle"] as const;
export type Gain = (typeof GAINS)[number];

export const best = (first: Gain, second: Gain): Gain =>
  GAINS.indexOf(first) <= GAINS.indexOf(second) ? first : second;

export const isProgress = (gain: Gain): boolean => gain === "news" || gain === "change";

/** Whether this turn had not seen it. */
export const isFresh = (gain: Gain): boolean => gain === "news" || gain === "neutral";

export const isIdle = (gain: Gain): boolean => gain === "idle" || gain === "reread";
