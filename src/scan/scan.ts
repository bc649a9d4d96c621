import type { Options } from "../core/options.js";
import type { Event, Problem, Run } from "../transcripts/records.js";
import { nest, type Relative } from "./family.js";
import type { RunResult } from "./result.js";
import { RunScan } from "./run.js";
import { Trace } from "./trace.js";

export type Scanned = { run: RunResult } | { problem: Problem } | { skipped: Problem };

/**
 * Each run's result as soon as it ends, except that those which may have relatives in other files
 * wait for the last file. With `onTrace`, what the report needs is kept, and handed over at once.
 */
export async function* scan(
  events: AsyncIterable<Event>,
  options: Options,
  onTrace?: (run: RunResult, trace: Trace) => void,
): AsyncIterable<Scanned> {
  const open = new Map<Run, { scan: RunScan; trace?: Trace }>();
  const relatives: Relative[] = [];
  for await (const event of events) {
    if (event.type === "problem") yield { problem: event.problem };
    if (event.type === "skipped") yield { skipped: event.problem };
    if (event.type !== "entries" && event.type !== "end") continue;
    const { run } = event;
    let current = open.get(run);
    if (!current) {
      const trace = onTrace && new Trace(options.redact);
      current = { scan: await RunScan.start(run, options, trace), trace };
      open.set(run, current);
    }
    if (event.type === "entries") {
      for (const entry of event.entries) current.scan.push(entry);
      continue;
    }
    open.delete(run);
    const result = current.scan.end();
    if (current.trace) onTrace?.(result, current.trace);
    if (run.doubt) yield result.stopped ? { skipped: run.doubt } : { problem: run.doubt };
    if (run.info.key === undefined) yield { run: result };
    else relatives.push({ info: run.info, result });
  }
  for (const run of nest(relatives)) yield { run };
}
