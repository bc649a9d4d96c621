import { isRecord } from "../core/checks.js";
import { fields } from "../json/read.js";
import type { Entry, Format, Reader, Recorder, RecordPlace, RunInfo, RunSink } from "./format.js";
import type { Parsed } from "./json.js";

export type { RecordPlace };

export type Problem = RecordPlace & { message: string };

export interface RecordedRun {
  info: RunInfo;
  place: RecordPlace;
  /** Why text may be a damaged transcript instead. It is only a note if the text loops. */
  doubt?: Problem;
}

export type ReadEvent =
  | { type: "entries"; run: RecordedRun; entries: Entry[] }
  | { type: "end"; run: RecordedRun }
  | { type: "problem"; problem: Problem }
  /** What was passed over and is no error, such as an empty file. */
  | { type: "skipped"; problem: Problem }
  | { type: "include"; path: string };

/** Records held while no format has matched, which the format may turn out to accept. */
const MAX_WAITING = 1000;

/** Takes one file's JSON values to the readers of their formats, and collects what they find. */
export class Records implements RunSink {
  readonly file: string;
  /** The first part of the file that was not JSON. */
  damage: Problem | undefined;
  readonly #formats: readonly Format[];
  readonly #misfit: string;
  readonly #readers = new Map<Format, Reader>();
  readonly #open = new Set<RecordedRun>();
  readonly #events: ReadEvent[] = [];
  readonly #waiting: { place: RecordPlace; value: unknown }[] = [];
  #format: Format | undefined;
  #place: RecordPlace;

  /** `misfit` is what to say of a record that no format takes. */
  constructor(file: string, formats: readonly Format[], misfit: string) {
    this.file = file;
    this.#formats = formats;
    this.#misfit = misfit;
    this.#place = { file };
  }

  get place(): RecordPlace {
    return this.#place;
  }

  get recognised(): boolean {
    return this.#format !== undefined;
  }

  get firstUnknown(): unknown {
    return this.#waiting[0]?.value;
  }

  add({ line, value, problem }: Parsed): void {
    const place = { file: this.file, line };
    if (problem) {
      const damage = { ...place, ...problem };
      const message =
        value === undefined ? damage.message : `${damage.message}; read up to this line`;
      this.damage ??= damage;
      if (this.#events.length < MAX_WAITING) this.problem(message, damage);
    }
    this.#place = place;
    if (Array.isArray(value)) this.#addList(place, value);
    else if (value !== undefined) this.#addValue(place, value);
  }

  end(): void {
    for (const reader of this.#readers.values()) reader.end?.();
    for (const run of this.#open) this.#endRun(run);
  }

  /** The events since the last call. */
  take(): ReadEvent[] {
    return this.#events.splice(0);
  }

  open(info: RunInfo, place = this.#place): Recorder {
    const run = { info, place };
    const add = (entries: Iterable<Entry>) =>
      this.#events.push({ type: "entries", run, entries: [...entries] });
    this.#open.add(run);
    add([]);
    return { add, end: () => this.#endRun(run) };
  }

  problem(message: string, place = this.#place): void {
    this.#events.push({ type: "problem", problem: { ...place, message } });
  }

  note(message: string, place = this.#place): void {
    this.#events.push({ type: "skipped", problem: { ...place, message } });
  }

  include(path: string): void {
    this.#events.push({ type: "include", path });
  }

  #endRun(run: RecordedRun): void {
    if (this.#open.delete(run)) this.#events.push({ type: "end", run });
  }

  /** A list of messages or events is a whole run, so the next list starts afresh. */
  #addList(place: RecordPlace, list: unknown[]): void {
    list.forEach((value, index) => {
      if (Array.isArray(value) && value.some(isRecord))
        this.#addList(place, value.filter(isRecord));
      else this.#addValue({ ...place, item: index + 1 }, value);
    });
    this.end();
    this.#readers.clear();
  }

  #addValue(place: RecordPlace, value: unknown): void {
    const format = isRecord(value)
      ? this.#formats.find(({ matches }) => matches(value))
      : undefined;
    if (!format && !this.#format) {
      if (this.#waiting.length < MAX_WAITING) this.#waiting.push({ place, value });
      return;
    }
    const claimed = format?.loose && this.#format?.accepts?.(fields(value));
    if (format && !claimed) this.#format = format;
    for (const earlier of this.#waiting.splice(0)) this.#read(earlier.place, earlier.value, false);
    this.#read(place, value, format !== undefined);
  }

  #read(place: RecordPlace, value: unknown, matched: boolean): void {
    const format = this.#format;
    this.#place = place;
    if (!format || !isRecord(value) || !(matched || format.accepts?.(value))) {
      this.problem(this.#misfit);
      return;
    }
    const reader = this.#readers.get(format) ?? format.createReader(this);
    this.#readers.set(format, reader);
    reader.add(value);
  }
}
