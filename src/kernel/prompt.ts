import { type Asked, edges, readRequest } from "../core/asked-count.js";
import { ASKED } from "../core/stream-presets.js";

/** Of a longer request, only this much of each end is searched. */
const EDGE_CHARS = 128 * 1024;
const NEEDLE_CHARS = 24;
const NEEDLE_SPACING = 7;

/** Blind to digits and to white space, escaped or not. */
const looseForm = (text: string) => text.replace(/\d+/g, "0").replace(/(?:\s|\\[nrt])+/g, " ");

function occurrences(text: string, needle: string): number {
  let count = 0;
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length))
    count++;
  return count;
}

/**
 * How often `text` holds a sample, judging by pieces of it, since the model may have quoted or
 * edited some. A third of the pieces must agree, or one stock phrase would speak for all.
 */
function timesHeld(text: string, sample: string, width: number): number {
  const counts: number[] = [];
  for (let at = 0; at + width <= sample.length; at += NEEDLE_SPACING) {
    counts.push(occurrences(text, sample.slice(at, at + width)));
  }
  return counts.sort((a, b) => b - a)[Math.floor(counts.length / 3)] ?? 0;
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
    const sought = looseForm(sample);
    const itemBytes = unitBytes || ASKED.itemBytes;
    // Pieces from within one copy, since the request may quote only one.
    const isQuoted = () => timesHeld(loose, sought, Math.min(NEEDLE_CHARS, itemBytes >> 1)) > 0;
    const held = timesHeld(loose, sought, NEEDLE_CHARS);
    const bytes = Math.max(
      copies * (unitBytes || ASKED.passageBytes),
      !isVerbatim || isQuoted() ? items * itemBytes : 0,
      held >= ASKED.heldCopies ? held * scale * Math.max(itemBytes, NEEDLE_CHARS) : 0,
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
