/** `loopbrake/streams`: async iterables and web streams of text. */
import type { AgentGuard } from "../../agent/guard.js";
import { describe, LoopbrakeError } from "../../core/errors.js";
import type { Options } from "../../core/options.js";
import { checkIterable, type Inspector, inspected } from "../shared/inspect.js";
import { type Guarding, guardOpener, isAgentGuard, openPass, stopError } from "../shared/pass.js";

export { StreamStoppedError } from "../shared/stopped.js";

type Chunk = string | Uint8Array;

function textInspector(guarding: Guarding): Inspector<Chunk> {
  const pass = openPass(guardOpener(guarding));
  const channel = (isAgentGuard(guarding) ? undefined : guarding?.channel) ?? "text";
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  function textOf(chunk: Chunk): string {
    if (typeof chunk === "string") return chunk;
    if (ArrayBuffer.isView(chunk)) return decoder.decode(chunk, { stream: true });
    const problem = `a chunk must be a string or a Uint8Array, not ${describe(chunk)}`;
    throw new LoopbrakeError("BAD_CHUNK", problem);
  }

  return {
    inspect(chunk) {
      const stop = pass.push([{ lane: channel, channel, text: textOf(chunk) }]);
      if (stop) throw stopError(stop, pass.texts);
    },
    close: () => pass.close(),
  };
}

/** Yields the source's chunks. On a stop it cancels the source and throws `StreamStoppedError`. */
export function guardStream<C extends Chunk>(
  source: AsyncIterable<C>,
  guarding?: Options | AgentGuard,
): AsyncGenerator<C, void> {
  checkIterable("guardStream", source);
  return inspected<C>(source, textInspector(guarding));
}

/** The same for `pipeThrough`: a stop errors the stream, which cancels what is piped into it. */
export function createGuardTransform<C extends Chunk = string>(
  guarding?: Options | AgentGuard,
): TransformStream<C, C> {
  const { inspect, close } = textInspector(guarding);
  const transformer = {
    transform(chunk: C, controller: TransformStreamDefaultController<C>) {
      try {
        inspect(chunk);
      } catch (error) {
        close();
        throw error;
      }
      controller.enqueue(chunk);
    },
    flush: close,
    cancel: close,
  };
  return new TransformStream(transformer);
}
