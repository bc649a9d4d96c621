import type { Edit } from "../json/edit.js";
import { items, string } from "../json/read.js";

const MARKER = "[loopbrake]";

/** Marks text that the guard puts into a conversation, so that it never passes for a person's. */
export const markFeedback = (text: string): string =>
  isFeedback(text) ? text : `${MARKER} ${text}`;

export const isFeedback = (text: unknown): boolean =>
  typeof text === "string" && text.trimStart().startsWith(MARKER);

/** Adds feedback to the content at `path`, which is a string, a list of parts or nothing. */
export function addToContent(
  path: Edit["path"],
  content: unknown,
  feedback: string,
  partType = "text",
): Edit {
  const { length } = items(content);
  if (length > 0)
    return { path: [...path, length - 1], follow: [{ type: partType, text: feedback }] };
  return { path, set: string(content) === "" ? feedback : `${content}\n\n${feedback}` };
}
