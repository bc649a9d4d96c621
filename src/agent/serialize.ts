// Writes any value as text, piece by piece, so that a huge one is never copied whole. Keys are
// sorted at every depth. Cycles, BigInt, binary data and getters that throw are all accepted.

import { CAPS } from "../core/agent-presets.js";

export type Write = (piece: string) => void;

/** The most text that is handled at once, in UTF-16 code units. */
export const BLOCK_CHARS = 32 * 1024;

/** Parsing copies the text several times over, so longer JSON is taken as plain text. */
const MAX_JSON_CHARS = 1024 * 1024;

/** Strings are matched too, so that the digits within them are passed over. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

/** An integer too long for a double would make neighbouring ids alike, so it is read as a string. */
function quoteLongIntegers(json: string): string {
  if (!/[^\d.]\d{16}/.test(json)) return json;
  const isLong = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return json.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${token}"` : token));
}

const decoder = /* @__PURE__ */ new TextDecoder();

/** The object or array that `value` spells, if it is JSON text; otherwise `value`. */
export function parseJson(value: unknown): unknown {
  if (typeof value !== "string" || value.length > MAX_JSON_CHARS) return value;
  if (!/^\s*(\{\s*["}]|\[\s*[-\d"[\]{])/.test(value) || !/[\]}]$/.test(value.trimEnd()))
    return value;
  try {
    return JSON.parse(quoteLongIntegers(value));
  } catch {
    return value;
  }
}

export function writeText(text: string, write: Write): void {
  for (let at = 0; at < text.length; at += BLOCK_CHARS) write(text.slice(at, at + BLOCK_CHARS));
}

function writeBytes(bytes: Uint8Array, write: Write): void {
  for (let at = 0; at < bytes.length; at += BLOCK_CHARS) {
    const block = bytes.subarray(at, at + BLOCK_CHARS);
    const text = decoder.decode(block);
    write(text);
    // Decoding makes all invalid bytes alike, so binary data is spelt out as well.
    if (text.includes("\uFFFD")) write(block.reduce(mix, 0).toString());
  }
}

/** One step of a 32-bit hash, for items too small to repay the 137 ns of a call into wasm. */
export const mix = (hash: number, item: number): number =>
  Math.imul(((hash << 5) | (hash >>> 27)) ^ item, 0x9e3779b1);

export function quickHash(text: string): number {
  let hash = 1;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

const identities = /* @__PURE__ */ new WeakMap<object, number>();

/**
 * What cannot be read at once, such as a Blob, equals only itself. The number is random so that a
 * guard restored in another process does not take a new object for an old one.
 */
function identityOf(value: object): string {
  if (!identities.has(value)) identities.set(value, Math.random());
  return `<object ${identities.get(value)}>`;
}

/** Built-in objects hold their content out of sight of `Object.keys`. */
const tagOf = (value: object) => Object.prototype.toString.call(value).slice("[object ".length, -1);
const LISTS = /^(?:Array|Map|Set|Headers|FormData|URLSearchParams)$/;
const PRINTABLE = /^(?:RegExp|String|Number|Boolean|BigInt)$/;

/** Each object ends a line, so that a row of data is as new or as old as a line of text. */
export function serialize(root: unknown, write: Write, writeString: Write): void {
  const ancestors = new Set<object>();
  let values = 0;

  function visitObject(value: object): void {
    const tag = tagOf(value);
    if (ArrayBuffer.isView(value)) {
      writeBytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), write);
    } else if (value instanceof ArrayBuffer) {
      writeBytes(new Uint8Array(value), write);
    } else if (value instanceof Error) {
      writeString(`${value.name}: ${value.message}`);
    } else if (LISTS.test(tag)) {
      write("[");
      for (const item of value as Iterable<unknown>) {
        if (!visit(item)) break;
        write(",");
      }
      write("]");
    } else if ("toJSON" in value && typeof value.toJSON === "function") {
      visit(value.toJSON());
    } else if (tag !== "Object" && PRINTABLE.test(tag)) {
      writeString(String(value));
    } else if (tag !== "Object" && Object.keys(value).length === 0) {
      write(identityOf(value));
    } else {
      write("{");
      for (const key of Object.keys(value).sort()) {
        const item = (value as Record<string, unknown>)[key];
        if (item === undefined) continue;
        writeString(key);
        write(":");
        if (!visit(item)) break;
        write(",");
      }
      write("}\n");
    }
  }

  function visit(value: unknown): boolean {
    if (typeof value === "string") writeString(value);
    else if (typeof value === "function") write("<function>");
    else if (typeof value !== "object" || value === null) write(String(value ?? null));
    else if (ancestors.has(value) || ancestors.size >= CAPS.depthLevels) write("<cycle>");
    else {
      ancestors.add(value);
      try {
        visitObject(value);
      } catch {
        write("<unreadable>");
      }
      ancestors.delete(value);
    }
    return ++values < CAPS.values;
  }

  visit(root);
}
