import type { Preset, PresetName } from "./limits.js";

export const CHANNELS = ["text", "reasoning", "tool-input"] as const;
export type Channel = (typeof CHANNELS)[number];

/** A limit in bytes starts at its setting, and grows with the text before the repetition. */
interface Growth<Limit> {
  /** The share of the setting that each KiB of that text earns. */
  growthPercent: Limit;
  /** Growth takes no limit past this. */
  grownBytes: Limit;
}

/** docs/rules.md says how each kind of text is told apart. */
export interface StreamRules<Limit = number> {
  /** A run is stopped once it has both the copies and the span for its kind of block. */
  period: Growth<Limit> & {
    warnCopies: Limit;
    stopCopies: Limit;
    /** For a block under 12 bytes. */
    shortSpanBytes: Limit;
    /** For a block of words. */
    textSpanBytes: Limit;
    /** The least room for words that are markup or code. */
    markupSpanBytes: Limit;
    /** For a block of formulas or varied numbers. */
    notationSpanBytes: Limit;
    /** For such a block with an equals sign. */
    equationSpanBytes: Limit;
    /** For a row of a grid. */
    dataSpanBytes: Limit;
    /** A grid with this many equal rows needs only the span for notation. */
    dataCopies: Limit;
    /** The least room for a row with an empty cell. */
    blankCopies: Limit;
    /** The longest block that is looked for. A stream's ring grows to twice this. */
    maxPeriodBytes: Limit;
  };
  /** How much text is stopped in which only a counter moves, or only the numbers being tried. */
  counter: Growth<Limit> & { sentenceBytes: Limit; recordsBytes: Limit; trialBytes: Limit };
  /** How much recycled text of each kind is stopped: word for word, or with other numbers. */
  drift: Growth<Limit> & {
    proseBytes: Limit;
    notationBytes: Limit;
    dataBytes: Limit;
    templateProseBytes: Limit;
    templateNotationBytes: Limit;
    templateDataBytes: Limit;
    /** The least room for markup, JSON and forms. */
    recordsBytes: Limit;
    /** The least room for text whose numbers inform. */
    tableBytes: Limit;
    /** For sentences that are mostly recycled, though some are new. */
    recycledBytes: Limit;
  };
  /** How much text is stopped whose sentences, formulas or other lines have all been seen before. */
  phrases: Growth<Limit> & { sentenceBytes: Limit; formulaBytes: Limit; lineBytes: Limit };
  stutter: Growth<Limit> & {
    /** For words that repeat one just before them. */
    stopBytes: Limit;
    /** For text of only a few words or signs. */
    vocabularyBytes: Limit;
    /** For such text that is markup, a drawing, moves or one long word. */
    recordsBytes: Limit;
  };
  /** How much is stopped with no sentence end: with short words or commas, and without. */
  "run-on": Growth<Limit> & { speechBytes: Limit; saladBytes: Limit };
  "growing-runs": Growth<Limit> & { stopBytes: Limit };
  /** How tall a grid of recycled rows is stopped. */
  grid: { stopRows: Limit };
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

const growsTo = (kibibytes: number) => ({ growthPercent: 8, grownBytes: span(kibibytes) });

const balanced: StreamRules<StreamLimit> = {
  period: {
    warnCopies: 3,
    stopCopies: 4,
    shortSpanBytes: span(4),
    textSpanBytes: span(3),
    markupSpanBytes: span(10),
    notationSpanBytes: span(4),
    equationSpanBytes: span(2),
    dataSpanBytes: span(16),
    dataCopies: { text: 100, reasoning: 100, "tool-input": 1000 },
    blankCopies: { text: 128, reasoning: 128, "tool-input": 512 },
    maxPeriodBytes: 64 * KiB,
    ...growsTo(4),
  },
  counter: {
    sentenceBytes: span(16),
    trialBytes: span(12),
    recordsBytes: span(48),
    ...growsTo(16),
  },
  drift: {
    proseBytes: span(3.5),
    notationBytes: span(6),
    dataBytes: span(16),
    templateProseBytes: span(16),
    templateNotationBytes: span(12),
    templateDataBytes: span(19),
    recordsBytes: span(48),
    tableBytes: span(512),
    recycledBytes: span(5),
    ...growsTo(48),
  },
  phrases: { sentenceBytes: span(4), formulaBytes: span(6), lineBytes: span(18), ...growsTo(8) },
  stutter: {
    stopBytes: span(6),
    vocabularyBytes: span(18),
    recordsBytes: span(48),
    ...growsTo(16),
  },
  "run-on": { speechBytes: span(16), saladBytes: span(12), ...growsTo(32) },
  "growing-runs": { stopBytes: span(16), ...growsTo(16) },
  grid: { stopRows: { text: 104, reasoning: 104, "tool-input": 1000 } },
  "duplicate-lines": { warnPercent: 15, minLineBytes: 40, minRecurringLines: 3 },
  "pass-budget": { maxBytes: { text: Infinity, reasoning: 16 * KiB, "tool-input": Infinity } },
};

/** Copies alone decide, except in a tool's input. */
const anySpan = (kibibytes: number) => ({ ...span(kibibytes), text: 1, reasoning: 1 });

/** Its numbers are published, so nothing raises them. */
const strict: StreamRules<StreamLimit> = {
  ...balanced,
  period: {
    warnCopies: 2,
    stopCopies: 4,
    shortSpanBytes: span(1),
    textSpanBytes: anySpan(1),
    markupSpanBytes: 1,
    notationSpanBytes: anySpan(3),
    equationSpanBytes: anySpan(3),
    dataSpanBytes: anySpan(14),
    dataCopies: { text: 100, reasoning: 100, "tool-input": 1000 },
    blankCopies: 2,
    maxPeriodBytes: 64 * KiB,
    growthPercent: 25,
    grownBytes: 1,
  },
  drift: {
    proseBytes: span(1.125),
    notationBytes: span(4),
    dataBytes: span(14),
    templateProseBytes: span(2),
    templateNotationBytes: span(3),
    templateDataBytes: span(18),
    recordsBytes: 1,
    tableBytes: 1,
    recycledBytes: Infinity,
    growthPercent: 25,
    grownBytes: 1,
  },
};

interface StreamPreset extends Preset<StreamRules<StreamLimit>> {
  heedsPrompt: boolean;
  /** `drift` may save work in ways that can move a stop by a tile. */
  takesShortcuts: boolean;
}

export const STREAM_PRESETS: Record<PresetName, StreamPreset> = {
  balanced: {
    limits: balanced,
    off: ["duplicate-lines", "pass-budget"],
    heedsPrompt: true,
    takesShortcuts: true,
  },
  strict: {
    limits: strict,
    off: ["counter", "phrases", "stutter", "run-on", "growing-runs", "grid"],
    heedsPrompt: false,
    takesShortcuts: false,
  },
};

/** How text is told apart and scored, in both presets: by the kernel's file that reads each. */
export const THRESHOLDS = {
  /** Counts in 512 bytes. */
  kinds: {
    /** With this many numbers it is data, whatever labels stand among them. */
    dataNumbers: 90,
    /** Prose has this many distinct letters, is mostly letters, and has few signs. */
    alphabetLetters: 18,
    proseLetterBytes: 300,
    proseSigns: 50,
    wordyLetterBytes: 200,
    /** Prose with no more signs, a number counting as three, is neither a list nor worked steps. */
    plainSigns: 36,
    /** With more lines it is a list, though nothing marks its items. */
    plainLines: 7,
    /** So many are no accident: indents, tags or cell walls, operators, distinct signs. */
    severalMarks: 4,
    /** A grid has no more distinct visible characters, and letters, than these. */
    gridCharacters: 7,
    gridLetters: 3,
  },
  /** So many underscores or dots in a row are a line to write on. */
  blanks: { ruleCharacters: 6 },
  gauge: {
    /** So much repetition of words is suspect. Other text needs this share of its limit. */
    suspectBytes: 192,
    suspectPercent: 40,
    warnPercent: 70,
  },
  glance: {
    /** The bytes between looks at text that looks bad, and the most between any two. */
    closeBytes: KiB,
    mostBytes: 8 * KiB,
    /** What each byte takes off the score when it looks well. */
    relief: 2,
    /** The share of a tile that must be phrases seen before, or words that are said twice. */
    stalePercent: 80,
  },
  period: { warnPercent: 75 },
  spans: {
    /** Shorter blocks are dividers, padding and dot leaders, and have a span of their own. */
    blockBytes: 12,
    /** A block with this many distinct letters is words. */
    wordLetters: 6,
  },
  /** What each new byte takes off the score: of wording or a template, and of recycled sentences. */
  drift: { relief: 10, recycledRelief: 0.25 },
  /** The words in a tile, and the letters of one that joins others, as "and" does. */
  "run-on": { leastWords: 10, shortLetters: 3 },
  /** The longest run must be outdone within this many of its own length. */
  "growing-runs": { patienceRuns: 32 },
  /** Shorter lines are a list's, or a narrow table's. */
  grid: { rowBytes: 64 },
  "duplicate-lines": {
    /** This many new lines in a row end a repetition. */
    freshLines: 8,
  },
  /** How a prompt raises limits. */
  excuses: {
    /** The room that is given, against what the prompt accounts for. */
    roomPercent: 200,
    /** The size of an item, for a rule that cannot tell. */
    itemBytes: 256,
    /** The room for a passage that the prompt quotes, though it names no number. */
    quotedBytes: 6 * KiB,
    /** No prompt gives more room to exact copies, or to anything. */
    mostCopiedBytes: 64 * KiB,
    mostBytes: 256 * KiB,
  },
};

export function limitFor(channel: Channel, limit: StreamLimit): number {
  return typeof limit === "number" ? limit : limit[channel];
}
