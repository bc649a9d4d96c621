// Reduces a tool's output, of any size, to its fingerprints, the hashes of its lines and its two
// ends. It reads one block at a time, so the extra memory does not grow with the output.

import { PROGRESS } from "../../core/agent-presets.js";
import { hash64 } from "../fingerprint.js";
import { BLOCK_CHARS, parseJson, serialize, type Write, writeText } from "../serialize.js";
import { orDefault } from "../util.js";
import type { CallPrint } from "./call.js";
import { hashLines, type Lines } from "./lines.js";
import { blankElements, blankScores, isPage, mask } from "./mask.js";
import { joinTextBlocks, type Stamps } from "./stamps.js";

export interface Output extends Lines {
  /** Fingerprints: of all that the tool said, and of that less what is masked. */
  raw: string;
  masked: string;
  /** The masked text, less its middle if it is long. */
  ends: string;
  /** `ends` without the exit code that a harness wrote into it, and that code. */
  printed: string;
  exitCode?: number;
  /** Whether it lists the elements of a page. */
  page: boolean;
}

const END_CHARS = 8 * 1024;

/** A short output is an answer to a question, or a receipt for an action. A longer one is content. */
export const isShort = ({ printed, lines }: Output): boolean =>
  printed.length <
  (lines.length > PROGRESS.answerLines ? PROGRESS.listChars : PROGRESS.answerChars);

/** A string of several lines is written as lines of its own, so that each is as new as it is. */
const writeString = (write: Write) => (text: string) => {
  const edge = text.includes("\n") ? "\n" : '"';
  write(edge);
  writeText(text, write);
  write(edge);
};

export function readOutput(
  output: unknown,
  stamps: Stamps,
  { manner, target }: Partial<CallPrint> = {},
  blankCounters?: (text: string) => string,
): Output {
  const given = orDefault(() => joinTextBlocks(output)) ?? output ?? "";
  // Stamps go first from a text of one block, so that JSON within them is still read as JSON.
  const isSmall = typeof given === "string" && given.length <= BLOCK_CHARS;
  const value = parseJson(isSmall ? stamps.remove(given) : given);
  const unstamp = isSmall && typeof value === "string" ? String : stamps.remove;
  const { lines, shapes }: Lines = { lines: [], shapes: [] };
  let raw = 0n;
  let masked = 0n;
  let page = false;
  let ends = "";
  let pending = "";

  function take(length: number): void {
    const block = unstamp(pending.slice(0, length));
    const steady = mask(block);
    page ||= target === undefined && isPage(steady);
    let text = page ? blankElements(steady) : steady;
    if (manner === "search") text = blankScores(text);
    pending = pending.slice(length);
    if (blankCounters && (ends === "" || pending === "")) text = blankCounters(text);
    const unmasked = text === block && masked === raw;
    raw = hash64(block, raw);
    masked = unmasked ? raw : hash64(text, masked);
    hashLines(text, { lines, shapes });
    ends += text;
    if (ends.length > 2 * END_CHARS)
      ends = `${ends.slice(0, END_CHARS)}\n${ends.slice(-END_CHARS)}`;
  }

  function write(piece: string): void {
    pending += piece;
    if (pending.length > BLOCK_CHARS) take(pending.lastIndexOf("\n") + 1 || pending.length);
  }

  if (typeof value === "string") writeText(value, write);
  else serialize(value, write, writeString(write));
  take(pending.length);
  const { printed, exitCode } = stamps.splitExitCode(ends);
  const [rawHex, maskedHex] = [raw.toString(16), masked.toString(16)];
  return { raw: rawHex, masked: maskedHex, lines, shapes, ends, printed, exitCode, page };
}
