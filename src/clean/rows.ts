/** JSON Lines. A row stays the bytes that it was, unless its text has a loop. */
import { isUtf8 } from "node:buffer";
import { isRecord } from "../core/checks.js";
import { type Edit, editJson } from "../json/edit.js";
import { type Json, parseJson } from "../json/read.js";
import { fenceCloser } from "../stream/trim.js";
import { type Chunks, LF } from "../transcripts/bytes.js";
import { tooLargeText, WRAPPING } from "../transcripts/json.js";
import { MAX_RECORD_BYTES } from "../transcripts/lines.js";
import { withFiniteNumbers } from "../transcripts/salvage.js";
import { collapse } from "./collapse.js";
import type { CleanJob } from "./job.js";
import { rowTexts } from "./row-texts.js";
import { shareOf } from "./totals.js";

const DROPPED = Buffer.alloc(0);

const scratch = Buffer.allocUnsafe(1024 * 1024);

/** Valid until the next call. A new buffer for each row would keep the garbage collector busy. */
const encode = (text: string): Buffer =>
  text.length * 3 > scratch.length ? Buffer.from(text) : scratch.subarray(0, scratch.write(text));

export function parseRow(line: string): Json | undefined {
  // Trimming takes off a byte-order mark.
  const row = parseJson(line) ?? parseJson(withFiniteNumbers(line.trim()));
  return isRecord(row) ? row : undefined;
}

/** The line as it is to be written, or else why it must stay as it is. */
function cleanRow(line: Buffer, job: CleanJob): Buffer | string {
  const { options, field, score, totals } = job;
  const json = line.toString();
  const row = parseRow(json);
  if (!row) return json.trim().replace(WRAPPING, "") === "" ? line : "not a valid JSON object";
  if (!isUtf8(line)) return "not valid UTF-8";
  const texts = rowTexts(row, field);
  if (texts.length === 0) {
    return field === undefined
      ? "no text was found; name it with --field"
      : `no text in "${field}"`;
  }
  if (score !== undefined && Object.hasOwn(row, score) && typeof row[score] !== "number") {
    return `--score would write over "${score}"`;
  }

  const edits: Edit[] = [];
  const sizes = { bytes: 0, loopBytes: 0 };
  let isDoubtful = false;
  for (const { path, text, prompt, ending = job.ending } of texts) {
    const bytes = encode(text);
    const { kept, trimmed, doubtful } = collapse(
      bytes,
      prompt ? { ...options, prompt } : options,
      ending,
    );
    sizes.bytes += bytes.length;
    sizes.loopBytes += bytes.length - kept.length;
    isDoubtful ||= doubtful;
    if (kept.length === bytes.length) continue;
    const clean = kept.toString();
    edits.push({ path, set: trimmed ? clean + fenceCloser(clean) : clean });
  }

  totals.rows++;
  totals.bytes += sizes.bytes;
  totals.loopBytes += sizes.loopBytes;
  if (edits.length > 0) totals.looped++;
  else if (isDoubtful) totals.doubtful++;
  if (edits.length > 0 && job.drop) return DROPPED;
  if (score !== undefined) edits.push({ path: [score], set: shareOf(sizes) });
  return edits.length === 0 ? line : Buffer.from(editJson(json, row, edits));
}

export async function* cleanRows(source: Chunks, job: CleanJob): Chunks {
  const { maxRowBytes = MAX_RECORD_BYTES } = job;
  let lineNumber = 1;
  /** The pieces of the line that is being read. */
  let held: Buffer[] = [];
  let lineBytes = 0;

  const keep = (why: string) => job.onProblem(`${why}, so the row was kept as it is`, lineNumber);

  function release(): Buffer {
    const line = held.length === 1 && held[0] ? held[0] : Buffer.concat(held);
    held = [];
    const cleaned = lineBytes > maxRowBytes ? line : cleanRow(line, job);
    if (typeof cleaned !== "string") return cleaned;
    keep(cleaned);
    return line;
  }

  for await (const chunk of source) {
    const written: Buffer[] = [];
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LF, start) + 1;
      const piece = chunk.subarray(start, end || chunk.length);
      const fitted = lineBytes <= maxRowBytes;
      held.push(piece);
      start += piece.length;
      lineBytes += piece.length;
      if (fitted && lineBytes > maxRowBytes) keep(tooLargeText(maxRowBytes));
      if (end || lineBytes > maxRowBytes) written.push(release());
      if (end) [lineNumber, lineBytes] = [lineNumber + 1, 0];
    }
    yield Buffer.concat(written);
  }
  yield release();
}
