/** Reading a stream with an inspector between it and its reader. */
import { describe } from "../../core/errors.js";

/** Sees each item of a stream before its reader does, and throws to stop it. */
export interface Inspector<Item> {
  inspect(item: Item): void;
  /** The stream has run to its end. */
  finish?(): void;
  close(): void;
}

/** Leaving the loop, by a throw or by the reader's `break`, is what cancels the source. */
export async function* inspected<Item>(
  source: AsyncIterable<Item>,
  inspector: Inspector<Item>,
): AsyncGenerator<Item, void> {
  try {
    for await (const item of source) {
      inspector.inspect(item);
      yield item;
    }
    inspector.finish?.();
  } finally {
    inspector.close();
  }
}

export function checkIterable(name: string, value: unknown): void {
  if (Symbol.asyncIterator in Object(value)) return;
  const hint = value instanceof Promise ? "; await it first" : "";
  throw new TypeError(`${name} takes a stream, not ${describe(value)}${hint}`);
}
