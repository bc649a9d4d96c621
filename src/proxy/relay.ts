import { formatEnding } from "../protocols/framing.js";
import type { Protocol } from "../protocols/protocol.js";
import type { Exchange } from "./exchange.js";
import { Failure } from "./failure.js";
import type { Frame, Watcher } from "./watcher.js";

/** A streamed answer from the upstream, after any decompression. */
export type Source = AsyncIterable<Buffer>;

/**
 * Keeps a tool call's frames from the client until the call is whole, so that a stop can drop it.
 * A call that takes too long or grows too large goes out as it comes, lest the client time out.
 */
class CallHold {
  frames: Frame[] = [];
  readonly #maxMs: number;
  readonly #maxBytes: number;
  #since: number | undefined;
  #bytes = 0;

  constructor({ holdCallsSeconds, maxEventBytes }: Exchange["settings"]) {
    this.#maxMs = holdCallsSeconds * 1000;
    this.#maxBytes = maxEventBytes;
  }

  /** Whether it took the frame. */
  take(frame: Frame, callOpen: boolean): boolean {
    if (!callOpen) {
      this.#since = undefined;
      this.#bytes = 0;
      return false;
    }
    const now = performance.now();
    this.#since ??= now;
    this.#bytes += frame.bytes.length;
    if (now - this.#since >= this.#maxMs || this.#bytes > this.#maxBytes) return false;
    this.frames.push(frame);
    return true;
  }
}

/** Hands a stream on byte for byte, until it ends or a guard stops it. */
export async function relay(
  exchange: Exchange,
  protocol: Protocol,
  source: Source,
  watcher: Watcher,
): Promise<void> {
  const { response, settings } = exchange;
  const reply = protocol.createReply({ keepText: false });
  const hold = new CallHold(settings);
  // All the frames of one read go out in one write, which costs far less than one write each.
  let batch = "";

  const send = (frame: Frame): void => {
    if (frame.kind === "event") reply.add(frame.event);
    batch += frame.bytes;
  };
  const release = (frame: Frame): void => {
    if (hold.frames.length > 0) hold.frames.splice(0).forEach(send);
    send(frame);
  };
  const onFrame = (frame: Frame): void => {
    if (!hold.take(frame, watcher.callAtRisk && frame.kind !== "done")) release(frame);
  };

  try {
    for await (const chunk of source) {
      watcher.push(chunk, onFrame);
      if (watcher.stop) break;
      const written = batch === "" ? undefined : exchange.write(batch);
      batch = "";
      await written;
    }
    const last = watcher.stop ? undefined : watcher.rest();
    if (last && !watcher.stop) {
      if (isCutOff(last) && !reply.finished) {
        throw new Failure(
          "upstream_failed",
          "the upstream's stream ended in the middle of an event",
        );
      }
      release(last);
    }
  } finally {
    if (batch !== "") response.write(batch, "latin1");
  }

  const { stop } = watcher;
  if (!stop) return void response.end();
  const unsent = [...hold.frames.map(({ event }) => event), stop.event];
  const ending = reply.stop({ ...stop, finishReason: settings.finishReason }, unsent);
  response.end(formatEnding(protocol.framing, ending));
}

const isCutOff = ({ kind, bytes }: Frame): boolean =>
  kind === "invalid" || (kind === "empty" && /^[^:\s]/.test(bytes.trimStart()));
