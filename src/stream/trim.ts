/** Where to cut text that has looped, so that what is left reads well. */
import { type Finding, isStreamFinding } from "../core/verdict.js";

/**
 * The places where text may end, the best first, and how many characters to look ahead for each.
 * A loop may have none of them, such as one word that never ends.
 */
const ENDS: [end: RegExp, reach: number][] = [
  [/(?=[\r\n])/, 128],
  // A sentence or a line. The dot after a list item's number is neither.
  [/(?<!\n\d|\n\d\d)[.!?…]["'”’)\]*_]*(?=\s)|[。！？।؟]["”’」』）]*|(?=[\r\n])/, 512],
  // A word.
  [/(?=\s)/, 64],
  [/(?=[,;，、；])/, 64],
];

/** A sentence's last mark and its closing quotes are no longer than this. */
const MARK_CHARS = 4;

/** The first good end of `text` at or after the index `from`, or `from` if none is near. */
function endFrom(text: string, from: number): number {
  // What is kept may have an end already, with nothing but white space after it.
  const visible = text.slice(0, from).trimEnd().length;
  const start = Math.max(visible - MARK_CHARS, 0);
  for (const [end, reach] of ENDS) {
    for (const found of text.slice(start, from + reach).matchAll(new RegExp(end, "g"))) {
      const index = start + found.index + found[0].length;
      if (index >= visible && index > 0) return Math.max(index, from);
    }
  }
  return from;
}

/** The index just after the character that holds the last of the first `bytes` UTF-8 bytes. */
function indexAtByte(text: string, bytes: number): number {
  let index = 0;
  for (let counted = 0; counted < bytes && index < text.length; ) {
    const code = text.codePointAt(index) as number;
    counted += code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    index += code < 0x10000 ? 1 : 2;
  }
  return index;
}

/**
 * The index at which to cut: after the loop's first copy, at the end of a line or a sentence. It is
 * never before `shown`, the length of what cannot be taken back. A budget saw no loop, and cuts nothing.
 */
export function cutPoint(text: string, finding: Finding, shown = 0): number {
  if (!isStreamFinding(finding) || finding.rule === "pass-budget") return text.length;
  // With no exact period, the first copy is the line or the sentence in which the loop began.
  const { start, period = 1 } = finding.evidence as { start: number; period?: number };
  return endFrom(text, Math.max(indexAtByte(text, start + period), shown));
}

/** Cuts the loop off the text that was pushed. What is left is a prefix, with the first copy in it. */
export const trimLoop = (text: string, finding: Finding): string =>
  text.slice(0, cutPoint(text, finding));

/** A line that may open or close a Markdown code block, perhaps in a quotation or a list. */
const FENCE = /^([ \t>]*(?:[-*+] +|\d+[.)] +)?)(`{3,}(?!.*`)|~{3,})(.*)$/gm;

/** What to add to `text` to close the code block that it leaves open, if any. */
export function fenceCloser(text: string): string {
  let open: { margin: string; fence: string } | undefined;
  for (const [, margin = "", fence = "", rest = ""] of text.matchAll(FENCE)) {
    if (!open) open = { margin: margin.replace(/[^\t>]/g, " "), fence };
    else if (fence.startsWith(open.fence) && rest.trim() === "") open = undefined;
  }
  return open ? (text.endsWith("\n") ? "" : "\n") + open.margin + open.fence : "";
}
