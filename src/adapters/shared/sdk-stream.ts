/**
 * The OpenAI and Anthropic SDKs come from one generator, and have the same two kinds of stream:
 * the raw one from `create({ stream: true })`, which is pulled, and the helper from `stream()`,
 * which runs by itself and emits events.
 */
import type { MessageFormat } from "../../conversation/history.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import { fields } from "../../json/read.js";
import type { EventFormat } from "../../protocols/protocol.js";
import { checkIterable, formatAmong, inspected } from "./inspect.js";
import { Inspector } from "./inspector.js";
import { overriding } from "./overriding.js";
import { type Guarding, trims } from "./pass.js";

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

/** Has a helper read its events through `guard`. What it adds up and emits is then what that gives. */
export type Interpose = (
  helper: Helper,
  guard: <Stream extends AsyncIterable<unknown>>(stream: Stream) => Stream,
) => void;

export interface Sdk {
  /** The adapter's name, for error messages. */
  name: string;
  formats: EventFormat[];
  /** Of the messages that a helper keeps. */
  history: MessageFormat;
  /** What a helper emits with each wire event. */
  wireEvents: string[];
  /** What a helper emits after each reply; one that runs tools gets several. */
  replyEvents: string[];
  interpose: Interpose;
}

/** A helper's iterator wraps an error, or drops it if its reader was busy at the time. */
async function* endingInStop(events: AsyncIterator<unknown>, inspector: Inspector<unknown>) {
  try {
    yield* { [Symbol.asyncIterator]: () => events };
  } catch (error) {
    throw inspector.stopped ?? error;
  }
  if (inspector.stopped) throw inspector.stopped;
}

/**
 * Listening is enough for a stop: a listener that throws fails the helper there and then. Aborting
 * alone would let it work through the events that it has buffered, and so complete a cut tool call.
 * Only `trim` has to come between the helper and its events.
 */
function guardHelper(helper: Helper, sdk: Sdk, guarding: Guarding): void {
  let interposed = false;
  const inspector = new Inspector(guarding, {
    formatOf: formatAmong(...sdk.formats),
    prompt: () => promptOfConversation(sdk.history, helper.messages ?? []),
    cancel: () => interposed || helper.controller.abort(),
  });
  if (trims(guarding)) {
    sdk.interpose(helper, (stream) => {
      interposed = true;
      return overriding(stream, { [Symbol.asyncIterator]: () => inspected(stream, inspector) });
    });
  }
  function hear(event: unknown): void {
    if (interposed) return;
    inspector.inspect(event);
    if (inspector.stopped) throw inspector.stopped;
  }
  for (const name of sdk.wireEvents) helper.on(name, hear);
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
async function* refusingUnknown({ name }: Sdk, stream: SdkStream, inspector: Inspector<unknown>) {
  let unknown = 0;
  function refuseOver(most: number): void {
    if (inspector.knowsFormat || unknown <= most) return;
    const advice = "give its text to guardStream from loopbrake/streams";
    throw new TypeError(`${name} cannot guard a stream of an unknown protocol; ${advice}`);
  }
  for await (const event of stream) {
    yield event;
    if (!inspector.knowsFormat && !isPreamble(event)) unknown++;
    refuseOver(MAX_UNKNOWN_EVENTS);
  }
  refuseOver(0);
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
  if (isHelper(stream)) {
    guardHelper(stream, sdk, guarding);
    return stream;
  }
  const inspector = new Inspector(guarding, {
    formatOf: formatAmong(...sdk.formats),
    // Leaving a branch of `tee()` would not cancel the request.
    cancel: () => stream.controller.abort(),
  });
  // The caller's own class keeps `tee` and `toReadableStream`, with no import of the SDK.
  const Raw = stream.constructor as RawConstructor<S>;
  const iterate = () => inspected(refusingUnknown(sdk, stream, inspector), inspector);
  return new Raw(iterate, stream.controller);
}
