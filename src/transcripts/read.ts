import { fields } from "../protocols/json.js";
import { type Chunks, cleanBytes, Rewindable } from "./bytes.js";
import { reason } from "./errors.js";
import { generations } from "./formats/generations.js";
import { FORMATS } from "./formats/index.js";
import { BINARY, detectFraming, HEAD_BYTES } from "./framing.js";
import { jsonValues } from "./json.js";
import { lines, MAX_RECORD_BYTES } from "./lines.js";
import { type Event, Records, type Run } from "./records.js";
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

const problem = (file: string, message: string): Event => ({
  type: "problem",
  problem: { file, message },
});

async function* readText(file: string, source: Chunks, doubt?: Event): AsyncIterable<Event> {
  const run: Run = { info: { kind: "generation", format: "text" }, place: { file } };
  if (doubt?.type === "problem") run.doubt = doubt.problem;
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
  sse: boolean,
  options: ReadOptions,
): AsyncIterable<Event> {
  const { field, maxRecordBytes = MAX_RECORD_BYTES } = options;
  const records =
    field === undefined
      ? new Records(file, FORMATS, "skipped a record in an unknown layout")
      : new Records(file, [generations(field)], `skipped a record with no text in "${field}"`);
  const mayBeText = () => !records.recognised && records.damaged && input.canRewind;
  input.keep(sse || field !== undefined ? 0 : maxRecordBytes);
  const values = (sse ? sseValues : jsonValues)(
    lines(input.fromStart(), maxRecordBytes),
    maxRecordBytes,
  );
  for await (const parsed of values) {
    records.add(parsed);
    if (records.recognised) yield* records.take();
    if (!records.recognised && input.readBytes <= DOUBT.bytes && parsed.line <= DOUBT.lines)
      continue;
    if (mayBeText()) break;
    input.keep(0);
  }
  // A model that loops inside a JSON answer never closes it.
  if (mayBeText()) return yield* readText(file, input.rest(), records.take()[0]);
  records.end();
  yield* records.take();
  if (!records.recognised) yield problem(file, unknownLayout(records, field));
}

/** Everything in one file. What goes wrong is an event too, and what was read before it counts. */
export async function* readInput(
  { file, open, found }: Input,
  options: ReadOptions,
): AsyncIterable<Event> {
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
  if (framing === BINARY && found)
    yield { type: "skipped", problem: { file, message: "skipped binary data" } };
  else if (typeof framing === "object") {
    yield problem(file, `${framing.unreadable}, not a known layout; --text scans it as plain text`);
  } else if (framing !== "text") yield* readRecords(file, input, framing === "sse", options);
  else if (head.length > 0 || !failure) yield* readText(file, input.rest());
  await input.close();
  if (failure) yield problem(file, failure);
}
