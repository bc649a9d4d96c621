import { parseJson } from "../json/read.js";
import { lineAt } from "./errors.js";
import type { Line } from "./lines.js";
import { salvage } from "./salvage.js";

/** A JSON value, or why there is none, or both if a part of it could be read. */
export interface Parsed {
  /** On which it starts. */
  line: number;
  value?: unknown;
  /** With a `line` of its own, if the fault lies on a later one. */
  problem?: { message: string; line?: number };
}

export const tooLargeText = (maxBytes: number): string =>
  `over the limit of ${maxBytes / 2 ** 20} MiB`;

export const tooLarge = (line: number, maxBytes: number): Parsed => ({
  line,
  problem: { message: `skipped a record that is ${tooLargeText(maxBytes)}` },
});

/** A line that a person put around JSON: a Markdown fence or a comment. */
export const WRAPPING = /^(```|\/\/|#).*/;

/** The lines of a value that did not parse by itself. */
interface Pending {
  line: number;
  /** Emptied once over the limit. */
  texts: string[];
  bytes: number;
  /** Whether its last line leaves room for a nested value. */
  open: boolean;
}

/** With `keepPartial`, what comes before any damage is a value too. */
function parsePending(
  { line, texts }: Pick<Pending, "line" | "texts">,
  keepPartial: boolean,
): Parsed {
  const text = texts.join("\n");
  const whole = parseJson(text);
  const { value, damage } = whole === undefined ? salvage(text) : { value: whole };
  if (!damage) return { line, value };
  const message = damage.cutOff ? "the JSON is cut off" : "not valid JSON";
  const problem = { message, line: line + lineAt(text, damage.at) - 1 };
  return { line, value: keepPartial ? value : undefined, problem };
}

/** A bracket in the first column starts a value, unless the line before leaves room for one. */
function interrupts(text: string, { texts, open }: Pending): boolean {
  if (!/^[{[]/.test(text)) return false;
  const afterCutRecord = texts.length === 1 && /^\{".*[,:]$/.test(texts[0] ?? "");
  return !open || (afterCutRecord && parseJson(text) !== undefined);
}

/** Returns false for the line that takes the value over the limit. */
function extend(pending: Pending, text: string, maxBytes: number): boolean {
  const fitted = pending.bytes <= maxBytes;
  pending.bytes += Buffer.byteLength(text) + 1;
  if (text !== "") pending.open = ",:[".includes(text.slice(-1));
  if (pending.bytes <= maxBytes) pending.texts.push(text);
  else pending.texts = [];
  return pending.bytes <= maxBytes || !fitted;
}

/**
 * The values in JSON Lines, in one JSON document, or in several pretty-printed in a row.
 * A bad record never takes its neighbours with it.
 */
export async function* jsonValues(
  source: AsyncIterable<Line>,
  maxBytes: number,
): AsyncIterable<Parsed> {
  let pending: Pending | undefined;
  let oneALine = false;
  for await (const { line, text } of source) {
    if (pending && (text === undefined || interrupts(text, pending))) {
      yield parsePending(pending, pending.texts.filter(Boolean).length > 1);
      pending = undefined;
    }
    const trimmed = text?.trim().replace(WRAPPING, "");
    if (trimmed === undefined) yield tooLarge(line, maxBytes);
    else if (pending) {
      if (!extend(pending, trimmed, maxBytes)) yield tooLarge(pending.line, maxBytes);
    } else if (trimmed !== "") {
      const value = parseJson(trimmed);
      oneALine ||= value !== undefined;
      if (value !== undefined) yield { line, value };
      else if (oneALine && trimmed !== "{" && trimmed !== "[") {
        yield parsePending({ line, texts: [trimmed] }, false);
      } else {
        pending = { line, texts: [], bytes: 0, open: false };
        extend(pending, trimmed, maxBytes);
      }
    }
  }
  if (pending) yield parsePending(pending, true);
}
