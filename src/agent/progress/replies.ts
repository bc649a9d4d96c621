// Judges a pass that made no call. A stalled model rewords itself, so lines are too coarse here.

import { CAPS, PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { mix } from "../serialize.js";
import { best, type Gain, isFresh } from "./gain.js";
import type { Recall } from "./recall.js";

/** Scripts that are written without spaces count each character as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+/gu;
const PROMISE =
  /\b(?:(?:I|we)(?:['’]ll| will| shall| need to| should| must|(?:['’]m| am|['’]re| are) (?:now )?(?:going|about) to)|let(?: me|['’]s))\b[^.!?\n]{0,200}/gi;

/** A hash for each run of three words, and one for a text of fewer. */
function phrasesIn(text: string): number[] {
  const words = (text.toLowerCase().match(WORD) ?? []).slice(-CAPS.replyWords).map(hash32);
  if (words.length < 3) return [hash32(text)];
  return words
    .slice(2)
    .map((word, at) => mix(mix(words[at] as number, words[at + 1] as number), word));
}

export function replyGain(text: string, recall: Recall): Gain {
  const gains = [...new Set(phrasesIn(text))].map((phrase) => recall.see(phrase));
  const gain = gains.reduce(best);
  if (!isFresh(gain)) return gain;
  const rest = text.replace(PROMISE, "");
  if (rest !== text && rest.length < PROGRESS.promiseChars) return "idle";
  const fresh = gains.filter(isFresh).length;
  return 100 * fresh > PROGRESS.framePercent * gains.length ? gain : "empty";
}
