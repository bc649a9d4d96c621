/** Reading a stream through an inspector. */
import { describe } from "../../core/errors.js";
import { fields } from "../../json/read.js";
import type { EventFormat } from "../../protocols/protocol.js";
import type { Inspector } from "./inspector.js";

/** A `formatOf` for a stream whose items are the events of one of these protocols. */
export const formatAmong =
  (...formats: EventFormat[]) =>
  (event: unknown): EventFormat | undefined =>
    formats.find((format) => format.recognizes(fields(event)));

/** Leaving the loop, by a throw or by the reader's `break`, is what cancels the source. */
export async function* inspected<Item>(
  source: AsyncIterable<Item>,
  inspector: Inspector<Item>,
): AsyncGenerator<Item, void> {
  let last: Item[] = [];
  let failure: { error: unknown } | undefined;
  try {
    for await (const item of source) {
      const items = inspector.inspect(item);
      if (inspector.stopped) {
        last = items;
        failure = { error: inspector.stopped };
        break;
      }
      for (const each of items) yield each;
    }
  } catch (error) {
    failure ??= { error };
  } finally {
    last.push(...inspector.close());
  }
  yield* last;
  if (failure) throw failure.error;
}

export function checkIterable(name: string, value: unknown): void {
  if (Symbol.asyncIterator in Object(value)) return;
  const hint = value instanceof Promise ? "; await it first" : "";
  throw new TypeError(`${name} takes a stream, not ${describe(value)}${hint}`);
}
