/** What stands between an SDK's stream and its reader. */
import { retext, type TextEdit } from "../../json/retext.js";
import { EventGuard, type TextFormat } from "../../reply/event-guard.js";
import { HoldBack } from "../../reply/hold-back.js";
import { checkGuarding, type Guarding, guardOpener, KEPT_TEXT, stopError, trims } from "./pass.js";
import { stopByServer } from "./server-stop.js";
import type { StreamStoppedError } from "./stopped.js";

/** What an adapter knows of its stream. */
export interface Source<Item> {
  /** The format of the pass, if this item is enough to tell. */
  formatOf(item: Item): TextFormat | undefined;
  /** The request's text. Read once a pass. */
  prompt?(): string;
  /** For a request that does not end when its stream is left. */
  cancel?(): void;
  /** For a stream of several passes: whether this item lies between two. */
  partsPasses?(item: Item): boolean;
  /** For items that wrap what the server sent. */
  sentIn?(item: Item): unknown;
  /** For items that are not strings, and hold their text in no usual field. */
  rewrite?(item: Item, edit: TextEdit): Item;
  /** Whether the item that meets a rule is handed on, with no `trim`. */
  keepsStopping?: boolean;
}

/** Each item counts for its text, and for this much more. */
const ITEM_CHARS = 16;
const MOST_HELD_CHARS = 1024 * 1024;

/** Guards one pass. After `close` it takes another. */
export class Inspector<Item> {
  /** Once it is set, the reader is to get the items that `inspect` gave, and then this error. */
  stopped: StreamStoppedError | undefined;
  readonly #guarding: Guarding;
  readonly #source: Source<Item>;
  #guard: EventGuard | undefined;
  #hold: HoldBack<Item> | undefined;

  constructor(guarding: Guarding, source: Source<Item>) {
    checkGuarding(guarding);
    this.#guarding = guarding;
    this.#source = source;
  }

  get knowsFormat(): boolean {
    return this.#guard !== undefined;
  }

  /** Gives the items that the reader may have now. */
  inspect(item: Item): Item[] {
    if (this.#source.partsPasses?.(item)) return [...this.close(), item];
    const guard = this.#guard ?? this.#begin(item);
    if (!guard) return [item];
    const { sentIn, cancel, keepsStopping } = this.#source;
    const judged = guard.push(item);
    judged.stop ??= stopByServer(sentIn ? sentIn(item) : item, guard, this.#guarding);
    const items = this.#hold?.push(item, judged) ?? [item];
    const { stop, deltas } = judged;
    if (!stop) return items;
    cancel?.();
    guard.close();
    this.stopped = stopError(stop, guard.textsBeside(stop));
    const isText = deltas.length > 0 && deltas.every(({ channel }) => channel !== "tool-input");
    return keepsStopping || (this.#hold && isText) ? items : items.slice(0, -1);
  }

  /** Frees the guards, and gives what was held: no loop has been found in it. */
  close(): Item[] {
    const held = this.#hold?.release() ?? [];
    this.#guard?.close();
    this.#guard = undefined;
    return held;
  }

  #begin(item: Item): EventGuard | undefined {
    const { formatOf, prompt, rewrite = retext } = this.#source;
    const format = formatOf(item);
    if (!format) return undefined;
    const guard = new EventGuard(format, guardOpener(this.#guarding, prompt?.()), KEPT_TEXT);
    this.#guard = guard;
    this.#hold = trims(this.#guarding)
      ? new HoldBack<Item>(guard.pass, {
          rewrite: (held, edit) => rewrite(held, edit),
          sizeOf: (_, deltas) => deltas.reduce((sum, { text }) => sum + text.length, ITEM_CHARS),
          most: MOST_HELD_CHARS,
        })
      : undefined;
    return guard;
  }
}
