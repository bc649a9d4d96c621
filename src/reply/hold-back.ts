/**
 * What tells a loop from repetition is that it does not end, and that shows only later. So while a
 * loop is suspected, a stream's items wait here. If the repetition ends they go on untouched. If
 * the pass ends first, at a stop or at the token limit, they go on with the loop cut out.
 *
 * An item is a frame, an SDK's event or a piece of text. Items keep their order.
 */
import { fields } from "../json/read.js";
import type { TextEdit } from "../json/retext.js";
import type { Delta } from "../protocols/protocol.js";
import type { GuardedEvent } from "./event-guard.js";
import { trimmedText } from "./partial.js";
import type { LaneStop, PassGuard } from "./pass-guard.js";
import { sourceLane } from "./think-tags.js";

export interface Holding<Item> {
  /** Gives an item with its text edited. */
  rewrite(item: Item, edit: TextEdit): Item;
  /** In the unit of `most`. */
  sizeOf(item: Item, deltas: readonly Delta[]): number;
  /** Beyond this much the oldest items go on, suspected or not. */
  most: number;
  /** For a reader that has yet to see what went on: the edit takes out the first copies too. */
  takeBack?(edit: TextEdit): void;
}

interface Held<Item> {
  item: Item;
  deltas: readonly Delta[];
  size: number;
}

/** Far more than a model writes in one reply. A stream that is longer is no longer held. */
const MAX_WRITTEN_CHARS = 16 * 1024 * 1024;

/** A provider refuses reasoning that comes back with a signature for other text. */
export const isSigned = (value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (Boolean(fields(value).signature) || Object.values(value).some(isSigned));

export class HoldBack<Item> {
  /** The text of the lane that was last trimmed, as its reader is to have it. */
  kept: string | undefined;
  readonly #pass: PassGuard;
  readonly #holding: Holding<Item>;
  #held: Held<Item>[] = [];
  #size = 0;
  /** Each lane's text as it came, with any reasoning that is inline. Calls are never trimmed. */
  readonly #written = new Map<string, string[]>();
  #writtenChars = 0;
  /** For the items that repeat the whole text of a lane that was trimmed. */
  readonly #echoEdits: TextEdit[] = [];

  constructor(pass: PassGuard, holding: Holding<Item>) {
    this.#pass = pass;
    this.#holding = holding;
  }

  get isEmpty(): boolean {
    return this.#held.length === 0;
  }

  /** Takes an item that the guard has just judged, and gives those that may go on. */
  push(given: Item, { deltas, stop, cutOffs }: GuardedEvent): Item[] {
    const holding = this.#holding;
    const item = this.#echoEdits.reduce(holding.rewrite, given);
    if (this.#writtenChars > MAX_WRITTEN_CHARS) return [...this.release(), item];
    this.#record(deltas);
    const limit = this.#pass.suspects ? holding.most : 0;
    if (limit === 0 && this.isEmpty && !stop && !cutOffs) return [item];

    const size = holding.sizeOf(item, deltas);
    this.#held.push({ item, deltas, size });
    this.#size += size;
    for (const loop of stop ? [stop] : (cutOffs ?? [])) this.#trim(loop);
    return stop || limit === 0 ? this.release() : this.#releaseOver(limit);
  }

  /** Gives all that is held, as it is. */
  release(): Item[] {
    this.#size = 0;
    return this.#held.splice(0).map(({ item }) => item);
  }

  #releaseOver(limit: number): Item[] {
    const items: Item[] = [];
    while (this.#size > limit) {
      const { item, size } = this.#held.shift() as Held<Item>;
      this.#size -= size;
      items.push(item);
    }
    return items;
  }

  #record(deltas: readonly Delta[]): void {
    for (const { lane, channel, text } of deltas) {
      if (channel === "tool-input") continue;
      const pieces = this.#written.get(lane);
      if (pieces) pieces.push(text);
      else this.#written.set(lane, [text]);
      this.#writtenChars += text.length;
    }
  }

  #trim(loop: LaneStop): void {
    const lane = sourceLane(loop.lane);
    const isOwn = (delta: Delta) => delta.lane === lane;
    const written = this.#written.get(lane)?.join("");
    const first = this.#held.findIndex(({ deltas }) => deltas.some(isOwn));
    if (written === undefined || first === -1) return;
    const tail = this.#held.slice(first);
    const own = tail.flatMap(({ deltas }) => deltas.filter(isOwn));
    if (own[0]?.channel === "reasoning" && tail.some(({ item }) => isSigned(item))) return;

    const shown = own.reduce((length, { text }) => length - text.length, written.length);
    const stretches = this.#pass.stretchesOf(lane, written);
    const trimmed = trimmedText(stretches, loop, shown);
    const { takeBack } = this.#holding;
    const kept = takeBack ? trimmedText(stretches, loop) : trimmed;
    takeBack?.(this.#replacing(lane, trimmed, kept));
    this.kept = kept;
    const shares = shareOut(trimmed.slice(shown), own);
    const echoEdit: TextEdit = (text) =>
      text.endsWith(written) ? text.slice(0, -written.length) + trimmed : text;
    this.#echoEdits.push(echoEdit);

    const left = tail.flatMap((held) => {
      const { item, deltas } = held;
      // The last item stays even if it is empty, since it may say how the pass ends.
      const isGone = deltas.length > 0 && deltas.every((delta) => shares.get(delta) === "");
      if (isGone && held !== tail.at(-1)) return [];
      const edit: TextEdit = (text) =>
        shares.get(deltas.find((delta) => isOwn(delta) && delta.text === text)) ?? text;
      return { ...held, item: this.#holding.rewrite(item, deltas.length > 0 ? edit : echoEdit) };
    });
    this.#held = [...this.#held.slice(0, first), ...left];
    this.#size = this.#held.reduce((sum, { size }) => sum + size, 0);
  }

  /** An edit of one lane's text. Another may hold the same words, as a draft in reasoning does. */
  #replacing(lane: string, from: string, to: string): TextEdit {
    const spared = [...this.#written]
      .flatMap(([each, pieces]) => (each === lane ? [] : pieces.join("")))
      .filter((text) => text.includes(from));
    return (text) =>
      spared.some((other) => text.startsWith(other)) ? text : text.replace(from, () => to);
  }
}

/** Each delta keeps its own text as long as `text` goes on with that. The next gets all the rest. */
function shareOut(text: string, deltas: readonly Delta[]): Map<Delta | undefined, string> {
  let rest = text;
  return new Map(
    deltas.map((delta) => {
      const share = delta !== deltas.at(-1) && rest.startsWith(delta.text) ? delta.text : rest;
      rest = rest.slice(share.length);
      return [delta, share];
    }),
  );
}
