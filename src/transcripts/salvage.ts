import { closingQuote, parseJson } from "../protocols/json.js";
import { errorPosition } from "./errors.js";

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

const CLOSERS: Record<string, string> = { "{": "}", "[": "]" };

/** Calls `visit` with the index of each character outside a string, until it returns true. */
function walk(text: string, from: number, visit: (at: number) => unknown): void {
  for (let at = from; at < text.length; at++) {
    if (text[at] === '"') at = closingQuote(text, at);
    else if (visit(at) === true) return;
  }
}

/** Python's NaN and Infinity, and a comma before a closing bracket. */
const SLIP = /NaN|Infinity|,(?=\s*[}\]])/y;

/** Each slip becomes a zero or a blank, padded to keep every index. */
function mend(text: string): string {
  let mended = "";
  walk(text, 0, (at) => {
    SLIP.lastIndex = at;
    const slip = SLIP.exec(text)?.[0];
    if (slip)
      mended += text.slice(mended.length, at) + (slip === "," ? " " : "0").padEnd(slip.length);
  });
  return mended + text.slice(mended.length);
}

/** Follows the brackets from `start`, to the end of the value or else to the last one closed. */
function measure(text: string, start: number): { end: number; unclosed: string } {
  const open: string[] = [];
  let [end, depth] = [start, 0];
  walk(text, start, (at) => {
    const character = text.charAt(at);
    const closer = CLOSERS[character];
    if (closer) open.push(closer);
    if (character !== "}" && character !== "]") return false;
    open.pop();
    [end, depth] = [at + 1, open.length];
    return depth === 0;
  });
  return { end, unclosed: open.slice(0, depth).reverse().join("") };
}

function findDamage(text: string, start: number): Salvage["damage"] {
  const rest = text.slice(start).trimEnd();
  let length = 0;
  try {
    JSON.parse(rest);
  } catch (error) {
    length = errorPosition(rest, error) ?? 0;
  }
  const { end, unclosed } = measure(rest.slice(0, length), 0);
  const partial = parseJson(rest.slice(0, end) + unclosed);
  return { at: start + length, cutOff: length === rest.length, partial };
}

export function salvage(damaged: string): Salvage {
  const text = mend(damaged);
  const values: unknown[] = [];
  const nextValue = /[^\s,]/g;
  for (let found = nextValue.exec(text); found; found = nextValue.exec(text)) {
    const { end } = measure(text, found.index);
    const value = parseJson(text.slice(found.index, end));
    if (value === undefined) return { values, damage: findDamage(text, found.index) };
    values.push(value);
    nextValue.lastIndex = end;
  }
  return { values };
}
