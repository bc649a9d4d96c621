import { createEventParser } from "../protocols/framing.js";
import { type Parsed, tooLarge } from "./json.js";
import type { Line } from "./lines.js";

const FIELD_OR_HEADER = /^([\w-]*:|HTTP\/)/;

/** The events in a capture of server-sent events, each with the line of its first `data:`. */
export async function* sseValues(
  source: AsyncIterable<Line>,
  maxBytes: number,
): AsyncIterable<Parsed> {
  const parsed: Parsed[] = [];
  let start = 0;
  let bytes = 0;
  const parser = createEventParser("sse", {
    onEvent: (value) => parsed.push({ line: start, value }),
    onInvalid: () =>
      parsed.push({ line: start, problem: { message: "the event is cut off or not valid JSON" } }),
  });
  const endEvent = () => {
    parser.flush();
    bytes = 0;
  };
  for await (const { line, text } of source) {
    if (text === undefined) yield tooLarge(line, maxBytes);
    else if (text.startsWith("data:")) {
      // Logs and `grep` lose the blank lines between events.
      if (/^data: ?(\{|\[DONE)/.test(text) || bytes > maxBytes) endEvent();
      if (bytes === 0) start = line;
      bytes += text.length;
      parser.feed(`${text}\n`);
    } else if (text.trim() === "") endEvent();
    else if (!FIELD_OR_HEADER.test(text))
      parsed.push({ line, problem: { message: "not a line of an event" } });
    yield* parsed.splice(0);
  }
  endEvent();
  yield* parsed;
}
