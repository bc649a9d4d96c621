/**
 * Models served without a reasoning parser write `<think>…</think>` in their text. This moves that
 * stretch to a reasoning lane, tags included, so that no byte escapes a guard. The opening tag
 * counts only at the start of a line, since prose that mentions it is not reasoning.
 *
 * Many templates open the tag themselves. If that is not known beforehand, it shows when a closing
 * tag comes first: the answer then gets a lane of its own, so that it may restate the reasoning.
 */

import { THINK_CLOSE, THINK_OPEN } from "../conversation/think.js";
import type { Delta } from "../protocols/protocol.js";

const THINK_SUFFIX = ".think";
const ANSWER_SUFFIX = ".answer";

/** Whether a lane holds reasoning that the client got as text. */
export const isInlineLane = (lane: string): boolean => lane.endsWith(THINK_SUFFIX);

/** The lane that a lane's text came in, before it was split. */
export const sourceLane = (lane: string): string => lane.replace(/\.(think|answer)$/, "");

/** Whether only blanks lie between the last line break and `end`; `before` if none tells. */
function startsLine(text: string, end: number, before: boolean): boolean {
  let at = end - 1;
  while (at >= 0 && (text[at] === " " || text[at] === "\t")) at--;
  return at < 0 ? before : text[at] === "\n";
}

/** Takes each piece in turn. A list of them, made for every token, would cost more than the search. */
type OnDelta = (delta: Delta) => void;

/** Splits one text lane. However the text is cut, each lane gets the same bytes. */
export class ThinkSplitter {
  /** Whether what first went to the lane as text has turned out to be reasoning. */
  wasReasoning = false;
  readonly #lane: string;
  readonly #beganThinking: boolean;
  #thinking: boolean;
  #seenTag: boolean;
  #atLineStart = true;
  /** What may be the start of a tag, kept until the next text decides. */
  #held = "";

  constructor(lane: string, thinking = false) {
    this.#lane = lane;
    this.#beganThinking = thinking;
    this.#thinking = thinking;
    this.#seenTag = thinking;
  }

  split(chunk: string, onDelta: OnDelta, isLast = false): void {
    const text = this.#held + chunk;
    let start = 0;
    let end = text.length;
    for (let at = text.indexOf("<"); at !== -1; at = text.indexOf("<", at + 1)) {
      const tag = text[at + 1] === "/" ? THINK_CLOSE : THINK_OPEN;
      if (!tag.startsWith(text.slice(at, at + tag.length))) continue;
      if (at + tag.length > text.length) {
        if (!isLast) end = at;
        break;
      }
      const opens = tag === THINK_OPEN;
      const counts = opens
        ? !this.#thinking && startsLine(text, at, this.#atLineStart)
        : this.#thinking || !this.#seenTag;
      this.#seenTag = true;
      if (!counts) continue;
      const edge = opens ? at : at + tag.length;
      this.#emit(text.slice(start, edge), onDelta);
      this.wasReasoning ||= !opens && !this.#thinking;
      this.#thinking = opens;
      start = edge;
    }
    this.#emit(text.slice(start, end), onDelta);
    this.#held = text.slice(end);
    this.#atLineStart = startsLine(text, end, this.#atLineStart);
  }

  /** At the end of the text, what was kept turns out to be no tag. */
  flush(onDelta: OnDelta): void {
    this.split("", onDelta, true);
  }

  /** Splits the lane's whole text anew, into one delta for each stretch. */
  stretchesOf(text: string): Delta[] {
    const stretches: Delta[] = [];
    const splitter = new ThinkSplitter(this.#lane, this.#beganThinking);
    splitter.split(text, (stretch) => stretches.push(stretch), true);
    return stretches;
  }

  #emit(text: string, onDelta: OnDelta): void {
    if (text === "") return;
    const lane = this.#lane;
    if (this.#thinking) onDelta({ lane: lane + THINK_SUFFIX, channel: "reasoning", text });
    else onDelta({ lane: this.wasReasoning ? lane + ANSWER_SUFFIX : lane, channel: "text", text });
  }
}
