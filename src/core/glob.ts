// Globs in which `*` stands for any text, and `\*` for a star. Nothing else is special.

const WILDCARD = /(?<!\\)\*/;

/** Each fixed piece is looked for once, from the left, so no text can make it slow. */
export function globMatcher(glob: string): (text: string) => boolean {
  const [first = "", ...middle] = glob.split(WILDCARD).map((piece) => piece.replaceAll("\\*", "*"));
  const last = middle.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first)) return false;
    let at = first.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, at);
      if (found < 0) return false;
      at = found + piece.length;
    }
    return text.length - at >= last.length && text.endsWith(last);
  };
}

/** The glob that matches this text alone. */
export const literalGlob = (text: string): string => text.replaceAll("*", "\\*");
