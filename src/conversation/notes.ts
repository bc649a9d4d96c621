/**
 * What a harness writes in the user's role. It is no person's message, and starts no turn. Words
 * that a person might also type, such as "Please continue.", are not listed here.
 */

/** Other tags, such as `<task>` and `<user_query>`, wrap what a person wrote. */
const NOTE_TAG =
  /^(system[-_].+|.+[-_](reminder|notification)|local-command-.+|environment_.+|(session|codex_internal)_context|user_instructions|total_tokens|turn_aborted|hook_prompt)$/;

const OPENING_TAG = /\s*<([\w-]+)(?:\s[^<>]*)?>/y;

/** How the notes begin that have no tag. */
const OPENINGS = [
  // Claude Code
  "Output token limit hit",
  "Your response was cut off because it exceeded the output token limit",
  "[Your previous response had no visible output",
  "The previous response failed to produce a valid tool call",
  "Stop hook feedback:",
  "This session is being continued from a previous conversation",
  // Codex
  "# AGENTS.md instructions",
  // Gemini CLI
  "System: Please continue.",
  "System: Potential loop detected",
  // opencode
  "Continue if you have next steps, or stop and ask for clarification",
  "Summarize the task tool output above and continue",
  // Cline and its forks
  "[ERROR] You did not use a tool in your previous response",
  // OpenHands
  "Please continue working on the task on whatever approach you think is suitable",
];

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
