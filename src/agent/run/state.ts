// All that a guard knows, but for its memory and its children. It is plain JSON and is saved as it
// stands, so a field may be added here, with its starting value, but never renamed or reused.

import type { Milestone, StallClass, StepRef } from "../../core/agent-evidence.js";
import type { Action, Finding, RuleName } from "../../core/verdict.js";
import type { SavedMemory } from "../progress/memory.js";
import type { Ages } from "../progress/recall.js";
import type { Step } from "../progress/step.js";
import type { RuleStates } from "../rules/index.js";
import type { Stops } from "../rules/repeated-stop.js";
import type { Spending } from "../rules/turn-budget.js";

export interface Round {
  key: string;
  /** Calls that reached `beforeTool`, and those of them that were let through. */
  calls: number;
  allowed: number;
  /** Results that have come in, and those that the rules' states do not yet include. */
  results: number;
  open: Step[];
  /** Whether `open` has been judged as it now stands, and the strongest action that has drawn. */
  judged: boolean;
  said?: Action;
}

/** What a person's message starts afresh. */
export interface Turn {
  halt?: Finding;
  /** The repeats that the person's message asked for. */
  askedCount: number;
  rules: RuleStates;
  round?: Round;
  endedRounds: string[];
  /** Whether the last attempt was a wait, and whether it was a poll of any kind. */
  waited: boolean;
  polled: boolean;
  /** Rounds blocked in full, in a row, and their calls. */
  blockedRounds: number;
  blockedSteps: StepRef[];
  /** Blocked calls whose results, should they run anyway, are to be ignored. */
  refused: string[];
  /** Steps since the last progress that read dropped content again, less those that did not. */
  rereadLead: number;
  spending: Spending;
  stops: Stops;
  /** Whether the latest pass has had no stop. If so, the next one starts `stops` afresh. */
  unstopped: boolean;
}

export interface Totals {
  children: number;
  steps: number;
  findings: number;
}

/** What is kept of an evicted child. */
export interface Remnant extends Pick<State, "findings" | "findingsByRule">, Pick<Turn, "halt"> {
  id: string;
}

export interface State extends Ages {
  turn: Turn;
  blockedCalls: number;
  passes: number;
  bytes: number;
  stepsSinceMilestone: number;
  newStates: number;
  /** The steps taken when `baseline` last warned. */
  baselineWarnedAt: number;
  /** Whether a person has been asked, with no progress since. */
  asked: boolean;
  compactions: number;
  /** Free re-reads left, and whether progress has earned more at the next compaction. */
  graceSteps: number;
  graceEarned: boolean;
  milestones: Milestone[];
  findings: Finding[];
  findingsByRule: Partial<Record<RuleName, number>>;
  stalls: Record<StallClass, number>;
  folded: Totals;
  remnants: Remnant[];
}

/** A guard as a snapshot holds it. */
export interface Saved {
  run: State;
  memory: SavedMemory;
  children: [id: string, child: Saved][];
}

export const newTurn = (): Turn => ({
  askedCount: 0,
  rules: {},
  endedRounds: [],
  waited: false,
  polled: false,
  blockedRounds: 0,
  blockedSteps: [],
  refused: [],
  rereadLead: 0,
  spending: { bytes: 0, passes: 0 },
  stops: { count: 0, rules: [] },
  unstopped: false,
});

export const newState = (): State => ({
  turn: newTurn(),
  steps: 0,
  turnStart: 0,
  compactedAt: 0,
  attempts: 0,
  progressAt: 0,
  changedAt: 0,
  usedAt: 0,
  baselineWarnedAt: 0,
  blockedCalls: 0,
  passes: 0,
  bytes: 0,
  stepsSinceMilestone: 0,
  newStates: 0,
  asked: false,
  compactions: 0,
  graceSteps: 0,
  graceEarned: true,
  milestones: [],
  findings: [],
  findingsByRule: {},
  stalls: { amnesia: 0, "no-gradient": 0 },
  folded: { children: 0, steps: 0, findings: 0 },
  remnants: [],
});
