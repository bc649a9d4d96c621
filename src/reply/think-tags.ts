/**
 * Models served without a reasoning parser write `<think>…</think>` in their text. This moves that
 * stretch to a reasoning lane, tags included, so that no byte escapes a guard. The opening tag
 * counts only at the start of a line, since prose that mentions it is not reasoning.
 */
import type { Delta } from "../protocols/protocol.js";

const OPEN = "<think>";
const CLOSE = "</think>";
const LANE_SUFFIX = ".think";

/** What text that follows a stop in `lane` must begin with, to be outside the reasoning. */
export const closingTagFor = (lane: string): string =>
  lane.endsWith(LANE_SUFFIX) ? `\n${CLOSE}` : "";

/** Whether only blanks lie between the last line break and `end`; `before` if none tells. */
function startsLine(text: string, end: number, before: boolean): boolean {
  let at = end - 1;
  while (at >= 0 && (text[at] === " " || text[at] === "\t")) at--;
  return at < 0 ? before : text[at] === "\n";
}

/** Splits one text lane. However the text is cut, each lane gets the same bytes. */
export class ThinkSplitter {
  readonly #lane: string;
  #thinking = false;
  #atLineStart = true;
  /** What may be the start of a tag, kept until the next text decides. */
  #held = "";

  constructor(lane: string) {
    this.#lane = lane;
  }

  split(chunk: string): Delta[] {
    const text = this.#held + chunk;
    const deltas: Delta[] = [];
    let start = 0;
    let end = text.length;
    for (let at = text.indexOf("<"); at !== -1; at = text.indexOf("<", at + 1)) {
      const tag = this.#thinking ? CLOSE : OPEN;
      if (!tag.startsWith(text.slice(at, at + tag.length))) continue;
      if (!this.#thinking && !startsLine(text, at, this.#atLineStart)) continue;
      if (at + tag.length > text.length) {
        end = at;
        break;
      }
      const edge = this.#thinking ? at + tag.length : at;
      this.#emit(deltas, text.slice(start, edge));
      this.#thinking = !this.#thinking;
      start = edge;
    }
    this.#emit(deltas, text.slice(start, end));
    this.#held = text.slice(end);
    this.#atLineStart = startsLine(text, end, this.#atLineStart);
    return deltas;
  }

  /** At the end of the text, what was kept turns out to be no tag. */
  flush(): Delta[] {
    const deltas: Delta[] = [];
    this.#emit(deltas, this.#held);
    this.#held = "";
    return deltas;
  }

  #emit(deltas: Delta[], text: string): void {
    if (text === "") return;
    if (this.#thinking) deltas.push({ lane: this.#lane + LANE_SUFFIX, channel: "reasoning", text });
    else deltas.push({ lane: this.#lane, channel: "text", text });
  }
}
