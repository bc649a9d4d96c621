import { fields } from "../json/read.js";
import { type Chunks, cleanBytes, Rewindable } from "./bytes.js";
import { reason } from "./errors.js";
import { generations } from "./formats/generations.js";
import { FORMATS } from "./formats/index.js";
import { BINARY, detectFraming, type FileFraming, HEAD_BYTES } from "./framing.js";
import { jsonValues } from "./json.js";
import { lines, MAX_RECORD_BYTES } from "./lines.js";
import { type Problem, type ReadEvent, type RecordedRun, Records } from "./records.js";
import { sseValues } from "./sse.js";

export interface Input {
  file: string;
  open(): Chunks;
  /** Found in a folder, rather than named. */
  found?: boolean;
}

export interface ReadOptions {
  /** Reads every record as a generation, whose text is at this path. */
  field?: string;
  /** Reads every file as plain text. */
  text?: boolean;
  maxRecordBytes?: number;
}

/** How far a file that opens like JSON is read for a known record before it may be plain text. */
const DOUBT = { bytes: 1024 * 1024, lines: 1000 };

async function* readText(file: string, source: Chunks, damage?: Problem): AsyncIterable<ReadEvent> {
  const advice = "scanned as plain text instead; if that is what it is, pass --text";
  const doubt = damage && { ...damage, message: `${damage.message}, so it was ${advice}` };
  const run: RecordedRun = { info: { kind: "generation", format: "text" }, place: { file }, doubt };
  for await (const chunk of source)
    yield { type: "entries", run, entries: [{ kind: "raw", chunk }] };
  yield { type: "end", run };
}

function unknownLayout(records: Records, field: string | undefined): string {
  const names = Object.keys(fields(records.firstUnknown)).slice(0, 8).join(", ");
  const seen = names && ` (fields: ${names})`;
  if (field !== undefined) return `no record has text in "${field}"${seen}`;
  return `JSON in an unknown layout${seen}; name the text with --field, or scan it all with --text`;
}

async function* readRecords(
  file: string,
  input: Rewindable,
  framing: FileFraming,
  options: ReadOptions,
): AsyncIterable<ReadEvent> {
  const { field, maxRecordBytes = MAX_RECORD_BYTES } = options;
  const records =
    field === undefined
      ? new Records(file, FORMATS, "skipped a record in an unknown layout")
      : new Records(file, [generations(field)], `skipped a record with no text in "${field}"`);
  const wrapped = framing === "wrapped-json";
  // A model that loops inside a JSON answer never closes it.
  const mayBeText = () => !records.recognised && (wrapped || records.damage) && input.canRewind;
  input.keep(framing === "sse" || field !== undefined ? 0 : maxRecordBytes);
  const values = framing === "sse" ? sseValues : jsonValues;
  for await (const parsed of values(lines(input.fromStart(), maxRecordBytes), maxRecordBytes)) {
    records.add(parsed);
    if (records.recognised) yield* records.take();
    else if (input.readBytes <= DOUBT.bytes && parsed.line <= DOUBT.lines) continue;
    if (mayBeText()) break;
    input.keep(0);
  }
  if (mayBeText()) return yield* readText(file, input.rest(), wrapped ? undefined : records.damage);
  records.end();
  yield* records.take();
  if (!records.recognised)
    yield { type: "problem", problem: { file, message: unknownLayout(records, field) } };
}

/** Everything in one file. What goes wrong is an event too, and what was read before it counts. */
export async function* readInput(
  { file, open, found }: Input,
  options: ReadOptions,
): AsyncIterable<ReadEvent> {
  const note = (type: "problem" | "skipped", message: string): ReadEvent => ({
    type,
    problem: { file, message },
  });
  let failure: string | undefined;
  async function* untilFailure(): Chunks {
    try {
      yield* cleanBytes(open());
    } catch (error) {
      failure = reason(error);
    }
  }
  const input = new Rewindable(untilFailure());
  const head = await input.head(HEAD_BYTES);
  const framing = options.text ? "text" : detectFraming(head.toString(), file);
  if (head.length === 0) {
    if (!failure) yield note("skipped", "it is empty");
  } else if (framing === BINARY && found) yield note("skipped", "skipped binary data");
  else if (typeof framing === "object") {
    yield note(
      "problem",
      `${framing.unreadable}, not a known layout; --text scans it as plain text`,
    );
  } else if (framing === "text") yield* readText(file, input.rest());
  else yield* readRecords(file, input, framing, options);
  await input.close();
  if (failure) yield note("problem", failure);
}
