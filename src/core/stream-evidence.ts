import type { Channel } from "./stream-presets.js";

/** Offsets and lengths are UTF-8 bytes from the start of the stream. */
interface Stretch {
  channel: Channel;
  /** Where the repetition began; 0 for a budget. */
  start: number;
  /** The byte count at which the rule was met. */
  offset: number;
  /** A short piece of the text concerned. Absent with `redact`. */
  sample?: string;
}

interface Cycle {
  /** The length of the shortest block that repeats. */
  period: number;
  /** Whole copies up to `offset`, each compared byte for byte. */
  copies: number;
}

export interface StreamEvidence {
  period: Stretch & Cycle;
  /** Has `period` and `copies` when the recycled text is an exact cycle. */
  drift: Stretch & Partial<Cycle>;
  "duplicate-lines": Stretch & { lines: number; duplicates: number };
  "pass-budget": Stretch & { limitBytes: number };
}
