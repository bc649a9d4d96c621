/**
 * The OpenAI and Anthropic SDKs come from one generator, and have the same two kinds of stream:
 * the raw one from `create({ stream: true })`, which is pulled, and the helper from `stream()`,
 * which runs by itself and emits events.
 */
import { promptIn } from "../../history/formats/index.js";
import { fields } from "../../json/read.js";
import { EventInspector } from "./events.js";
import { checkIterable, type Inspector, inspected } from "./inspect.js";
import type { Guarding } from "./pass.js";

interface SdkStream extends AsyncIterable<unknown> {
  controller: AbortController;
}

interface Helper extends SdkStream {
  on(event: string, listener: (payload: unknown) => void): unknown;
  ended: boolean;
  /** The request's, in the helpers that keep them. */
  messages?: unknown[];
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

/** A gateway may send a few events of its own before the model's. */
const MAX_UNKNOWN_EVENTS = 8;

/** A ping, or a chunk with no choice yet, such as Azure's verdict on the prompt. */
const isPreamble = (event: unknown): boolean =>
  fields(event).type === "ping" || Array.isArray(fields(event).choices);

/** A raw stream shows its protocol only in its events, so one that is unknown fails as it is read. */
function refusingUnknown({ name }: Sdk, inspector: EventInspector): Inspector<unknown> {
  let unknown = 0;
  function refuseOver(most: number): void {
    if (inspector.knowsProtocol || unknown <= most) return;
    const advice = "give its text to guardStream from loopbrake/streams";
    throw new TypeError(`${name} cannot guard a stream of an unknown protocol; ${advice}`);
  }
  return {
    inspect(event) {
      inspector.inspect(event);
      if (!inspector.knowsProtocol && !isPreamble(event)) unknown++;
      refuseOver(MAX_UNKNOWN_EVENTS);
    },
    finish: () => refuseOver(0),
    close: () => inspector.close(),
  };
}

const isHelper = (stream: SdkStream): stream is Helper => "on" in stream;

/** Why a stream cannot be guarded, if it cannot. Taking it would hang, or guard nothing. */
function obstacleIn(stream: SdkStream): string | undefined {
  if ("toTextStream" in stream) return "a run of @openai/agents; use loopbrake/openai-agents";
  if (typeof stream.controller?.abort !== "function") {
    return "a stream with no `controller` to cancel it; use its SDK's adapter, or loopbrake/streams";
  }
  if ("currentRun" in stream) return "a stream of the Assistants API";
  return isHelper(stream) && stream.ended ? "a helper that has already ended" : undefined;
}

export function guardSdkStream<S extends SdkStream>(sdk: Sdk, stream: S, guarding: Guarding): S {
  checkIterable(sdk.name, stream);
  const obstacle = obstacleIn(stream);
  if (obstacle) throw new TypeError(`${sdk.name} cannot guard ${obstacle}`);
  const inspector = new EventInspector(guarding, {
    prompt: () => (isHelper(stream) ? promptIn(stream.messages ?? []) : ""),
    // Leaving a branch of `tee()` would not cancel the request.
    cancel: () => stream.controller.abort(),
  });
  if (isHelper(stream)) {
    guardHelper(stream, sdk, inspector);
    return stream;
  }
  // The caller's own class keeps `tee` and `toReadableStream`, with no import of the SDK.
  const Raw = stream.constructor as RawConstructor<S>;
  return new Raw(() => inspected(stream, refusingUnknown(sdk, inspector)), stream.controller);
}
