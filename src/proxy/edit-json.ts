import { closingQuote } from "../protocols/json.js";

/** Gives a member's new JSON text from its old one, if it had one. */
export type Edits = Record<string, (old: string | undefined) => string>;

const PUNCTUATION = /["{}[\],:]/g;

/** The text of each name and value in an object, which must be valid JSON. */
function* members(json: string): Generator<[name: string, value: string]> {
  const punctuation = new RegExp(PUNCTUATION);
  let depth = 0;
  let start = json.indexOf("{") + 1;
  let colon = 0;
  for (let match = punctuation.exec(json); match; match = punctuation.exec(json)) {
    const { 0: mark, index } = match;
    if (mark === '"') punctuation.lastIndex = closingQuote(json, index) + 1;
    else if (mark === "{" || mark === "[") depth++;
    else if (depth > 1) depth -= mark === "}" || mark === "]" ? 1 : 0;
    else if (mark === ":") colon = index;
    else if (colon > start) {
      yield [json.slice(start, colon), json.slice(colon + 1, index)];
      start = index + 1;
    }
  }
}

/**
 * Changes some members of a JSON object and keeps the text of the rest. Parsing and writing it
 * again would round a 64-bit seed, and reorder numeric keys in a schema that the model reads.
 */
export function editJson(json: string, edits: Edits): string {
  const pending = new Map(Object.entries(edits));
  const edited = [...members(json)].map(([name, value]) => {
    const key: string = JSON.parse(name);
    pending.delete(key);
    return `${name}:${Object.hasOwn(edits, key) ? edits[key]?.(value) : value}`;
  });
  for (const [key, edit] of pending) edited.push(`${JSON.stringify(key)}:${edit(undefined)}`);
  return `{${edited.join(",")}}`;
}

/** An edit that adds to a list which has at least one item. */
export const append =
  (item: unknown) =>
  (list = ""): string =>
    `${list.slice(0, list.lastIndexOf("]"))},${JSON.stringify(item)}]`;
