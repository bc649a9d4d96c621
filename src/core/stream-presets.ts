import type { Preset, PresetName } from "./limits.js";

export const CHANNELS = ["text", "reasoning", "tool-input"] as const;
export type Channel = (typeof CHANNELS)[number];

export interface StreamRules<Limit = number> {
  period: {
    warnCopies: Limit;
    stopCopies: Limit;
    minSpanBytes: Limit;
    maxPeriodBytes: Limit;
  };
  drift: { stopBytes: Limit };
  "duplicate-lines": { warnPercent: Limit };
  "pass-budget": { maxBytes: Limit };
}

export type StreamLimit = number | Record<Channel, number>;

const KiB = 1024;

const limits: StreamRules<StreamLimit> = {
  period: { warnCopies: 2, stopCopies: 4, minSpanBytes: KiB, maxPeriodBytes: 64 * KiB },
  drift: { stopBytes: 4 * KiB },
  "duplicate-lines": { warnPercent: 15 },
  "pass-budget": { maxBytes: { text: Infinity, reasoning: 16 * KiB, "tool-input": Infinity } },
};

export const STREAM_PRESETS: Record<PresetName, Preset<StreamRules<StreamLimit>>> = {
  strict: { limits, off: [] },
  balanced: { limits, off: ["duplicate-lines", "pass-budget"] },
};
