/** Reading JSON from outside, where any field may be absent or of another type. */
import { isRecord } from "../core/checks.js";

export type Json = Record<string, unknown>;

/** Valid JSON text, to be written out just as it stands. */
export class Verbatim {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toJSON(): unknown {
    return JSON.parse(this.text);
  }
}

const NO_FIELDS: Readonly<Json> = {};
const NO_ITEMS: readonly unknown[] = [];

export const fields = (value: unknown): Readonly<Json> => (isRecord(value) ? value : NO_FIELDS);

export const items = (value: unknown): readonly unknown[] =>
  Array.isArray(value) ? value : NO_ITEMS;

export const string = (value: unknown): string => (typeof value === "string" ? value : "");

/** An id or an index as a string, or `undefined` if the value is neither. */
export const idOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? String(value) : undefined;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The index of the quote that closes the JSON string at `opening`, or else the text's length. */
export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

export function without(value: unknown, ...keys: string[]): Json {
  return Object.fromEntries(Object.entries(fields(value)).filter(([key]) => !keys.includes(key)));
}
