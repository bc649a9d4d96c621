// Whether a block has an empty cell, as the blank rows of a form do: in HTML, in LaTeX, between
// walls in plain text, or as a line to write on.

import { Ring } from "../memory/ring";
import {
  AMPERSAND,
  BACKSLASH,
  BAR,
  DOT,
  GREATER,
  LESS,
  LOWER_T,
  SEMICOLON,
  SLASH,
  SPACE,
  UNDERSCORE,
} from "./ascii";
import { codeEndingAt } from "./characters";

declare const ruleCharacters: i32;

const NO_BREAK_SPACE = 0xa0;
const BOX_WALL = 0x2502;

/** `&nbsp;` and `&#160;` are as long as this. */
const ENTITY_BYTES = 6;

function isWall(code: i32): bool {
  return code === BAR || code === AMPERSAND || code === BOX_WALL;
}

/** Looks at the `length` bytes before `end`. */
export function hasBlank(ring: Ring, end: i64, length: i32): bool {
  let visible = 0;
  let inARow = 0;
  let inClosingTag = true;
  // Each place has three bytes before it and five after.
  for (let offset = end - length + 3; offset < end - ENTITY_BYTES + 1; offset++) {
    const code = inline.always(codeEndingAt(ring, offset));
    if (code <= SPACE || code === NO_BREAK_SPACE) continue;
    if (code === AMPERSAND && ring.byte(offset + ENTITY_BYTES - 1) === SEMICOLON) {
      offset += ENTITY_BYTES - 1;
      continue;
    }
    if (code === LESS) {
      const closes = ring.byte(offset + 1) === SLASH;
      const closesCell = closes && ring.byte(offset + 2) === LOWER_T;
      if (closesCell && visible === GREATER && !inClosingTag) return true;
      inClosingTag = closes;
    }
    inARow = code === visible ? inARow + 1 : 1;
    // Code has its `&&` and `||`, but never three of either.
    if (isWall(code) && inARow >= 2 && (inARow > 2 || ring.byte(offset - 1) !== code)) return true;
    if (visible === AMPERSAND && code === BACKSLASH && ring.byte(offset + 1) === BACKSLASH)
      return true;
    if ((code === UNDERSCORE || code === DOT) && inARow >= ruleCharacters) return true;
    visible = code;
  }
  return false;
}
