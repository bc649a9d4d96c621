import { type Asked, edges, readRequest } from "../core/asked-count.js";
import { ASKED } from "../core/stream-presets.js";

/** Of a longer request, only this much of each end is searched. */
const EDGE_CHARS = 128 * 1024;
/** Pieces of a sample this long are sought, since the model may have quoted or edited the rest. */
const NEEDLE_CHARS = 24;

const looseForm = (text: string) => text.replace(/\d+/g, "0").replace(/\s+/g, " ");

function occurrences(text: string, needle: string): number {
  let count = 0;
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length))
    count++;
  return count;
}

interface Reading extends Asked {
  loose: string;
  /** The whole request's length over that of what is searched. */
  scale: number;
}

/** The request behind a stream. It is not read until a limit is about to be met. */
export class Prompt {
  readonly #text: string;
  #reading: Reading | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  /**
   * How long the request lets a repetition go on, in bytes. A count of items, such as 300 users,
   * excuses words that come back verbatim only if the request holds them.
   */
  allows(sample: string, unitBytes: number, isVerbatim: boolean): number {
    this.#reading ??= this.#read();
    const { copies, items, loose, scale } = this.#reading;
    // A short block may be shorter than a needle, and a request may quote just one copy.
    const sought = looseForm(sample);
    const width = Math.max(1, Math.min(NEEDLE_CHARS, sought.length, (unitBytes || Infinity) - 1));
    let held = 0;
    for (let at = 0; at + width <= sought.length; at += Math.ceil(NEEDLE_CHARS / 4) + 1) {
      held = Math.max(held, occurrences(loose, sought.slice(at, at + width)));
    }
    const count = Math.max(
      isVerbatim && !held ? 0 : items,
      held >= ASKED.heldCopies ? held * scale : 0,
    );
    const bytes = Math.max(
      count * (unitBytes || ASKED.itemBytes),
      copies * (unitBytes || ASKED.passageBytes),
    );
    return Math.ceil((bytes * ASKED.roomPercent) / 100);
  }

  #read(): Reading {
    const searched = edges(this.#text, EDGE_CHARS);
    const scale = Math.max(1, this.#text.length / searched.length);
    const rows = Math.ceil(occurrences(searched, "\n") * scale);
    return { ...readRequest(searched, rows), loose: looseForm(searched), scale };
  }
}
