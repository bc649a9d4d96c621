// The twins of assembly/text: what a piece of valid UTF-8 is made of, by regular expressions.

import { THRESHOLDS } from "../../../src/core/stream-presets.js";

const LETTER = /[a-z\u00c0-\u1fff\u3040-\ufdff\u{20000}-\u{3ffff}]/u;
const WIDE_STOP = /[։؟۔।။።។…。！？]/u;

const count = (text, pattern) => text.match(pattern)?.length ?? 0;
const lowered = (text) => text.replace(/[A-Z]/g, (capital) => capital.toLowerCase());

/** The characters that end in `from`..`to`, each with its offsets. */
export function charactersEnding(bytes, from, to) {
  let start = Math.max(0, from);
  while (start > 0 && (bytes[start] & 0xc0) === 0x80) start--;
  const characters = [];
  for (const character of bytes.toString("utf8", start, to + 3)) {
    const end = start + Buffer.byteLength(character);
    if (end > to) break;
    characters.push({ character, code: character.codePointAt(0), start, end });
    start = end;
  }
  return characters;
}

export function roleOf(character) {
  if (/[.!?]/.test(character) || WIDE_STOP.test(character)) return "stop";
  if (/[,،、，]/.test(character)) return "comma";
  if (character === "\n") return "newline";
  if (character <= " " || /[\u00a0\u3000]/.test(character)) return "space";
  if (/[\u3040-\u9fff]/.test(character)) return "ideograph";
  if (LETTER.test(lowered(character))) return "letter";
  return /\d/.test(character) ? "digit" : "sign";
}

export function census(bytes, end, length) {
  const whole = charactersEnding(bytes, end - length, end).filter((c) => c.start >= end - length);
  const text = lowered(whole.map(({ character }) => character).join(""));
  const visible = [...text].filter((character) => character > " ");
  // Wide characters that are a multiple of 512 apart count as one.
  const flag = (character) => (character < "\x80" ? character : character.codePointAt(0) % 512);
  const flags = visible.map(flag);
  const distinct = visible.filter((_, i) => flags.indexOf(flags[i]) === i);
  const isSign = (character) => !LETTER.test(character) && !/\d/.test(character);
  return {
    letters: distinct.filter((character) => LETTER.test(character)).length,
    digits: count(distinct.join(""), /\d/g),
    signs: distinct.filter(isSign).length,
    letterBytes: Buffer.byteLength(visible.filter((character) => LETTER.test(character)).join("")),
    allSigns: visible.filter(isSign).length,
    numbers: count(text, /\d+/g),
    indents: count(text, /\n[ \t]/g),
    hasEquals: text.includes("="),
  };
}

export function isGrid({ letters, digits, signs }) {
  const { gridLetters, gridCharacters } = THRESHOLDS.kinds;
  return letters <= gridLetters && letters + digits + signs <= gridCharacters;
}

function punctuation(bytes, end) {
  const from = Math.max(16, end - 512);
  const places = Array.from({ length: end - from }, (_, i) =>
    bytes.toString("latin1", from + i - 2, from + i + 1),
  );
  const ending = (pattern) => places.filter((three) => pattern.test(three)).length;
  const wide = charactersEnding(bytes, from, end).map(({ character }) => character);
  return {
    stops: ending(/(?:[.!?][\n\\]|\D[.!?][\0- *])$/) + wide.filter((c) => WIDE_STOP.test(c)).length,
    marks:
      ending(/(?:<\/|\/>|"[:,]|="|\||,[a-zA-Z]|[^\0- ]\t| & |___|\d:\d)$/) +
      count(wide.join(""), /│/g),
    operators: ending(/(?:[^=]=|\+ )$/),
    formulas: ending(/\\[([a-zA-Z]$/),
    colons: ending(/:$/),
    newlines: ending(/\n$/),
  };
}

export function survey(bytes, end) {
  const limits = THRESHOLDS.kinds;
  const text = { ...census(bytes, end, 512), ...punctuation(bytes, end) };
  const hasAlphabet = text.letters >= limits.alphabetLetters;
  const isCode = text.allSigns > limits.proseSigns || text.indents > limits.proseIndents;
  let kind = text.letters > 0 && text.signs >= limits.notationSigns ? "notation" : "data";
  if (hasAlphabet)
    kind = isCode || text.letterBytes < limits.proseLetterBytes ? "notation" : "prose";
  if (text.numbers >= limits.dataNumbers) kind = "data";
  const isRecords = text.marks >= limits.recordMarks;
  const isWords = !isRecords && text.letterBytes >= limits.wordyLetterBytes;
  return {
    ...text,
    kind,
    hasAlphabet,
    isRecords,
    isWords,
    isSentences: isWords && text.stops > 0,
    isFormulas: !isRecords && text.operators >= limits.formulaOperators,
    isWorking:
      !isRecords && text.operators >= limits.workingOperators && text.stops + text.formulas > 0,
  };
}

/** The numbers from `from` on. Each is `known` to have ended once that many bytes have come. */
export function numbersIn(bytes, from, to) {
  const text = bytes.toString("latin1", from, to);
  return [...text.matchAll(/\d+(?:[.:]\d+)*/g)].map(({ 0: digits, index }) => {
    let value = 0;
    for (const [, mark, digit] of digits.matchAll(/([.:]?)(\d)/g)) {
      value = (value * (mark === ":" ? 6 : 10) + Number(digit)) % 2 ** 32;
    }
    const end = index + digits.length;
    const known = from + end + (/[.:]/.test(text[end] ?? "") ? 2 : 1);
    return { start: from + index, end: from + end, known, value, hasPoint: /\D/.test(digits) };
  });
}

export function columns(bytes, end) {
  const { indexNumbers, leastIndex } = THRESHOLDS.columns;
  const cells = numbersIn(bytes, Math.max(8, end - 2048), end)
    .filter(({ known }) => known <= end)
    .slice(0, 192)
    .map((cell) => {
      const lead = bytes.toString("latin1", cell.start - 8, cell.start).replace(/\d/g, "\0");
      return { ...cell, lead };
    });
  const counts = { indexes: 0, changes: 0, fresh: 0 };
  cells.forEach(({ lead, value }, i) => {
    const column = cells.slice(0, i).filter((cell) => cell.lead === lead);
    if (i < cells.length >> 1 || !column.length || column.at(-1).value === value) return;
    const recent = cells.slice(Math.max(0, i - indexNumbers), i);
    const isIndex =
      value >= leastIndex && recent.some((cell) => Math.abs((cell.value - value) | 0) === 1);
    counts[isIndex ? "indexes" : "changes"]++;
    if (column.every((cell) => cell.value !== value)) counts.fresh++;
  });
  return { ...counts, hasLongNumber: cells.some((cell) => cell.end - cell.start > 1) };
}

export function hasBlank(bytes, end, length) {
  const text = bytes.toString("utf8", end - length + 3, end).replace(/&[\s\S]{4};/g, " ");
  return /<[^/<][^<]*>\s*<\/t|([|&│])\s+\1|([|&])\2\2|││|&\s*\\\\|([_.])(?:\s*\3){5}/.test(text);
}
