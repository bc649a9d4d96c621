// Blanks the numbers that only label a thing, and may be dealt afresh while the thing stays the
// same. Each kind is content elsewhere, so each is blanked only where it is known for a label.

const ELEMENT_NUMBERS =
  /\[[a-z]{0,3}\d{1,9}\]|@e\d{1,9}|\b(?:ref|[bu]?id|mmid|idx|index|(?:node|element|backendNode)_?id)["'=:_ ]{1,4}[a-z_-]{0,8}\d[\w-]{0,40}|^[\t -]{0,80}[#(<{]?[a-z]?\d{1,9}\b/gim;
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
  /(?:score|relevance|similarity|distance|rank|confidence)["'=: ]{1,4}-?\d[\d.e-]{0,24}|\b0\.\d{2,20}\b|\b[\d.]{1,6}% (?:match|relevan)/gi;

/** In the hits of a search. */
export const blankScores = (text: string): string => text.replace(SCORES, "#");

const IDS = new RegExp(
  [
    String.raw`(?:\b|_)(?:id|Id|ID|uuid|etag)["'=: #]{1,4}[\w-]{1,64}|[a-z]Id["'=: ]{1,4}[\w-]{1,64}`,
    // A UUID or a digest; then a token of letters and digits, as `msg_01XFDUDYJgAACzvn` is.
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[\da-f]{7,64}\b`,
    String.raw`\b(?=(?:[A-Za-z_]{0,32}\d{1,32}[A-Za-z]){2})\w{12,64}\b`,
  ].join("|"),
  "g",
);
/** A result with more ids than this is a list of them. */
const RECEIPT_IDS = 8;

/** For comparing two results of one call: to a new question, an id may be the answer. */
export function blankIds(text: string): string {
  let ids = 0;
  const blanked = text.replace(IDS, () => {
    ids++;
    return "#";
  });
  return ids > RECEIPT_IDS ? text : blanked;
}
