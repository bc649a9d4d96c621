// Masks the parts of output that change from one run to the next whatever happened. Every
// quantifier is bounded or cannot be re-entered, so the time is linear in the text.

const CLOCK = String.raw`\d?:\d\d(?::\d\d)?(?:[.,:]\d{1,9})?`;
const UNIT = "(?:[nuµm]?s|secs?|(?:milli)?seconds?|mins?|minutes?|(?:it|[kKMG]i?[Bb])/s)";

/** What may follow a number's first digit. One search for a digit is faster than one for each. */
const AFTER_DIGIT = [
  String.raw`\d{0,3}[-/]\d\d[-/]\d{2,4}[T _]\d${CLOCK}`,
  CLOCK,
  String.raw`\d{0,8}(?:[hm] ?\d{1,2}){0,2}(?:\.\d{1,18})? ?${UNIT}\b`,
  String.raw`x[\da-f]{8,16}\b`,
];
const NUMBERS = new RegExp(
  String.raw`\d(?<![\w.]\d|\w:\d\b|[a-z]\.\w{1,4}:\d)(?:${AFTER_DIGIT.join("|")})`,
  "g",
);

const LABELS = new RegExp(
  [
    String.raw`\b(?:p?pid|process(?:[ _]?id)?|(?:request|req|trace|span|correlation)[-_ ]?id|elapsed\w{0,8}|duration\w{0,8}|timestamp)["':= #]{1,4}[a-z_-]{0,36}\d[\w.-]{0,64}`,
    String.raw`\breq_\w{8,64}`,
    String.raw`[\\/](?:te?mp|T)[\\/](?:\.?tmp[\w.]{4,32}|[\w-]{1,40}[-.](?:\w{6,32}|\d{3,5})\b)`,
  ].join("|"),
  "gi",
);

const BARS = /[█-▓━╸╺]+ *|\[[#=>][#=>. -]{4,120}\]/g;

/** A carriage return redraws its line, so only the last frame of a progress bar is output. */
function lastFrame(line: string): string {
  const drawn = line.trimEnd();
  return drawn.slice(drawn.lastIndexOf("\r") + 1);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes begin with ESC
const TERMINAL_CODES = /\x1b\[[\d;?]{0,24}[a-zA-Z]/g;

export function mask(text: string): string {
  const plain = text.includes("\x1b") ? text.replace(TERMINAL_CODES, "") : text;
  const drawn = plain.includes("\r") ? plain.split("\n").map(lastFrame).join("\n") : plain;
  return drawn.replace(NUMBERS, "#").replace(LABELS, "#").replace(BARS, "#");
}

/** Whether the text labels a process, a request or a temporary path, and tells no time. */
export const namesAnId = (text: string): boolean =>
  text.search(LABELS) >= 0 && text.search(NUMBERS) < 0;

const ELEMENT_NUMBERS =
  /\[[a-z]{0,3}\d{1,9}\]|@e\d{1,9}|\b(?:ref|[bu]?id|mmid|idx|index|(?:node|element|backendNode|get_by_test)_?id)["'=:_( ]{1,4}[a-z_-]{0,8}\d[\w-]{0,40}|^[\t -]{0,80}[#(<{]?[a-z]?\d{1,9}(?=\W{1,3}[a-z])/gim;
const ROLES =
  /\b(?:link|button|textbox|checkbox|combobox|menuitem|heading|listitem|StaticText)\b|<(?:a|input|div|span)\b/gi;
/** Text that names this many roles of elements is a page. */
const PAGE_ROLES = 4;

export const isPage = (text: string): boolean => (text.match(ROLES) ?? []).length >= PAGE_ROLES;

/** On a page: a browser numbers the elements anew each time that it looks. */
export const blankElements = (text: string): string => text.replace(ELEMENT_NUMBERS, "#");

const SCORES =
  /(?:score|relevance|similarity|distance|rank|confidence|took|(?:response|search|query)_?time)["'=: ]{1,4}-?\d[\d.e-]{0,24}|\b0\.\d{2,20}\b|\b[\d.]{1,6}% (?:match|relevan)/gi;

/** In the hits of a search. A lone score is an answer. */
export const blankScores = (text: string): string =>
  (text.match(SCORES) ?? []).length > 1 ? text.replace(SCORES, "#") : text;
