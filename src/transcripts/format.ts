import type { CallEntry, HistoryEntry } from "../conversation/history.js";
import { describe } from "../core/errors.js";
import { idOf, type Json } from "../json/read.js";
import type { Delta } from "../protocols/protocol.js";
import type { Ending } from "./ending.js";

/** One thing that happened in a run. */
export type Entry =
  | Exclude<HistoryEntry, CallEntry>
  /** `inText` when the arguments were part of the pass's text, and so are guarded already. */
  | (CallEntry & { inText?: boolean })
  /** A generation, or the next piece of it, which one guard takes just as it stands. */
  | { kind: "raw"; chunk: string | Uint8Array }
  /** A piece of a streamed reply. */
  | ({ kind: "delta" } & Delta)
  /** The request's text, for the passes that follow. In a conversation, a person's message is that. */
  | { kind: "prompt"; text: string }
  /** Parts two passes that have no result or user message between them. */
  | { kind: "pass" }
  | { kind: "compacted" }
  | { kind: "milestone"; name: string };

export interface RunInfo {
  /** A generation is one pass. Only an agent run meets the agent rules. */
  kind: "generation" | "agent";
  format: string;
  id?: string;
  label?: string;
  /** Of a dump, which is scanned under the options that the proxy had for that model. */
  model?: string;
  /** Absent if the record does not say. */
  ending?: Ending;
  /** What other runs know this one by. Only a run that may have a parent or a child has one. */
  key?: string;
  parentKey?: string;
  childKeys?: string[];
}

export interface RecordPlace {
  file: string;
  line?: number;
  /** Counted from 1, when the JSON value on that line is a list. */
  item?: number;
}

export interface Recorder {
  add(entries: Iterable<Entry>): void;
  /** A run that is not ended sooner ends with its file. */
  end(): void;
}

/** Where a reader puts what it finds. */
export interface RunSink {
  readonly file: string;
  /** Of the record that is being read. What is found lies there, unless it is given a place. */
  readonly place: RecordPlace;
  /** `info` is read when the run ends, so a reader may still add to it. */
  open(info: RunInfo, place?: RecordPlace): Recorder;
  problem(message: string, place?: RecordPlace): void;
  /** Tells of something that was passed over, and is no error. */
  note(message: string, place?: RecordPlace): void;
  /** Names a file or a folder of sub-agents' transcripts, relative to this file's folder. */
  include(path: string): void;
}

export interface Reader {
  add(record: Json): void;
  end?(): void;
}

export interface Format {
  /** Whether a record is enough to tell that it is in this format. */
  matches(record: Json): boolean;
  /** Whether a record that tells nothing by itself belongs in a file of this format. */
  accepts?(record: Json): boolean;
  /** It matches so much that the format already being read has first claim on a record. */
  loose?: boolean;
  /** One reader gets all of a file's records in this format. */
  createReader(output: RunSink): Reader;
}

/** The id and the label that a record holding a whole run may carry. */
export function identity(record: Json): Pick<RunInfo, "id" | "label"> {
  return {
    id: idOf(record.id ?? record.instance_id ?? record.custom_id),
    label: idOf(record.label),
  };
}

export function addRun(
  output: RunSink,
  info: RunInfo,
  entries: Iterable<Entry>,
  place?: RecordPlace,
): void {
  const run = output.open(info, place);
  run.add(entries);
  run.end();
}

/** A message that no reader takes might have held the loop, so it is never skipped in silence. */
export function checkRoles(output: RunSink, roles: unknown[], known: unknown[]): void {
  const at = roles.findIndex((role) => !known.includes(role));
  if (at >= 0) output.problem(`message ${at + 1} has the unknown role ${describe(roles[at])}`);
}

/** Follows a pass with no call, where the harness had the model go on and its words were not kept. */
export const GO_ON: Entry = { kind: "note", text: "" };

/** A pass in which no call could be parsed still costs a step, and can be repeated like one. */
export const INVALID_TOOL = "(invalid)";
