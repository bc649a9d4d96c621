import type { Preset, PresetName } from "./limits.js";

export const CHANNELS = ["text", "reasoning", "tool-input"] as const;
export type Channel = (typeof CHANNELS)[number];

/** docs/rules.md says how each kind of text is told apart. */
export interface StreamRules<Limit = number> {
  /** A run is stopped once it has both the copies and the span for its kind of block. */
  period: {
    warnCopies: Limit;
    stopCopies: Limit;
    /** For a block under 12 bytes. */
    shortSpanBytes: Limit;
    /** For a block of words. */
    textSpanBytes: Limit;
    /** For a block of formulas or varied numbers. */
    notationSpanBytes: Limit;
    /** For a row of a grid. */
    dataSpanBytes: Limit;
    /** A grid with this many equal rows needs only the span for notation. */
    dataCopies: Limit;
    /** The longest block that is looked for. A stream's ring grows to twice this. */
    maxPeriodBytes: Limit;
  };
  /** How much recycled text of each kind is stopped: word for word, or with other numbers. */
  drift: {
    proseBytes: Limit;
    notationBytes: Limit;
    dataBytes: Limit;
    templateProseBytes: Limit;
    templateNotationBytes: Limit;
    templateDataBytes: Limit;
  };
  "duplicate-lines": { warnPercent: Limit; minLineBytes: Limit; minRecurringLines: Limit };
  "pass-budget": { maxBytes: Limit };
}

export type StreamLimit = number | Record<Channel, number>;

const KiB = 1024;

/** A cut in a tool's input damages a file, so that channel gets four times the room. */
function span(kibibytes: number): Record<Channel, number> {
  const bytes = kibibytes * KiB;
  return { text: bytes, reasoning: bytes, "tool-input": 4 * bytes };
}

const balanced: StreamRules<StreamLimit> = {
  period: {
    warnCopies: 3,
    stopCopies: 4,
    shortSpanBytes: span(1),
    textSpanBytes: span(1),
    notationSpanBytes: span(3),
    dataSpanBytes: span(14),
    dataCopies: { text: 100, reasoning: 100, "tool-input": 1000 },
    maxPeriodBytes: 64 * KiB,
  },
  drift: {
    proseBytes: span(1.125),
    notationBytes: span(4),
    dataBytes: span(14),
    templateProseBytes: span(2),
    templateNotationBytes: span(3),
    templateDataBytes: span(18),
  },
  "duplicate-lines": { warnPercent: 15, minLineBytes: 40, minRecurringLines: 3 },
  "pass-budget": { maxBytes: { text: Infinity, reasoning: 16 * KiB, "tool-input": Infinity } },
};

/** Copies alone decide, except in a tool's input. */
function anySpan(limit: StreamLimit): StreamLimit {
  return { text: 1, reasoning: 1, "tool-input": limitFor("tool-input", limit) };
}

const strict: StreamRules<StreamLimit> = {
  ...balanced,
  period: {
    ...balanced.period,
    warnCopies: 2,
    textSpanBytes: anySpan(balanced.period.textSpanBytes),
    notationSpanBytes: anySpan(balanced.period.notationSpanBytes),
    dataSpanBytes: anySpan(balanced.period.dataSpanBytes),
  },
};

export const STREAM_PRESETS: Record<PresetName, Preset<StreamRules<StreamLimit>>> = {
  balanced: { limits: balanced, off: ["duplicate-lines", "pass-budget"] },
  strict: { limits: strict, off: [] },
};

export function limitFor(channel: Channel, limit: StreamLimit): number {
  return typeof limit === "number" ? limit : limit[channel];
}
