/** OTLP's JSON encoding of spans, read into plain values. */
import { fields, items, type Json, string } from "../../../json/read.js";

export interface Span {
  traceId: string;
  id: string;
  parentId: string;
  name: string;
  /** In nanoseconds, which a double cannot hold. */
  start: bigint;
  end: bigint;
  /** With those of its events, where some instrumentations put the content. */
  attributes: Json;
  /** Why it failed, if it did. It may be empty. */
  error?: string;
}

/** Anything nested more deeply is left out, so that no file can exhaust the stack. */
const MAX_DEPTH = 100;

function plainValue(anyValue: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) return undefined;
  const { kvlistValue, arrayValue, intValue, ...scalar } = fields(anyValue);
  if (kvlistValue) return plainFields(items(fields(kvlistValue).values), depth + 1);
  if (arrayValue)
    return items(fields(arrayValue).values).map((each) => plainValue(each, depth + 1));
  if (typeof intValue !== "string") return intValue ?? Object.values(scalar)[0];
  return Number.isSafeInteger(Number(intValue)) ? Number(intValue) : intValue;
}

function plainFields(keyValues: readonly unknown[], depth = 0): Json {
  const pairs = keyValues
    .map(fields)
    .map(({ key, value }) => [string(key), plainValue(value, depth)]);
  return Object.fromEntries(pairs);
}

function nanoseconds(time: unknown): bigint {
  const isWhole = Number.isInteger(time) || /^\d{1,20}$/.test(string(time));
  return isWhole ? BigInt(time as number | string) : 0n;
}

const ERROR_CODES = new Set<unknown>([2, "2", "STATUS_CODE_ERROR"]);

function readSpan(span: Json): Span {
  const holders = [...items(span.events).map(fields), span];
  const attributes = plainFields(holders.flatMap((holder) => items(holder.attributes)));
  const { code, message } = fields(span.status);
  const failed = ERROR_CODES.has(code) || "error.type" in attributes;
  const cause = message || attributes["exception.message"] || attributes["error.type"];
  return {
    traceId: string(span.traceId),
    id: string(span.spanId),
    parentId: string(span.parentSpanId),
    name: string(span.name),
    start: nanoseconds(span.startTimeUnixNano),
    end: nanoseconds(span.endTimeUnixNano),
    attributes,
    error: failed ? string(cause) : undefined,
  };
}

export const spansOf = (request: Json): Span[] =>
  items(request.resourceSpans)
    .flatMap((resource) => items(fields(resource).scopeSpans))
    .flatMap((scope) => items(fields(scope).spans))
    .map((span) => readSpan(fields(span)));
