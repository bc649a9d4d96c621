/**
 * Changes parts of a JSON text and keeps the rest as it was written. Parsing and writing it again
 * would round a 64-bit seed, and reorder numeric keys in a schema that the model reads.
 *
 * jsonc-parser's own `modify` builds a tree of the whole text for each edit, which took ten times
 * as long as `JSON.parse`. Its `visit` finds every place in one pass.
 */
import { type JSONPath, visit } from "jsonc-parser";
import type { Json } from "./read.js";

export type Edit =
  /** Replaces a value, or adds a member to an object. */
  | { path: JSONPath; set: unknown }
  /** Adds items to a list, after the one at `path`. */
  | { path: JSONPath; follow: unknown[] }
  /** Takes out an item of a list, which must not be the last. */
  | { path: JSONPath; remove: true };

/** A value on the way to an edit, and where it lies in the text once it has been found. */
interface JsonSpan {
  inner: Map<unknown, JsonSpan>;
  start: number;
  end: number;
}

const newPlace = (): JsonSpan => ({ inner: new Map(), start: -1, end: -1 });

function placeAt(root: JsonSpan, path: JSONPath): JsonSpan {
  return path.reduce((outer, key) => {
    const place = outer.inner.get(key) ?? newPlace();
    outer.inner.set(key, place);
    return place;
  }, root);
}

/** Of members with one name the last counts, as it does for `JSON.parse`. */
function locate(json: string, root: JsonSpan): void {
  const open: { place: JsonSpan | undefined; key: string | number }[] = [];
  const enter = (start: number): JsonSpan | undefined => {
    const outer = open.at(-1);
    const place = outer ? outer.place?.inner.get(outer.key) : root;
    if (typeof outer?.key === "number") outer.key++;
    if (place) place.start = start;
    return place;
  };
  const begin = (key: string | number) => (start: number) => {
    const place = enter(start);
    open.push({ place, key });
    return place !== undefined;
  };
  const leave = (place: JsonSpan | undefined, end: number): void => {
    if (place) place.end = end;
  };
  const end = (offset: number) => leave(open.pop()?.place, offset + 1);
  visit(json, {
    onObjectBegin: begin(""),
    onArrayBegin: begin(0),
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty: (key) => void Object.assign(open.at(-1) ?? {}, { key }),
    onLiteralValue: (_, start, length) => leave(enter(start), start + length),
  });
}

type Splice = [start: number, end: number, text: string];

/** `value` is what `json` parses to. No edit may lie within a value that another replaces. */
export function editJson(json: string, value: Readonly<Json>, edits: readonly Edit[]): string {
  const root = { ...newPlace(), start: json.indexOf("{"), end: json.lastIndexOf("}") + 1 };
  for (const { path } of edits) placeAt(root, path);
  // Adding members at the top, as most requests need, takes no search.
  if (edits.some(({ path: [key = ""] }) => Object.hasOwn(value, key))) locate(json, root);

  const grown = new Set<JsonSpan>();
  function addMember(path: JSONPath, member: unknown): Splice {
    const outer = placeAt(root, path.slice(0, -1));
    const isFirst = !grown.has(outer) && /^\{\s*\}/.test(json.slice(outer.start));
    grown.add(outer);
    const text = `${JSON.stringify(path.at(-1))}:${JSON.stringify(member)}`;
    return [outer.end - 1, outer.end - 1, isFirst ? text : `,${text}`];
  }

  const splices = edits.map((edit): Splice => {
    const { start, end } = placeAt(root, edit.path);
    if ("remove" in edit) return [start, json.indexOf(",", end) + 1, ""];
    if ("follow" in edit) return [end, end, `,${JSON.stringify(edit.follow).slice(1, -1)}`];
    return start === -1 ? addMember(edit.path, edit.set) : [start, end, JSON.stringify(edit.set)];
  });
  splices.sort(([first], [second]) => first - second);
  const kept = (upTo: number, end?: number) => json.slice(splices[upTo - 1]?.[1], end);
  return splices.map(([start, , text], at) => kept(at, start) + text).join("") + kept(edits.length);
}
