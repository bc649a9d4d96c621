import { type Finding, isStreamFinding } from "../core/verdict.js";

/** How far past the first copy to look for the end of a word. Some scripts have no spaces. */
const MAX_WORD_UNITS = 64;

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
 * Cuts the loop off the text that was pushed. An exact cycle keeps one copy, up to the next white
 * space; other loops are cut where they began; a budget stop saw no loop, and keeps all.
 */
export function trimLoop(text: string, finding: Finding): string {
  if (!isStreamFinding(finding) || finding.rule === "pass-budget") return text;
  if (finding.rule !== "period") return text.slice(0, indexAtByte(text, finding.evidence.start));
  const end = indexAtByte(text, finding.evidence.start + finding.evidence.period);
  if (/\s/.test(text.charAt(end - 1))) return text.slice(0, end);
  const restOfWord = text.slice(end, end + MAX_WORD_UNITS).search(/\s/);
  return text.slice(0, end + Math.max(restOfWord, 0));
}
