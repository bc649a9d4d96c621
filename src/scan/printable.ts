/** What could move the cursor, restyle or reorder a line: C0, DEL, C1, bidi and line separators. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}]/gu;

const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escapeCharacter(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Untrusted text as one line that a terminal shows and does not obey. */
export function printable(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}
