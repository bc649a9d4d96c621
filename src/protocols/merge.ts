import { isRecord } from "../core/checks.js";
import { type Json, Verbatim } from "./json.js";

/** Fields that arrive a piece at a time. Any other string is sent whole, perhaps in every chunk. */
const GROWING = new Set([
  "arguments",
  "content",
  "input",
  "reasoning",
  "reasoning_content",
  "refusal",
  "response",
  "summary",
  "text",
  "thinking",
]);

/** Lays a chunk over what came before it, so that a provider's own fields survive assembly. */
export function merge(whole: Json, chunk: Readonly<Json>): Json {
  for (const [key, value] of Object.entries(chunk)) {
    if (key === "__proto__") continue;
    whole[key] = mergeValue(key, Object.hasOwn(whole, key) ? whole[key] : undefined, value);
  }
  return whole;
}

function mergeValue(key: string, old: unknown, value: unknown): unknown {
  if (value === null || value === undefined || value === "") return old ?? value;
  if (value instanceof Verbatim) return value;
  if (isRecord(value)) return merge(isRecord(old) ? old : {}, value);
  if (Array.isArray(value) || Array.isArray(old)) return mergeList(asList(old), asList(value));
  const grows = typeof old === "string" && typeof value === "string" && GROWING.has(key);
  return grows ? old + value : value;
}

/** Some providers switch `content` between a string and a list of parts within one reply. */
function asList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return typeof value === "string" && value !== "" ? [{ type: "text", text: value }] : [];
}

/** An item continues the earlier one of its `index` and `type`; any other is appended. */
function mergeList(list: unknown[], more: unknown[]): unknown[] {
  for (const item of more) {
    if (!isRecord(item) || item.index === undefined) {
      list.push(item);
      continue;
    }
    const earlier = list.findLast(
      (old): old is Json =>
        isRecord(old) &&
        old.index === item.index &&
        (old.type ?? item.type) === (item.type ?? old.type),
    );
    if (earlier) merge(earlier, item);
    else list.push(merge({}, item));
  }
  return list;
}
