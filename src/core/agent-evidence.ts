import type { AgentRules } from "./agent-presets.js";
import type { Setting } from "./limits.js";

export interface StepRef {
  /** Counts from 1 over the guard's life, blocked calls included. */
  step: number;
  tool: string;
  timestamp?: string | number;
}

export interface Milestone {
  name: string;
  /** The steps taken when it was reached. */
  step: number;
  data?: unknown;
}

/** `amnesia` is reading again what a compaction dropped; `no-gradient` is any other stall. */
export type StallClass = "amnesia" | "no-gradient";

/** What a rule measured. */
export interface Measure {
  /** The rule's counter, in the unit of its limit. */
  count: number;
  /** The limit that `count` reached. */
  limit: number;
  /** The setting that `limit` comes from. */
  setting: Setting;
  /** The latest of the steps concerned. */
  steps: StepRef[];
  /** A short piece of the output concerned. Absent with `redact`. */
  sample?: string;
}

interface Context {
  stepsSinceMilestone: number;
  /** Steps that made progress since the last milestone. */
  newStates: number;
  /** When the run halts: the latest milestones reached. */
  milestones?: Milestone[];
  /** When the run halts, or must replan. */
  stall?: StallClass;
}

export interface AgentDetails {
  /** `exact` is false when the results are the same only with their volatile parts masked. */
  "identical-call": { exact: boolean };
  /** `blocked` counts the calls blocked over the guard's life. */
  "repeated-call": { cycleCalls?: number; blocked?: number };
  "category-streak": { category: string };
  "error-cluster": { failures: number; errors: number };
  stagnation: { idleSteps: number };
  /** `file` is absent with `redact`. */
  revert: { file?: string };
  "no-effect": Record<never, never>;
  baseline: { usualSteps: number };
  "turn-budget": { passes: number };
  /** The stream rules that stopped the passes. */
  "repeated-stop": { rules: string[] };
}

export type AgentEvidence = { [Rule in keyof AgentRules]: Measure & Context & AgentDetails[Rule] };
