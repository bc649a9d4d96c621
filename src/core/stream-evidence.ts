import type { Setting } from "./limits.js";
import type { Channel, StreamRules } from "./stream-presets.js";

/** Offsets and lengths are UTF-8 bytes from the start of the stream. */
interface Stretch {
  channel: Channel;
  /** Where the repetition began; 0 for a budget. */
  start: number;
  /** The byte count at which the rule was met. */
  offset: number;
  /** A short piece of the text concerned. Absent with `redact`. */
  sample?: string;
  /** What to raise, if this was good work. */
  setting: Setting;
  /** That setting, as far as earlier text or the prompt had raised it. */
  limit: number;
}

interface Cycle {
  /** The length of the shortest block that repeats. */
  period: number;
  /** Whole copies up to `offset`, each compared byte for byte. */
  copies: number;
}

/** For the rules that have more to tell. */
interface Details {
  period: Cycle;
  /** Has `period` and `copies` when the recycled text is an exact cycle. */
  drift: Partial<Cycle>;
  grid: { rows: number };
  "duplicate-lines": { lines: number; duplicates: number };
  "pass-budget": { limitBytes: number };
}

export type StreamEvidence = {
  [Rule in keyof StreamRules]: Stretch & (Rule extends keyof Details ? Details[Rule] : unknown);
};
