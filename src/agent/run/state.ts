// All that a guard knows, but for its memory and its children. It is plain JSON and is saved as it
// stands, so a field may be added here, with its starting value, but never renamed or reused.

import type { Milestone, StepRef } from "../../core/agent-evidence.js";
import type { Action, Finding, RuleName } from "../../core/verdict.js";
import type { SavedMemory } from "../progress/memory.js";
import { newAges } from "../progress/recall.js";
import type { Step } from "../progress/step.js";
import type { Numbers } from "../read/counters.js";
import type { RuleStates } from "../rules/index.js";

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
export type Turn = ReturnType<typeof newTurn> & {
  halt?: Finding;
  round?: Round;
  numbers?: Numbers;
};

export const newTurn = () => ({
  /** The repeats that the person's message asked for. */
  askedCount: 0,
  rules: {} as RuleStates,
  endedRounds: [] as string[],
  /** Whether the last attempt was a wait, and whether it was a poll of any kind. */
  waited: false,
  polled: false,
  /** Rounds blocked in full, in a row, and their calls. */
  blockedRounds: 0,
  blockedSteps: [] as StepRef[],
  /** Blocked calls whose results, should they run anyway, are to be ignored. */
  refused: [] as string[],
  /** Steps since the last progress that read dropped content again, less those that did not. */
  rereadLead: 0,
  /** Since the turn began, a write changed state, or a milestone was reached. */
  spending: { bytes: 0, passes: 0 },
  /** The passes stopped since one ended by itself, and the stream rules that stopped the latest. */
  stops: { count: 0, rules: [] as string[] },
  /** Whether the latest pass has had no stop. If so, the next one starts `stops` afresh. */
  unstopped: false,
});

export type RunState = ReturnType<typeof newState>;

export const newState = () => ({
  turn: newTurn() as Turn,
  ...newAges(),
  /** The steps taken when `baseline` last warned. */
  baselineWarnedAt: 0,
  blockedCalls: 0,
  passes: 0,
  bytes: 0,
  stepsSinceMilestone: 0,
  newStates: 0,
  /** Whether a person has been asked, with no progress since. */
  asked: false,
  compactions: 0,
  /** Free re-reads left, and whether progress has earned more at the next compaction. */
  graceSteps: 0,
  graceEarned: true,
  milestones: [] as Milestone[],
  findings: [] as Finding[],
  findingsByRule: {} as FindingCounts,
  stalls: { amnesia: 0, "no-gradient": 0 },
  folded: { children: 0, steps: 0, findings: 0 },
  remnants: [] as Remnant[],
});

export type FindingCounts = Partial<Record<RuleName, number>>;
type Remnant = { id: string; halt?: Finding; findings: Finding[]; findingsByRule: FindingCounts };
export type Totals = RunState["folded"];

/** A guard as a snapshot holds it. */
export interface Saved {
  run: RunState;
  memory: SavedMemory;
  children: [id: string, child: Saved][];
}
