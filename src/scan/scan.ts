import { type Config, optionsFor } from "../core/models.js";
import type { Entry } from "../transcripts/format.js";
import type { Problem, ReadEvent, RecordedRun } from "../transcripts/records.js";
import { nest, type Relative } from "./family.js";
import { passesWith } from "./passes-with.js";
import type { RunResult } from "./result.js";
import { RunScan } from "./run.js";
import { asText, Trace } from "./trace.js";

export type Scanned = { run: RunResult } | { problem: Problem } | { skipped: Problem };

/** A larger run is not kept to be played again, so that a file of any size can be scanned. */
const MAX_KEPT_BYTES = 64 * 1024 * 1024;

/** What an entry takes beside its text. */
const ENTRY_BYTES = 64;

function roughBytes(entry: Entry): number {
  const sizeOf = (value: unknown) => (value instanceof Uint8Array ? value : asText(value)).length;
  return Object.values(entry).reduce<number>((bytes, value) => bytes + sizeOf(value), ENTRY_BYTES);
}

interface OpenRun {
  scan: RunScan;
  trace?: Trace;
  kept?: Entry[];
  keptBytes: number;
}

function push(open: OpenRun, entry: Entry): void {
  open.scan.push(entry);
  if (!open.kept) return;
  open.kept.push(entry);
  open.keptBytes += roughBytes(entry);
  if (open.keptBytes > MAX_KEPT_BYTES) open.kept = undefined;
}

/**
 * Each run's result as soon as it ends, except that those which may have relatives in other files
 * wait for the last file. With `onTrace`, what the report needs is kept, and handed over at once.
 */
export async function* scan(
  events: AsyncIterable<ReadEvent>,
  config: Config,
  onTrace?: (run: RunResult, trace: Trace) => void,
): AsyncIterable<Scanned> {
  const open = new Map<RecordedRun, OpenRun>();
  const relatives: Relative[] = [];
  for await (const event of events) {
    if (event.type === "problem") yield { problem: event.problem };
    if (event.type === "skipped") yield { skipped: event.problem };
    if (event.type !== "entries" && event.type !== "end") continue;
    const { run } = event;
    const options = optionsFor(config, run.info.model);
    let current = open.get(run);
    if (!current) {
      const trace = onTrace && new Trace(options.redact);
      current = { scan: await RunScan.start(run, options, trace), trace, kept: [], keptBytes: 0 };
      open.set(run, current);
    }
    if (event.type === "entries") {
      for (const entry of event.entries) push(current, entry);
      continue;
    }
    open.delete(run);
    const { kept: entries, trace } = current;
    const result = current.scan.end();
    if (result.stopped && entries) result.passesWith = await passesWith({ run, entries }, options);
    if (trace) onTrace?.(result, trace);
    if (run.doubt) yield result.stopped ? { skipped: run.doubt } : { problem: run.doubt };
    if (run.info.key === undefined) yield { run: result };
    else relatives.push({ info: run.info, result });
  }
  for (const run of nest(relatives)) yield { run };
}
