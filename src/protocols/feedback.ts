const MARKER = "[loopbrake]";

/** Marks text that the guard puts into a conversation, so that it never passes for a person's. */
export const markFeedback = (text: string): string =>
  isFeedback(text) ? text : `${MARKER} ${text}`;

export const isFeedback = (text: unknown): boolean =>
  typeof text === "string" && text.trimStart().startsWith(MARKER);
