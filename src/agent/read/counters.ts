// Blanks a harness's count of steps, such as "Moves: 12" or "You have 3 steps left". It is known by
// how it moves: by one with every step, whatever the call.

import { mix, quickHash } from "../serialize.js";

/** The numbers at the edges of the latest result, each hashed with the word before it. */
export interface Numbers {
  call: string;
  seen: number[];
  counters: number[];
}

const EDGE_CHARS = 80;
/** It begins with the digit, which is far quicker to search for than the word. */
const AFTER_WORD = /\d(?<=([a-z\u0080-\uffff]{1,12}[^\w\n]{1,4})\d)\d{0,5}\b/gi;

/** The text without its counters. What it finds is added to `now`, for the next step. */
export function blankCounters(text: string, last: Numbers | undefined, now: Numbers): string {
  const earlier = last?.call === now.call ? last.counters : (last?.seen ?? []);
  const blank = (digits: string, label: string) => {
    const [word, number] = [quickHash(label), Number(digits)];
    now.seen.push(mix(word, number));
    if (!earlier.includes(mix(word, number - 1)) && !earlier.includes(mix(word, number + 1)))
      return digits;
    now.counters.push(mix(word, number));
    return "#";
  };
  if (text.length <= 2 * EDGE_CHARS) return text.replace(AFTER_WORD, blank);
  const head = text.slice(0, EDGE_CHARS).replace(AFTER_WORD, blank);
  const tail = text.slice(-EDGE_CHARS).replace(AFTER_WORD, blank);
  return now.counters.length > 0 ? head + text.slice(EDGE_CHARS, -EDGE_CHARS) + tail : text;
}
