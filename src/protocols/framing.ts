/** Events to and from the text that carries them. */
import { createParser } from "eventsource-parser";
import { type Json, parseJson, string } from "./json.js";
import type { Framing } from "./protocol.js";

const DONE = "[DONE]";

export interface EventHandlers {
  onEvent(event: unknown): void;
  /** Data that is not JSON. */
  onInvalid?(data: string): void;
  /** The `[DONE]` that closes an OpenAI stream. */
  onDone?(): void;
}

export interface EventParser {
  /** Takes text cut anywhere. Comments and blank lines are skipped. */
  feed(text: string): void;
  /** Reads an event that is still waiting for its line ending. Feeding may go on afterwards. */
  flush(): void;
}

export function createEventParser(
  framing: Framing,
  handlers: EventHandlers,
  parse = parseJson,
): EventParser {
  const onData = (data: string): void => {
    const event = data === DONE ? undefined : parse(data);
    if (event !== undefined) handlers.onEvent(event);
    else if (data.trim() === DONE) handlers.onDone?.();
    else if (data.trim() !== "") handlers.onInvalid?.(data);
  };
  const feed =
    framing === "ndjson"
      ? splitLines(onData)
      : createParser({ onEvent: ({ data }) => onData(data) }).feed;
  return { feed, flush: () => feed("\n\n") };
}

function splitLines(onLine: (line: string) => void): (text: string) => void {
  let partial = "";
  return (text) => {
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      onLine(partial + text.slice(start, end));
      partial = "";
      start = end + 1;
    }
    partial += text.slice(start);
  };
}

export function formatEvent(framing: Framing, event: Readonly<Json>): string {
  const data = JSON.stringify(event);
  if (framing === "ndjson") return `${data}\n`;
  return `${framing === "named-sse" ? `event: ${string(event.type)}\n` : ""}data: ${data}\n\n`;
}

/** The last events of a stream, and whatever closes it. */
export function formatEnding(framing: Framing, events: readonly Json[]): string {
  const close = framing === "sse" ? `data: ${DONE}\n\n` : "";
  return events.map((event) => formatEvent(framing, event)).join("") + close;
}
