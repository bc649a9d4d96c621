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
  };
  /** How much text is stopped whose sentences, formulas or other lines have all been seen before. */
  phrases: Growth<Limit> & { sentenceBytes: Limit; formulaBytes: Limit; lineBytes: Limit };
  /** How many bytes of words are stopped that repeat one just before them. */
  stutter: Growth<Limit> & { stopBytes: Limit };
  /** How much is stopped with no sentence end: with short words or commas, and without. */
  "run-on": Growth<Limit> & { speechBytes: Limit; saladBytes: Limit };
  "growing-runs": Growth<Limit> & { stopBytes: Limit };
  /** How tall a grid of recycled rows is stopped. A wide one gets more. */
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

const growsTo = (kibibytes: number) => ({ growthPercent: 25, grownBytes: span(kibibytes) });

const balanced: StreamRules<StreamLimit> = {
  period: {
    warnCopies: 3,
    stopCopies: 4,
    shortSpanBytes: span(1),
    textSpanBytes: span(0.5),
    notationSpanBytes: span(3),
    equationSpanBytes: span(1),
    dataSpanBytes: span(16),
    dataCopies: { text: 100, reasoning: 100, "tool-input": 1000 },
    blankCopies: { text: 128, reasoning: 128, "tool-input": 512 },
    maxPeriodBytes: 64 * KiB,
    ...growsTo(8),
  },
  counter: {
    sentenceBytes: span(2.5),
    trialBytes: span(4),
    recordsBytes: span(48),
    ...growsTo(32),
  },
  drift: {
    proseBytes: span(1),
    notationBytes: span(4),
    dataBytes: span(16),
    templateProseBytes: span(2),
    templateNotationBytes: span(3),
    templateDataBytes: span(19),
    recordsBytes: span(48),
    tableBytes: span(512),
    ...growsTo(48),
  },
  phrases: { sentenceBytes: span(4), formulaBytes: span(2), lineBytes: span(18), ...growsTo(32) },
  stutter: { stopBytes: span(2), ...growsTo(8) },
  "run-on": { speechBytes: span(16), saladBytes: span(6), ...growsTo(16) },
  "growing-runs": { stopBytes: span(16), ...growsTo(16) },
  grid: { stopRows: { text: 76, reasoning: 76, "tool-input": 1000 } },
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
    growthPercent: 25,
    grownBytes: 1,
  },
};

interface StreamPreset extends Preset<StreamRules<StreamLimit>> {
  heedsPrompt: boolean;
}

export const STREAM_PRESETS: Record<PresetName, StreamPreset> = {
  balanced: { limits: balanced, off: ["duplicate-lines", "pass-budget"], heedsPrompt: true },
  strict: {
    limits: strict,
    off: ["counter", "phrases", "stutter", "run-on", "growing-runs", "grid"],
    heedsPrompt: false,
  },
};

/** How text is told apart and scored, in both presets: by the kernel's file that reads each. */
export const THRESHOLDS = {
  /** Counts in 512 bytes. */
  kinds: {
    /** With this many numbers it is data, whatever labels stand among them. */
    dataNumbers: 90,
    /** Prose has this many distinct letters, is mostly letters, and has few signs and indents. */
    alphabetLetters: 18,
    proseLetterBytes: 300,
    proseSigns: 50,
    proseIndents: 4,
    /** A formula has few letters, but this many distinct signs. */
    notationSigns: 4,
    wordyLetterBytes: 200,
    recordMarks: 4,
    workingOperators: 2,
    formulaOperators: 8,
    /** A grid has no more distinct visible characters, and letters, than these. */
    gridCharacters: 7,
    gridLetters: 3,
  },
  /** So many underscores or dots in a row are a line to write on. */
  blanks: { ruleCharacters: 6 },
  /** An index follows one of so many numbers before it. Smaller values do so by chance. */
  columns: { indexNumbers: 32, leastIndex: 10 },
  /** What a byte adds to a score, in halves, at each sighting of its text. */
  staleness: { newHalves: -20, secondHalves: 0, thirdHalves: 1, laterHalves: 2 },
  gauge: {
    suspectPercent: 8,
    warnPercent: 70,
  },
  /** Some rules only glance at healthy text: after this share of the stream, within these bounds. */
  glance: { sharePercent: 50, firstBytes: 2 * KiB, mostBytes: 8 * KiB },
  period: { suspectPercent: 8, warnPercent: 75 },
  spans: {
    /** Shorter blocks are dividers, padding and dot leaders, and have a span of their own. */
    blockBytes: 12,
    /** A block with this many distinct letters is words. */
    wordLetters: 6,
  },
  counter: {
    /** The letters before a series, on its line, that make it part of a sentence. */
    leadLetters: 20,
    /** A trial is this long at least, and of the last 32 numbers no more than these are decimals. */
    trialBytes: 40,
    trialDecimals: 12,
    /** Of the last 32 numbers that moved in it, no more than these turned back. */
    trialTurns: 8,
  },
  series: {
    /** What a record that breaks the pattern takes off the score. */
    missRecords: 4,
    /** The numbers in a row that must fit a pattern before it is taken up. */
    leastNumbers: 3,
  },
  drift: {
    /** The numbers that must change in about a kilobyte, and the share that must be unseen. */
    tableNumbers: 2,
    freshPercent: 50,
  },
  phrases: {
    leastNewBytes: 32,
    /** This soon after a full stop, a newline is only white space. */
    sentenceReachBytes: 256,
    /** With this much of 256 bytes known, the next are read too. */
    suspectBytes: 96,
    /** In 512 bytes: sentences with this many numbers are moves, and lines with colons fields. */
    sentenceNumbers: 8,
    fieldColons: 4,
  },
  stutter: {
    recentWords: 6,
    /** With this score, the next bytes are read too. */
    suspectBytes: 24,
    /** What a byte that is no part of a stutter takes off, and the bytes that a newline counts as. */
    relief: 4,
    newlineBytes: 8,
  },
  "run-on": {
    /** In 256 bytes. Digits count as signs. */
    leastWords: 10,
    mostSigns: 16,
    /** Speech has this share of words that are short, or that a comma follows. */
    shortLetters: 3,
    speechPercent: 15,
  },
  "growing-runs": {
    runBytes: 24,
    /** The share of the text that must be runs. */
    leastPercent: 50,
    /** The longest run must be outdone within both so many bytes and so many of its own length. */
    patienceBytes: 2 * KiB,
    patienceRuns: 32,
  },
  grid: {
    warnPercent: 75,
    /** Shorter lines are a list's, or a narrow table's. */
    minRowBytes: 64,
    maxRowBytes: 1024,
    /** The share of its rows that must have been seen before. */
    recycledPercent: 50,
    /** Its rows may always number this share of the bytes in one. */
    heightPercent: 66,
  },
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
