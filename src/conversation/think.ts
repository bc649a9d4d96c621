/** The tags around reasoning that a server leaves in a model's text. */
export const THINK_OPEN = "<think>";
export const THINK_CLOSE = "</think>";

/** What ends reasoning and leads to the answer, as chat templates write it. */
export const THINK_ENDING = `\n${THINK_CLOSE}\n\n`;

export const withoutThinkTags = (text: string): string => text.replace(/<\/?think>/g, "").trim();

/** A tag that is only mentioned follows a space or a quote, not a line break or a role's marker. */
export function endsInReasoning(text: string): boolean {
  const at = text.lastIndexOf(THINK_OPEN);
  return at !== -1 && !/[ `"']/.test(text.charAt(at - 1)) && !text.includes(THINK_CLOSE, at);
}

/** Whether a model's text closes reasoning that its template had opened. A quoted tag does not. */
export const closesUnopened = (text: string): boolean =>
  /<\/think>(?![`"'])/.test(text) && !text.includes(THINK_OPEN);
