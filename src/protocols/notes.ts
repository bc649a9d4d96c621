/** What a harness writes in the user's role. It is no person's message, and starts no turn. */

/** Other tags, such as `<task>` and `<user_query>`, wrap what a person wrote. */
const NOTE_TAG =
  /^(system[-_]\w+|task-notification|local-command-\w+|total_tokens|environment_\w+|session_context|turn_aborted|user_instructions)$/;

const OPENING_TAG = /\s*<([\w-]+)>/y;

/** Whether the text is nothing but tagged notes. Beside a tool's result, any tag makes one. */
export function isNote(text: string, besideResult = false): boolean {
  const { length } = text.trimEnd();
  let at = 0;
  do {
    OPENING_TAG.lastIndex = at;
    const tag = OPENING_TAG.exec(text)?.[1];
    if (tag === undefined || !(besideResult || NOTE_TAG.test(tag))) return false;
    const closing = `</${tag}>`;
    const found = besideResult ? text.lastIndexOf(closing) : text.indexOf(closing, at);
    if (found < at) return false;
    at = found + closing.length;
  } while (at < length);
  return true;
}
