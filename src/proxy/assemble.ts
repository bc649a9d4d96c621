import { fields, type Json } from "../protocols/json.js";
import type { Protocol } from "../protocols/protocol.js";
import type { Exchange } from "./exchange.js";
import { Failure } from "./failure.js";
import type { Source } from "./relay.js";
import type { Frame, Watcher } from "./watcher.js";

export interface Assembled {
  status: number;
  body: Json;
}

/** An error that came as an event, with the status it would have had without streaming. */
function asError(event: Readonly<Json>): Assembled | undefined {
  if (!event.error && event.type !== "error") return undefined;
  const { code } = fields(event.error);
  const isStatus = typeof code === "number" && Number.isInteger(code) && code >= 400 && code < 600;
  return { status: isStatus ? code : 502, body: event };
}

/** Reads a stream into the one body that the client asked for. A part is never passed off as whole. */
export async function assemble(
  { settings }: Exchange,
  protocol: Protocol,
  source: Source,
  watcher: Watcher,
): Promise<Assembled> {
  const reply = protocol.createReply();
  let error: Assembled | undefined;
  let done = false;
  let bytes = 0;

  const onFrame = ({ kind, event }: Frame): void => {
    if (kind === "invalid")
      throw new Failure("upstream_invalid", "the upstream sent an event that is not JSON");
    if (kind === "done") done = true;
    if (kind !== "event") return;
    error ??= asError(fields(event));
    reply.add(event);
  };

  for await (const chunk of source) {
    watcher.push(chunk, onFrame);
    if (error) return error;
    if (watcher.stop) break;
    // A stream is many times the size of its reply, so the reply is measured only when it may be over.
    bytes += chunk.length;
    if (bytes > settings.maxBodyBytes) bytes = checkSize(reply.assemble(), settings.maxBodyBytes);
  }
  const last = watcher.stop ? undefined : watcher.rest();
  const { stop } = watcher;
  if (stop) reply.stop({ ...stop, finishReason: settings.finishReason }, [stop.event]);
  else if (last) onFrame(last);
  if (error) return error;
  if (stop || done || reply.finished) return { status: 200, body: reply.assemble() };
  throw new Failure("upstream_failed", "the upstream's stream ended before its reply did");
}

/** The count to go on from: the reply's size, but leaving an eighth free so as to measure seldom. */
function checkSize(body: Json, maxBytes: number): number {
  const bytes = Buffer.byteLength(JSON.stringify(body));
  if (bytes <= maxBytes) return Math.min(bytes, (maxBytes * 7) / 8);
  throw new Failure("upstream_too_large", `the reply is over ${maxBytes} bytes (--max-body)`);
}
