// Hashes a text line by line, without white space or line numbers.

import { CAPS } from "../../core/agent-presets.js";
import { mix } from "../serialize.js";

export interface Lines {
  /** A hash for each line that is not blank. */
  lines: number[];
  /** The same lines, hashed without their digits; 0 for a line that has none. */
  shapes: number[];
}

const NEWLINE = 10;
const SPACE = 32;
const isDigit = (code: number) => code >= 48 && code <= 57;

/** As editors, `cat -n` and `grep -n` print it, or as the items of a list are numbered. */
const LINE_NUMBER = /[ \t]{0,12}(?:\d{1,7}(?:[:\t→]| ?\||[.)] )|\[\d{1,7}\])(?!\d+\s*$)/my;

export function hashLines(text: string, { lines, shapes }: Lines = { lines: [], shapes: [] }) {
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
  return { lines, shapes };
}
