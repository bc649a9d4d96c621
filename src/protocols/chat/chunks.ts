/** How the chunks of chat completions add up, with the fields that other providers add to them. */

import { partsOf } from "../../conversation/history.js";
import {
  byIndex,
  type Folding,
  first,
  type Grouping,
  guessed,
  inRuns,
  joined,
  last,
  list,
  omitted,
  record,
} from "../fold.js";
import { CallNumbers } from "./events.js";

/** Mistral switches `content` between a string and a list of parts within one reply. */
const CONTENT: Folding = () => {
  const text = joined();
  const parts = PARTS();
  let hasParts = false;
  return {
    add(piece) {
      hasParts ||= Array.isArray(piece) && piece.length > 0;
      if (!Array.isArray(piece)) text.add(piece);
      if (piece) parts.add(partsOf(piece));
    },
    value: () => (hasParts ? parts : text).value(),
  };
};

const PARTS = list(
  record({ text: joined, thinking: CONTENT }),
  inRuns(({ type }, before) => type === before.type && (type === "text" || type === "thinking")),
);

const byCall: Grouping = () => {
  const numbers = new CallNumbers();
  return (call) => numbers.of(call);
};

const FUNCTION = record({ name: guessed, arguments: joined, input: joined });
const CALLS = list(record({ index: omitted, function: FUNCTION, custom: FUNCTION }), byCall);

/**
 * OpenRouter's. Text comes in pieces up to its signature, and an encrypted entry is whole.
 * Entries may share an index.
 */
const REASONING_DETAILS = list(record({ text: joined, summary: joined }), () => {
  const inRun = inRuns((piece, before) => piece.type === before.type && !before.signature)();
  const latest = new Map<string, { signed: boolean }>();
  return (piece) => {
    const run = inRun(piece);
    if (piece.data) return piece;
    if (piece.index === undefined) return run;
    const place = JSON.stringify([piece.index, piece.type]);
    const known = latest.get(place);
    const entry = known && !(known.signed && piece.text) ? known : { signed: false };
    entry.signed ||= Boolean(piece.signature);
    latest.set(place, entry);
    return entry;
  };
});

/** LiteLLM's. A block's signature ends it, and a redacted one is whole. */
const THINKING_BLOCKS = list(
  record({ thinking: joined }),
  inRuns((piece, before) => !piece.data && !before.data && !before.signature),
);

const DELTA = record(
  {
    ...{ role: last, name: last, channel: last },
    ...{ content: CONTENT, refusal: joined },
    ...{ reasoning: joined, reasoning_content: joined, thinking: joined },
    ...{ tool_calls: CALLS, function_call: FUNCTION },
    ...{ reasoning_details: REASONING_DETAILS, thinking_blocks: THINKING_BLOCKS },
    provider_specific_fields: record({ thinking_blocks: THINKING_BLOCKS }, guessed),
  },
  guessed,
);

const CHOICE = record({
  delta: DELTA,
  text: joined,
  logprobs: record({}, joined),
  token_ids: joined,
});

/** Other lists at the top, such as Perplexity's `citations`, come whole in every chunk. */
export const COMPLETION = record({
  choices: list(CHOICE, byIndex),
  // Azure's chunks from its content filter are dated 0.
  created: first,
  token_ids: joined,
  obfuscation: omitted,
});
