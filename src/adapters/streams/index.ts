/** `loopbrake/streams`: async iterables and web streams of text. */
import type { AgentGuard } from "../../agent/guard.js";
import type { Options } from "../../core/options.js";
import { checkIterable, inspected } from "../shared/inspect.js";
import { Inspector } from "../shared/inspector.js";
import { type Guarding, isAgentGuard, trims } from "../shared/pass.js";
import { CharacterAligner, chunkSource, joined, type StreamChunk } from "./chunks.js";

export { StreamStoppedError } from "../shared/stopped.js";

function inspectorOf(guarding: Guarding): Inspector<StreamChunk> {
  const channel = (isAgentGuard(guarding) ? undefined : guarding?.channel) ?? "text";
  return new Inspector(guarding, chunkSource(channel));
}

async function* aligned(source: AsyncIterable<StreamChunk>): AsyncGenerator<StreamChunk> {
  const aligner = new CharacterAligner();
  for await (const chunk of source) yield* aligner.push(chunk);
  yield* aligner.flush();
}

/** Yields the source's chunks. On a stop it cancels the source and throws `StreamStoppedError`. */
export function guardStream<C extends StreamChunk>(
  source: AsyncIterable<C>,
  guarding?: Options | AgentGuard,
): AsyncGenerator<C, void> {
  checkIterable("guardStream", source);
  const inspector = inspectorOf(guarding);
  const chunks = trims(guarding) ? aligned(source) : source;
  return inspected<StreamChunk>(chunks, inspector) as AsyncGenerator<C, void>;
}

/** The same for `pipeThrough`: a stop errors the stream, which cancels what is piped into it. */
export function createGuardTransform<C extends StreamChunk = string>(
  guarding?: Options | AgentGuard,
): TransformStream<C, C> {
  type Controller = TransformStreamDefaultController<StreamChunk>;
  const inspector = inspectorOf(guarding);
  const aligner = trims(guarding) ? new CharacterAligner() : undefined;

  function pass(chunks: StreamChunk[], controller: Controller): void {
    for (const chunk of chunks) {
      const passed = inspector.inspect(chunk);
      const { stopped } = inspector;
      // A stream that fails drops its queue, and only one chunk goes straight to the waiting reader.
      for (const each of stopped ? joined(passed) : passed) controller.enqueue(each);
      if (stopped) throw stopped;
    }
  }

  const transformer = {
    transform(chunk: StreamChunk, controller: Controller) {
      try {
        pass(aligner?.push(chunk) ?? [chunk], controller);
      } catch (error) {
        inspector.close();
        throw error;
      }
    },
    flush(controller: Controller) {
      pass(aligner?.flush() ?? [], controller);
      for (const chunk of inspector.close()) controller.enqueue(chunk);
    },
    cancel: () => void inspector.close(),
  };
  return new TransformStream(transformer) as TransformStream<C, C>;
}
