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

export function without(value: unknown, ...keys: string[]): Json {
  return Object.fromEntries(Object.entries(fields(value)).filter(([key]) => !keys.includes(key)));
}
