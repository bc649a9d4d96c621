import { createScanner, type JSONVisitor, parse, visit } from "jsonc-parser";

/** The slow path for text that `JSON.parse` refused: what it holds all the same. */
export interface Salvage {
  /** The whole values at its start. Files that were joined end to end hold several. */
  values: unknown[];
  /** Present if something else follows them. */
  damage?: {
    /** An index into the text. */
    at: number;
    cutOff: boolean;
    /** The damaged value up to its last complete member, if it has one. */
    partial?: unknown;
  };
}

const LENIENT = { allowTrailingComma: true };

/** Python writes these, though JSON has no such numbers. */
const NOT_FINITE = /NaN|Infinity/;

/** Makes each a zero, padded to keep every index. */
function withFiniteNumbers(text: string): string {
  if (!NOT_FINITE.test(text)) return text;
  const scanner = createScanner(text);
  let mended = "";
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    mended += token === "NaN" || token === "Infinity" ? "0".padEnd(token.length) : token;
  }
  return mended;
}

/** How far the first list or object in a text is sound. */
interface Extent {
  /** Just past the last bracket that closed before any fault. */
  end: number;
  whole: boolean;
  damage: { at: number; cutOff: boolean };
}

function measure(text: string): Extent {
  let [depth, end, last] = [0, 0, 0];
  let damage: Extent["damage"] | undefined;
  const open = (offset: number) => {
    if (!damage) [depth, last] = [depth + 1, offset];
  };
  const close = (offset: number) => {
    // At the end of the text the parser closes what is open before it complains.
    if (!damage && offset < text.length) [depth, end] = [depth - 1, offset + 1];
  };
  const visitor: JSONVisitor = {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onError(_, at, length) {
      const isLast = at + length >= text.length && !/[}\]]/.test(text.charAt(at));
      damage ??= { at, cutOff: depth > 0 && isLast };
    },
  };
  try {
    visit(text, visitor, LENIENT);
  } catch {
    // The parser recurses, and a model that loops on "[" can exhaust the stack.
    return { end: 0, whole: false, damage: damage ?? { at: last, cutOff: false } };
  }
  return { end, whole: depth === 0 && end > 0, damage: damage ?? { at: 0, cutOff: false } };
}

export function salvage(damaged: string): Salvage {
  const text = withFiniteNumbers(damaged.trimEnd());
  const values: unknown[] = [];
  const nextValue = /[^\s,]/g;
  for (let found = nextValue.exec(text); found; found = nextValue.exec(text)) {
    const rest = text.slice(found.index);
    const { end, whole, damage } = measure(rest);
    // The parser closes whatever is still open.
    const value: unknown = parse(rest.slice(0, end), [], LENIENT);
    if (!whole)
      return { values, damage: { ...damage, at: found.index + damage.at, partial: value } };
    values.push(value);
    nextValue.lastIndex = found.index + end;
  }
  return { values };
}
