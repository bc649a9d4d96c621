/** What a harness writes in the user's role. It is no person's message, and starts no turn. */
import { HARNESSES } from "../clients/harnesses.js";

/** Other tags, such as `<task>` and `<user_query>`, wrap what a person wrote. */
const NOTE_TAG =
  /^(system[-_].+|.+[-_](reminder|notification)|local-command-.+|environment_.+|(session|codex_internal)_context|user_instructions|total_tokens|turn_aborted|hook_prompt)$/;

const OPENING_TAG = /\s*<([\w-]+)(?:\s[^<>]*)?>/y;

/** How the notes begin that have no tag. */
const OPENINGS = /* @__PURE__ */ HARNESSES.flatMap(({ notes }) => notes ?? []);

function isTagged(text: string, anyTag: boolean): boolean {
  const { length } = text.trimEnd();
  let at = 0;
  do {
    OPENING_TAG.lastIndex = at;
    const tag = OPENING_TAG.exec(text)?.[1];
    if (tag === undefined || !(anyTag || NOTE_TAG.test(tag))) return false;
    const closing = `</${tag}>`;
    const found = anyTag ? text.lastIndexOf(closing) : text.indexOf(closing, at);
    if (found < at) return false;
    at = found + closing.length;
  } while (at < length);
  return true;
}

/** Whether the text is nothing but notes. Beside a tool's result, any tag makes one. */
export function isNote(text: string, besideResult = false): boolean {
  const trimmed = text.trimStart();
  return OPENINGS.some((opening) => trimmed.startsWith(opening)) || isTagged(text, besideResult);
}

const NEWS =
  /^Caveat: |<(\w+[-_]notification|local-command-\w+|command-name|bash-\w+|turn_aborted)[\s>]/;

/** Whether a note tells of work in the background or of what a person just did, and so is no "go on". */
export const bringsNews = (note: string): boolean => NEWS.test(note);
