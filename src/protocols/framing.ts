/** Events to and from the text that carries them. */
import { createParser } from "eventsource-parser";
import { stringifyExactly } from "../json/exact.js";
import { fields, type Json, parseJson, string } from "../json/read.js";

/**
 * Server-sent events that close with `[DONE]`, ones named after their `type`, or ones with
 * neither; a JSON value a line; or the items of one JSON array.
 */
export type Framing = "sse" | "named-sse" | "bare-sse" | "ndjson" | "json-array";

/** One event as it came. */
export interface Frame {
  /** Only ever handed on, so the transport may hold them in any encoding. */
  bytes: string;
  /** `done` is the mark that closes a stream; `empty` is a comment or white space. */
  kind: "event" | "done" | "invalid" | "empty";
  event: unknown;
  /** Whether `event` is no longer what `bytes` say, and so has to be written anew. */
  changed?: boolean;
}

const DONE = "[DONE]";

export interface EventHandlers {
  onEvent(event: unknown): void;
  /** Data that is not JSON. */
  onInvalid?(data: string): void;
  /** The mark that closes a stream. */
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
  if (framing === "ndjson") return splitter(framing, onData);
  if (framing === "json-array") {
    return splitter(framing, (item) => onData(item.replace(/^[\s[,]*/, "").replace(/^]/, DONE)));
  }
  const onStray = strayErrors(handlers);
  const { feed } = createParser({
    onEvent: ({ data }) => onData(data),
    onError: ({ line = "" }) => onStray(line),
  });
  return { feed, flush: () => feed("\n\n") };
}

const MAX_STRAY_CHARS = 16 * 1024;

/**
 * Reads the errors that servers write outside the syntax of events: Gemini as bare JSON on many
 * lines, and older llama.cpp in a field named `error`.
 */
function strayErrors({ onEvent }: EventHandlers): (line: string) => void {
  let text = "";
  return (line) => {
    if (line.startsWith("error:")) text = `{"error"${line.slice("error".length)}}`;
    else text = line.startsWith("{") || text.length > MAX_STRAY_CHARS ? line : text + line;
    const event = text.endsWith("}") ? parseJson(text) : undefined;
    if (fields(event).error) onEvent(event);
  };
}

function splitter(framing: Framing, onFrame: (frame: string) => void): EventParser {
  const findEnd = createEndFinder(framing);
  let partial = "";
  const emit = (last: string): void => {
    onFrame(partial + last);
    partial = "";
  };
  return {
    feed(text) {
      let start = 0;
      for (let end = findEnd(text, 0); end > 0; end = findEnd(text, start)) {
        emit(text.slice(start, end));
        start = end;
      }
      partial += text.slice(start);
    },
    flush: () => emit(""),
  };
}

/**
 * Gives the index after the next frame's last character, or 0 if none ends in `text`. It is to be
 * shown each character of a stream once, in order.
 */
export type EndFinder = (text: string, from: number) => number;

export function createEndFinder(framing: Framing): EndFinder {
  if (framing === "ndjson") return (text, from) => text.indexOf("\n", from) + 1;
  return framing === "json-array" ? itemEnds() : blankLines();
}

/** Two line endings in a row, each of them CRLF, LF or CR. */
const BLANK_LINE = /\n(?:\r\n?|\n)|\r\r\n?/g;

function blankLines(): EndFinder {
  /** The last character of a frame that has not ended, which may be half of its blank line. */
  let last = "";
  let sawReturn = false;
  return (text, from) => {
    const carried = last;
    sawReturn ||= from === 0 && text.includes("\r");
    // Few servers send CR, and a plain search takes a third of the pattern's time.
    const plain = sawReturn || carried ? -1 : text.indexOf("\n\n", from);
    if (plain !== -1) return plain + 2;
    BLANK_LINE.lastIndex = from;
    const found = BLANK_LINE.test(carried + text);
    last = found || from === text.length + carried.length ? "" : (text.at(-1) ?? carried);
    return found ? BLANK_LINE.lastIndex - carried.length : 0;
  };
}

/** An item's frame begins with the bracket or comma before it. The last bracket is one by itself. */
function itemEnds(): EndFinder {
  let depth = 0;
  let inString = false;
  let escaped = false;
  return (text, from) => {
    for (let at = from; at < text.length; at++) {
      const character = text[at];
      if (escaped) escaped = false;
      else if (character === '"') inString = !inString;
      else if (inString) escaped = character === "\\";
      else if (character === "{") depth++;
      else if (character === "}" ? --depth === 0 : character === "]" && depth === 0) return at + 1;
    }
    return 0;
  };
}

export function contentTypeOf(framing: Framing): string {
  if (framing === "ndjson") return "application/x-ndjson";
  return framing === "json-array" ? "application/json" : "text/event-stream";
}

/**
 * Whether a response of this content type holds events. Some servers give a stream that was
 * `asked` for no type, or plain text; an HTML page or one JSON value is not one.
 */
export function holdsEvents(framing: Framing, type: string, asked: boolean): boolean {
  if (framing === "json-array") return asked && !/html|event-stream/i.test(type);
  return /event-stream|ndjson/i.test(type) || (asked && !/json|html/i.test(type));
}

export function formatEvent(framing: Framing, event: Readonly<Json>, isFirst = false): string {
  const data = stringifyExactly(event);
  if (framing === "ndjson") return `${data}\n`;
  if (framing === "json-array") return (isFirst ? "[" : ",\n") + data;
  return `${framing === "named-sse" ? `event: ${string(event.type)}\n` : ""}data: ${data}\n\n`;
}

/** Something that a client skips, but that keeps a silent connection open. */
export function formatFiller(framing: Framing): string {
  if (framing === "ndjson" || framing === "json-array") return " ";
  // Google's SDK takes a comment to be the start of the next event.
  return framing === "bare-sse" ? "\n\n" : ": waiting\n\n";
}

/** What follows the last event. After an error, only what the syntax needs. */
export function formatClose(framing: Framing, failed = false): string {
  if (framing === "json-array") return "]";
  return framing === "sse" && !failed ? `data: ${DONE}\n\n` : "";
}

/** A whole stream. */
export function formatEnding(framing: Framing, events: readonly Json[]): string {
  const frames = events.map((event, at) => formatEvent(framing, event, at === 0));
  return frames.join("") + formatClose(framing);
}
