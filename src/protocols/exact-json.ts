/**
 * JSON that is written out as it was read. `JSON.parse` rounds a 64-bit id, makes `1.0` into `1`
 * and moves numeric keys to the front, and a client in another language can tell each of these.
 */
import { type Node, parseTree } from "jsonc-parser";
import { parseJson, Verbatim } from "./json.js";

/** An object's keys as they were written. Spreading the object copies it, and listing skips it. */
const KEY_ORDER = Symbol("key order");

/** Also matches within strings, which only costs time. */
const NUMBER_OR_NUMERIC_KEY = /[:,[]\s*(-?\d[\d.eE+-]*)|"\d+"\s*:/g;

const survives = (number: string | undefined): boolean => String(Number(number)) === number;

function valueAt(node: Node, text: string): unknown {
  const { type, children = [], offset, length } = node;
  if (type === "array") return children.map((item) => valueAt(item, text));
  if (type === "object") {
    const members = children.map((member) => member.children?.map((part) => valueAt(part, text)));
    const entries = members as [string, unknown][];
    return { ...Object.fromEntries(entries), [KEY_ORDER]: entries.map(([key]) => key) };
  }
  const source = text.slice(offset, offset + length);
  return type === "number" && !survives(source) ? new Verbatim(source) : node.value;
}

/** `parse` is for the usual text, of which nothing would be lost. */
export function parseExactly(text: string, parse = parseJson): unknown {
  const value = parse(text);
  if (value === undefined) return undefined;
  for (const [, number] of text.matchAll(NUMBER_OR_NUMERIC_KEY)) {
    if (!survives(number)) return valueAt(parseTree(text) as Node, text);
  }
  return value;
}

export function stringifyExactly(value: unknown): string {
  if (value instanceof Verbatim) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringifyExactly).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const members = new Map(Object.entries(value));
  const order = (value as { [KEY_ORDER]?: string[] })[KEY_ORDER] ?? [];
  const written = [...new Set([...order, ...members.keys()])]
    .filter((key) => members.get(key) !== undefined)
    .map((key) => `${JSON.stringify(key)}:${stringifyExactly(members.get(key))}`);
  return `{${written.join(",")}}`;
}
