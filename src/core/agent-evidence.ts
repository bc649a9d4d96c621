import type { AgentRules } from "./agent-presets.js";

export type AgentEvidence = Record<keyof AgentRules, { steps: number[] }>;
