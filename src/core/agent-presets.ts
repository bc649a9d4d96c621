import type { Preset, PresetName } from "./limits.js";

export interface AgentRules {
  "identical-call": { warnCalls: number; stopCalls: number };
}

const limits = { "identical-call": { warnCalls: 3, stopCalls: 5 } };

export const AGENT_PRESETS: Record<PresetName, Preset<AgentRules>> = {
  strict: { limits, off: [] },
  balanced: { limits, off: [] },
};
