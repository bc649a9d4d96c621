/** The events of streamed replies, from SSE or JSON lines. Each reply is a generation. */
import { readHistory } from "../../conversation/history.js";
import { fields, idOf, items, type Json } from "../../json/read.js";
import { protocolOfEvent } from "../../protocols/index.js";
import type { DeltaReader, Protocol, Reply } from "../../protocols/protocol.js";
import { endingOf } from "../ending.js";
import type { Format, Reader, Recorder, RunInfo, RunSink } from "../format.js";

/** Any other protocol's capture is called `NAME-stream`. */
const FORMATS: Record<string, string> = {
  chat: "openai-chat-stream",
  completions: "openai-completions-stream",
  responses: "openai-responses-stream",
  ollama: "ollama",
};

/** A reply is assembled only to list its calls, so text past this is guarded and not kept. */
const MAX_ASSEMBLED_CHARS = 4 * 1024 * 1024;

interface OpenReply {
  protocol: Protocol;
  reader: DeltaReader;
  reply: Reply;
  info: RunInfo;
  run: Recorder;
  chars: number;
}

function startsAnother({ protocol, reply }: OpenReply, event: Json): boolean {
  if (protocol.opens?.(event) || (protocolOfEvent(event) ?? protocol) !== protocol) return true;
  if (!reply.finished) return false;
  const probe = protocol.createReader();
  return probe.read(event).length > 0 || probe.callOpen;
}

class CaptureReader implements Reader {
  readonly #output: RunSink;
  #open: OpenReply | undefined;

  constructor(output: RunSink) {
    this.#output = output;
  }

  add(event: Json): void {
    if (this.#open && startsAnother(this.#open, event)) this.end();
    this.#open ??= this.#start(event);
    if (!this.#open) return;
    const { reader, reply, info, run } = this.#open;
    const deltas = reader.read(event);
    info.ending = endingOf(event) ?? info.ending;
    for (const { text } of deltas) this.#open.chars += text.length;
    if (deltas.length === 0 || this.#open.chars <= MAX_ASSEMBLED_CHARS) reply.add(event);
    run.add(deltas.map((delta) => ({ kind: "delta", ...delta })));
  }

  end(): void {
    if (!this.#open) return;
    const { protocol, reply, run } = this.#open;
    const entries = readHistory(protocol, protocol.messagesOfReply(reply.assemble()));
    run.add(entries.flatMap((entry) => (entry.kind === "call" ? { ...entry, inText: true } : [])));
    run.end();
    this.#open = undefined;
  }

  #start(event: Json): OpenReply | undefined {
    const protocol = protocolOfEvent(event);
    if (!protocol) return undefined;
    const id = idOf(event.id ?? event.responseId ?? fields(event.message ?? event.response).id);
    const format = FORMATS[protocol.name] ?? `${protocol.name}-stream`;
    const info: RunInfo = { kind: "generation", format, id };
    return {
      protocol,
      reader: protocol.createReader(),
      reply: protocol.createReply(),
      info,
      run: this.#output.open(info),
      chars: 0,
    };
  }
}

export const capture: Format = {
  matches: (event) => protocolOfEvent(event) !== undefined,
  // Pings, errors, and chunks that hold only usage or a finish reason.
  accepts: (event) =>
    ["type", "error", "choices", "candidates", "usageMetadata"].some((field) => field in event) &&
    !items(event.choices).some((choice) => fields(choice).message),
  createReader: (output) => new CaptureReader(output),
};
