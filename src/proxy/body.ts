/** A request's body is kept in the pieces that it came in: one copy of 40 MB would stall every stream. */
import { setImmediate } from "node:timers/promises";

export type Body = readonly Uint8Array[];

/**
 * What one request reads, copies or sends in one turn of the event loop. Left to itself, Node
 * reads 2 MiB from each socket before it turns to the next.
 */
export const TURN_BYTES = 128 * 1024;

export const lengthOf = (body: Body): number => body.reduce((sum, { length }) => sum + length, 0);

/** The bytes in slices, with a turn of the event loop for others every so often. */
export async function* paced(body: Body): AsyncGenerator<Uint8Array> {
  let spent = 0;
  for (const piece of body) {
    for (let at = 0; at < piece.length; at += TURN_BYTES) {
      if (spent >= TURN_BYTES) spent = await setImmediate(0);
      const slice = piece.subarray(at, at + TURN_BYTES);
      spent += slice.length;
      yield slice;
    }
  }
}

/** A copy in memory of its own, which can be handed over to another thread. */
export async function copyOf(body: Body): Promise<Uint8Array<ArrayBuffer>> {
  const copy = Buffer.allocUnsafeSlow(lengthOf(body));
  let at = 0;
  for await (const slice of paced(body)) {
    copy.set(slice, at);
    at += slice.length;
  }
  return copy;
}
