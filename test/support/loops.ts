/** Replies for the tests of `trim`. */
export const OPENING = "Here is the plan.\n\n```js\nconst total = 0;\n";
export const COPY = "console.log('checking the total once more', total);\n";
/** Long enough to be stopped. */
export const ENDLESS = OPENING + COPY.repeat(1500);
/** Too short to be stopped, and cut in mid-word, as by a token limit. */
export const CUT_SHORT = OPENING + COPY.repeat(30) + COPY.slice(0, 17);
export const ONE_COPY = `${OPENING}${COPY}\`\`\``;

/** Whole copies and a closed fence. A stream has shown a few before it suspects a loop. */
export const isCleanEnd = (text: string): boolean =>
  [1, 2, 3, 4, 5, 6, 7, 8].some((copies) => text === `${OPENING}${COPY.repeat(copies)}\`\`\``);

const LIMIT_WORDS = {
  '"finish_reason":"stop"': '"finish_reason":"length"',
  '"done_reason":"stop"': '"done_reason":"length"',
  '"stop_reason":"end_turn"': '"stop_reason":"max_tokens"',
  '"finishReason":"STOP"': '"finishReason":"MAX_TOKENS"',
  '"stop_type":"eos"': '"stop_type":"limit"',
  '"status":"completed"': '"status":"incomplete"',
  "response.completed": "response.incomplete",
};

/** Makes a reply's stream, in any protocol, say that it ended at the token limit. */
export const atTokenLimit = (wire: string): string =>
  Object.entries(LIMIT_WORDS).reduce((text, [from, to]) => text.replaceAll(from, to), wire);
