/**
 * The OpenAI and Anthropic SDKs come from one generator, and have the same two kinds of stream:
 * the raw one from `create({ stream: true })`, which is pulled, and the helper from `stream()`,
 * which runs by itself and emits events.
 */
import type { AgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import { protocolOfEvent } from "../protocols/index.js";
import { EventGuard } from "../reply/event-guard.js";
import type { OpenGuard } from "../reply/pass-guard.js";
import {
  checkIterable,
  guardOpener,
  type Inspector,
  inspected,
  KEPT_TEXT,
  stopError,
} from "./pass.js";
import type { StreamStoppedError } from "./stopped.js";

interface SdkStream extends AsyncIterable<unknown> {
  controller: AbortController;
}

interface Helper extends SdkStream {
  on(event: string, listener: (payload: unknown) => void): unknown;
}

type RawConstructor<S> = new (
  iterate: () => AsyncIterator<unknown>,
  controller: AbortController,
) => S;

export interface Sdk {
  /** The adapter's name, for error messages. */
  name: string;
  /** What a helper emits with each wire event. */
  wireEvents: string[];
  /** What a helper emits after each reply; one that runs tools gets several. */
  replyEvents: string[];
}

/** Guards a reply in whichever protocol its events show. After `close` it takes another. */
class EventInspector implements Inspector<unknown> {
  stopped: StreamStoppedError | undefined;
  readonly #open: OpenGuard;
  readonly #controller: AbortController;
  #guard: EventGuard | undefined;

  constructor(open: OpenGuard, controller: AbortController) {
    this.#open = open;
    this.#controller = controller;
  }

  inspect(event: unknown): void {
    this.#guard ??= this.#begin(event);
    const stop = this.#guard?.push(event);
    if (!this.#guard || !stop) return;
    // Leaving a branch of `tee()` would not cancel the request.
    this.#controller.abort();
    this.stopped = stopError(stop, this.#guard.textsBeside(stop));
    throw this.stopped;
  }

  close(): void {
    this.#guard?.close();
    this.#guard = undefined;
  }

  #begin(event: unknown): EventGuard | undefined {
    const protocol = protocolOfEvent(event);
    return protocol && new EventGuard(protocol, this.#open, KEPT_TEXT);
  }
}

/** A helper's iterator wraps an error, or drops it if its reader was busy at the time. */
async function* endingInStop(events: AsyncIterator<unknown>, inspector: EventInspector) {
  try {
    yield* { [Symbol.asyncIterator]: () => events };
  } catch (error) {
    throw inspector.stopped ?? error;
  }
  if (inspector.stopped) throw inspector.stopped;
}

/**
 * A listener that throws fails the helper there and then. Aborting alone would let it work through
 * the events that it has buffered, and so complete a cut tool call.
 */
function guardHelper(helper: Helper, sdk: Sdk, inspector: EventInspector): void {
  for (const name of sdk.wireEvents) helper.on(name, (event) => inspector.inspect(event));
  for (const name of [...sdk.replyEvents, "end"]) helper.on(name, () => inspector.close());
  const iterate = helper[Symbol.asyncIterator].bind(helper);
  helper[Symbol.asyncIterator] = () => endingInStop(iterate(), inspector);
}

const isHelper = (stream: SdkStream): stream is Helper => "on" in stream;

export function guardSdkStream<S extends SdkStream>(
  sdk: Sdk,
  stream: S,
  guarding?: Options | AgentGuard,
): S {
  checkIterable(sdk.name, stream);
  const inspector = new EventInspector(guardOpener(guarding), stream.controller);
  if (isHelper(stream)) {
    guardHelper(stream, sdk, inspector);
    return stream;
  }
  // The caller's own class keeps `tee` and `toReadableStream`, with no import of the SDK.
  const Raw = stream.constructor as RawConstructor<S>;
  return new Raw(() => inspected(stream, inspector), stream.controller);
}
