import type { Preset, PresetName } from "./limits.js";

/**
 * A limit for each tool category. `other` stands for every category that is not named, `wait` also
 * for any call whose result says "not yet", and `key` for a key press.
 */
export interface ByCategory {
  other: number;
  [category: string]: number;
}

/** Calls issued in one round count as one call, one failure or one step. */
export interface AgentRules {
  "identical-call": {
    warnCalls: ByCategory;
    stopCalls: ByCategory;
    /** Equal calls with equal results within one round. */
    stopRoundCalls: ByCategory;
  };
  "repeated-call": {
    windowCalls: number;
    warnCalls: ByCategory;
    blockCalls: ByCategory;
    stopBlockedRounds: number;
    /** A repeat is a call made before that added nothing, among the last `recentCalls`. */
    recentCalls: number;
    warnRepeats: number;
    replanRepeats: number;
    askRepeats: number;
  };
  "category-streak": { warnCalls: ByCategory; stopCalls: ByCategory };
  "error-cluster": {
    warnFailures: ByCategory;
    stopFailures: ByCategory;
    /** The share of words that makes two errors alike. */
    similarPercent: number;
    /** After this many calls with no failure, the count starts again. */
    quietCalls: number;
  };
  stagnation: {
    warnSteps: number;
    replanSteps: number;
    askSteps: number;
    /** What a step that makes progress takes off the pressure. */
    reliefSteps: number;
    /** What a new call that finds or changes nothing adds, as a share of an idle step. */
    emptyPercent: number;
    /** What an idle poll or key press adds, as a share of an idle step. */
    waitPercent: number;
    /** What a thought or a check adds, so that no run goes on for ever without progress. */
    neutralPercent: number;
    /** Steps that may read dropped content again after a compaction. */
    graceSteps: number;
  };
  revert: { warnReverts: number; stopReverts: number };
  "no-effect": { warnActions: number; askActions: number };
  /** It warns at `warnFactor` times the steps that are usual between two milestones. */
  baseline: { usualSteps: number; warnFactor: number };
  "turn-budget": { maxBytes: number };
  "repeated-stop": { stopPasses: number };
}

const strict: AgentRules = {
  "identical-call": {
    warnCalls: { other: 3 },
    stopCalls: { other: 5 },
    stopRoundCalls: { other: Infinity },
  },
  "repeated-call": {
    windowCalls: 32,
    warnCalls: { other: 3 },
    blockCalls: { other: 6 },
    stopBlockedRounds: 3,
    recentCalls: 20,
    warnRepeats: Infinity,
    replanRepeats: Infinity,
    askRepeats: Infinity,
  },
  "category-streak": {
    warnCalls: { exploration: 100, action: 50, plan: 30, other: 50 },
    stopCalls: { exploration: 200, action: 100, plan: 60, other: 100 },
  },
  "error-cluster": {
    warnFailures: { other: 8 },
    stopFailures: { other: 15 },
    similarPercent: 80,
    quietCalls: Infinity,
  },
  stagnation: {
    warnSteps: 6,
    replanSteps: 9,
    askSteps: 12,
    reliefSteps: 4,
    emptyPercent: 30,
    waitPercent: 10,
    neutralPercent: 5,
    graceSteps: 20,
  },
  revert: { warnReverts: 3, stopReverts: 6 },
  "no-effect": { warnActions: 8, askActions: 16 },
  baseline: { usualSteps: 50, warnFactor: 2 },
  "turn-budget": { maxBytes: 32 * 1024 },
  "repeated-stop": { stopPasses: 2 },
};

const balanced: AgentRules = {
  ...strict,
  "identical-call": {
    warnCalls: { wait: 20, key: 20, other: 3 },
    stopCalls: { wait: 40, key: 40, other: 5 },
    stopRoundCalls: { key: 60, other: 16 },
  },
  "repeated-call": {
    ...strict["repeated-call"],
    warnCalls: { wait: 20, key: 20, other: 4 },
    blockCalls: { wait: 60, key: 60, other: 6 },
    recentCalls: 14,
    warnRepeats: 4,
    replanRepeats: 5,
    askRepeats: 6,
  },
  "error-cluster": {
    ...strict["error-cluster"],
    warnFailures: { wait: 20, other: 3 },
    stopFailures: { wait: 40, other: 5 },
    quietCalls: 10,
  },
};

interface AgentPreset extends Preset<AgentRules> {
  /** Whether progress excuses a repeated call, a long streak, or an old error in a new place. */
  lenient: boolean;
}

export const AGENT_PRESETS: Record<PresetName, AgentPreset> = {
  strict: { limits: strict, off: ["no-effect", "baseline"], lenient: false },
  balanced: { limits: balanced, off: ["baseline", "turn-budget"], lenient: true },
};

/** What a streak gains from an attempt that differs from the one before. */
export const HALF_STEP = 0.5;
/** What an old error adds to a streak of failures, when something was tried since the last one. */
export const FAILURE_WEIGHTS = {
  /** It came straight after the last, in the same words whatever the arguments. */
  verbatim: 0.75,
  varied: HALF_STEP,
  /** It refused one more item of a batch, or came after something had visibly changed. */
  doubtful: 0.25,
};

/** How progress is judged, in both presets. */
export const PROGRESS = {
  /** Output shorter than this is an answer, not content; `listChars` if it has over `answerLines`. */
  answerChars: 300,
  answerLines: 2,
  listChars: 120,
  /** Output shorter than this may be a poll's "not yet". */
  receiptChars: 1500,
  /** A reply that says what the model will do, and less than this besides, has not done it. */
  promiseChars: 200,
  /** A failure that shows this many unseen lines has still got somewhere. */
  advanceLines: 3,
  /** An argument this long that appears in an answer is an echo of the question. */
  echoChars: 4,
  /** The share of a result's lines that may be a frame, such as "lines 5-60 of 200". */
  framePercent: 25,
  /** A frame stands within this many lines of either end. */
  frameLines: 3,
  /** A result is the one before under new labels if up to this many of its words are replaced. */
  labelWords: 4,
  /** The most words of a result's new lines that are compared to find that out. */
  comparedWords: 512,
  /** With less, a text is a bare answer: its number is the point, and its "no" is no refusal. */
  sentenceWords: 4,
  sentenceChars: 28,
  /** For this long after progress, running an earlier call once more is a check, not a repeat. */
  checkSteps: 8,
};

/** What keeps a guard's memory flat, however long the run and however large a result. */
export const CAPS = {
  /** Calls that count as one round; each further call is an attempt of its own. */
  roundCalls: 64,
  /** Hashes of lines, calls and file contents. At least the latest half are remembered. */
  memoryHashes: 32_768,
  /** Lines of one result that are remembered one by one; the rest count as one more. */
  resultLines: 4096,
  /** The values in one call's arguments or one result that are read, and how deep. */
  values: 4_000_000,
  depthLevels: 500,
  /** The most repeats that a request such as "run it 50 times" can allow. */
  askedRepeats: 100,
  /** Words of a reply that are compared, from its end. */
  replyWords: 512,
  errors: 32,
  files: 32,
  children: 64,
  /** Evicted children whose halt and latest findings are kept, and how many findings of each. */
  remnants: 256,
  remnantFindings: 4,
  /** Of a guard and all its children together. */
  openStreams: 256,
  findings: 64,
  milestones: 64,
  evidenceSteps: 16,
  sampleChars: 160,
  milestoneChars: 4096,
  nameChars: 64,
};
