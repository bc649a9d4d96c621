// Blanks the numbers that only label a thing, and may be dealt afresh while the thing stays the
// same. Each kind is content elsewhere, so each is blanked only where it is known for a label.

import { PROGRESS } from "../../core/agent-presets.js";

/** The text with each match that passes `test` blanked, and how many those were. */
function blankAll(text: string, pattern: RegExp, test?: RegExp): [string, number] {
  let count = 0;
  const blanked = text.replace(pattern, (match) => {
    if (test && !test.test(match)) return match;
    count++;
    return "#";
  });
  return [blanked, count];
}

const ELEMENT_NUMBERS =
  /\[[a-z]{0,3}\d{1,9}\]|@e\d{1,9}|\b(?:ref|[bu]?id|mmid|idx|index|(?:node|element|backendNode|get_by_test)_?id)["'=:_( ]{1,4}[a-z_-]{0,8}\d[\w-]{0,40}|^[\t -]{0,80}[#(<{]?[a-z]?\d{1,9}(?=\W{1,3}[a-z])/gim;
const ROLES =
  /\b(?:link|button|textbox|checkbox|combobox|menuitem|heading|listitem|StaticText)\b|<(?:a|input|div|span)\b/gi;
/** Text that names this many roles of elements is a page. */
const PAGE_ROLES = 4;

export function isPage(text: string): boolean {
  ROLES.lastIndex = 0;
  for (let roles = 0; roles < PAGE_ROLES; roles++) if (!ROLES.test(text)) return false;
  return true;
}

/** On a page: a browser numbers the elements anew each time that it looks. */
export const blankElements = (text: string): string => text.replace(ELEMENT_NUMBERS, "#");

const SCORES =
  /(?:score|relevance|similarity|distance|rank|confidence|took|(?:response|search|query)_?time)["'=: ]{1,4}-?\d[\d.e-]{0,24}|\b0\.\d{2,20}\b|\b[\d.]{1,6}% (?:match|relevan)/gi;

/** In the hits of a search. A lone score is an answer. */
export function blankScores(text: string): string {
  const [blanked, scores] = blankAll(text, SCORES);
  return scores > 1 ? blanked : text;
}

const NAMED_ID = /(?:(?<![a-z])id|(?<![A-Z])I[dD]|uuid|etag)["'=: #]{1,4}([\w-]{1,64})/g;
/** Found first and tested one by one: a single search for ids took a third of a step's time. */
const WORD_WITH_DIGIT = /(?<![\w-])(?=[\w-]{7})[A-Za-z_-]{0,40}\d[\w-]{0,100}(?![\w-])/g;
/** Every such word has this. A search that starts at digits is far quicker than one at words. */
const DIGIT_IN_WORD = /\d(?:[\w-]{3}|(?<=[\w-]{4}))/;
/** A UUID or a digest, or a token in which letters and digits alternate, as `msg_01XF7a` does. */
const RANDOM = /(?:^|[_-])(?=\d*[a-f])[\da-f]{7,64}(?:$|-)|-[\da-f]{12}$|\d[A-Za-z]+\d+[A-Za-z]/;
const LINKED_NUMBER = /(?<=[/=#-])\d+/g;
/** A result with more ids than this is a list of them. */
const RECEIPT_IDS = 8;

/** For comparing two results of one call: to a new question, an id may be the answer. */
export function blankIds(text: string): string {
  const [unnamed, named] = blankAll(text, NAMED_ID);
  const [blanked, random] = DIGIT_IN_WORD.test(unnamed)
    ? blankAll(unnamed, WORD_WITH_DIGIT, RANDOM)
    : [unnamed, 0];
  if (named + random > RECEIPT_IDS) return text;
  if (named === 0 || !blanked.includes("/")) return blanked;
  // A link to the thing holds its id too.
  const ids = Array.from(text.matchAll(NAMED_ID), ([, id]) => id);
  return blanked.replace(LINKED_NUMBER, (number) => (ids.includes(number) ? "#" : number));
}

const EDGE_CHARS = 120;

/** A long JSON object has its own id at one end. Those in the middle are its content. */
export function blankOwnIds(text: string): string {
  if (text.length < PROGRESS.receiptChars) return blankIds(text);
  // Plain text seldom has one, and every step would pay for the search.
  if (!text.startsWith("{")) return text;
  const middle = text.slice(EDGE_CHARS, -EDGE_CHARS);
  return blankIds(text.slice(0, EDGE_CHARS)) + middle + blankIds(text.slice(-EDGE_CHARS));
}
