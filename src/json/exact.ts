/**
 * JSON that is written out as it was read. `JSON.parse` rounds a 64-bit id, makes `1.0` into `1`
 * and moves numeric keys to the front, and a client in another language can tell each of these.
 */
import { type Node, parseTree } from "jsonc-parser";
import { type Json, parseJson, Verbatim } from "./read.js";

/** An object's keys as they were written. Spreading the object copies it, and listing skips it. */
const KEY_ORDER = Symbol("key order");

/** A numeric key, or a number that is no small integer. A match within a string only costs time. */
const AT_RISK = /[:,[]\s*(-?\d+[.eE][\d.eE+-]*|-?\d{16,}|-0)|"\d+"\s*:/g;

const survives = (number: string | undefined): boolean => String(Number(number)) === number;

function valueAt(node: Node, text: string): unknown {
  const { type, children = [], offset, length } = node;
  if (type === "array") return children.map((item) => valueAt(item, text));
  if (type === "object") {
    const members = children.map((member) => member.children?.map((part) => valueAt(part, text)));
    const entries = members as [string, unknown][];
    const keys = entries.map(([key]) => key);
    const object = Object.fromEntries(entries);
    return keys.some((key) => /^\d+$/.test(key)) ? { ...object, [KEY_ORDER]: keys } : object;
  }
  const source = text.slice(offset, offset + length);
  return type === "number" && !survives(source) ? new Verbatim(source) : node.value;
}

export function parseExactly(text: string): unknown {
  const value = parseJson(text);
  // `matchAll` is slow to start, and most events give it nothing to find.
  if (value === undefined || text.search(AT_RISK) === -1) return value;
  for (const [, number] of text.matchAll(AT_RISK)) {
    if (!survives(number)) return valueAt(parseTree(text) as Node, text);
  }
  return value;
}

/** `undefined` for a value that `JSON.stringify` writes rightly, which is many times faster. */
function exactText(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Verbatim) return value.text;
  const members = value as Json & { [KEY_ORDER]?: string[] };
  const order = members[KEY_ORDER];
  const keys = order ? [...new Set([...order, ...Object.keys(value)])] : Object.keys(value);
  const texts = keys.map((key) => exactText(members[key]));
  if (!order && texts.every((text) => text === undefined)) return undefined;
  const written = keys.map(
    (key, at): string | undefined => texts[at] ?? JSON.stringify(members[key]),
  );
  if (Array.isArray(value)) return `[${written.map((text) => text ?? "null")}]`;
  return `{${keys.flatMap((key, at) => (written[at] ? `${JSON.stringify(key)}:${written[at]}` : []))}}`;
}

export const stringifyExactly = (value: unknown): string =>
  exactText(value) ?? JSON.stringify(value);
