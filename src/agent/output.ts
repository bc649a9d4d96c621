// Reduces a tool's output, of any size, to its fingerprints, the hashes of its lines and its two
// ends. It reads one block at a time, so the extra memory does not grow with the output.

import { CAPS } from "../core/agent-presets.js";
import { hash64 } from "./fingerprint.js";
import { mask } from "./mask.js";
import { BLOCK_CHARS, mix, parseJson, serialize, writeText } from "./serialize.js";

export interface Output {
  raw: string;
  masked: string;
  /** A hash for each line that is not blank, without its white space or line number. */
  lines: number[];
  /** The same lines, hashed without their digits; 0 for a line that has none. */
  shapes: number[];
  /** The masked text, less its middle if it is long. */
  ends: string;
}

const END_CHARS = 8 * 1024;
const NEWLINE = 10;
const SPACE = 32;
const isDigit = (code: number) => code >= 48 && code <= 57;

/** As editors, `cat -n` and `grep -n` print it. */
const LINE_NUMBER = /[ \t]{0,12}\d{1,7}(?:[:\t→]| ?\|)(?!\d+\s*$)/my;

function hashLines(text: string, { lines, shapes }: Pick<Output, "lines" | "shapes">): void {
  for (let at = 0; at < text.length; at++) {
    LINE_NUMBER.lastIndex = at;
    if (LINE_NUMBER.test(text)) at = LINE_NUMBER.lastIndex;
    let line = 0;
    let shape = 1;
    let digits = false;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) break;
      if (code <= SPACE) continue;
      line = mix(line, code);
      if (isDigit(code)) digits = true;
      else shape = mix(shape, code);
    }
    if (line === 0) continue;
    if (lines.length > CAPS.resultLines) {
      line = mix(line, lines.pop() as number);
      shape = mix(shape, shapes.pop() as number);
    }
    lines.push(line);
    shapes.push(digits ? shape : 0);
  }
}

export function readOutput(output: unknown): Output {
  const hashes = { lines: [], shapes: [] };
  let raw = 0n;
  let masked = 0n;
  let ends = "";
  let pending = "";

  function take(chars: number): void {
    const block = pending.slice(0, chars);
    const text = mask(block);
    pending = pending.slice(chars);
    raw = hash64(block, raw);
    masked = hash64(text, masked);
    hashLines(text, hashes);
    ends += text;
    if (ends.length > 2 * END_CHARS)
      ends = `${ends.slice(0, END_CHARS)}\n${ends.slice(-END_CHARS)}`;
  }

  function write(piece: string): void {
    pending += piece;
    if (pending.length > BLOCK_CHARS) take(pending.lastIndexOf("\n") + 1 || pending.length);
  }

  const value = parseJson(output ?? "");
  if (typeof value === "string") writeText(value, write);
  else {
    serialize(value, write, (text) => {
      const edge = text.includes("\n") ? "\n" : '"';
      write(edge);
      writeText(text, write);
      write(edge);
    });
  }
  take(pending.length);
  return { raw: raw.toString(16), masked: masked.toString(16), ...hashes, ends };
}
