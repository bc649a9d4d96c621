import type { Options } from "../core/options.js";
import type { RunResult } from "../scan/result.js";
import { type Recording, replay } from "../scan/run.js";
import { count, placeName } from "../scan/wording.js";
import type { Problem, ReadEvent, RecordedRun } from "../transcripts/records.js";

export interface Sample extends Recording {
  label?: string;
}

/** The samples of one kind, by what stopping one would mean. */
export interface Group {
  kind: RunResult["kind"];
  healthy: Sample[];
  loops: Sample[];
  /** Whether `healthy` is only presumed so, for want of any that are labelled. */
  presumed: boolean;
  /** Samples with another label, or with none where healthy ones are labelled. */
  leftOut: number;
}

interface Listener {
  /** Some input was lost. */
  problem(problem: Problem): void;
  /** Worth knowing, but no error. */
  note(note: Problem): void;
}

/** `label` replaces the runs' own. */
export async function collect(
  events: AsyncIterable<ReadEvent>,
  options: Options,
  listener: Listener,
  label?: string,
): Promise<Sample[]> {
  const samples = new Map<RecordedRun, Sample>();
  for await (const event of events) {
    if (event.type === "problem") listener.problem(event.problem);
    if (event.type === "skipped") listener.note(event.problem);
    if (event.type !== "entries" && event.type !== "end") continue;
    const { run } = event;
    const sample = samples.get(run) ?? {
      run,
      entries: [],
      label: label ?? run.info.label?.trim().toLowerCase(),
    };
    samples.set(run, sample);
    if (event.type === "entries") for (const entry of event.entries) sample.entries.push(entry);
    else if (run.doubt && (await replay(sample, options)).stopped) listener.note(run.doubt);
    else if (run.doubt) {
      // As a generation, a damaged transcript would have a say in the stream limits.
      listener.problem(run.doubt);
      samples.delete(run);
    }
  }
  return [...samples.values()];
}

/**
 * A stop cuts a loop short, so any looser limit lets it through and looks the better for it. A dump
 * of a whole reply was still chosen for its loop, and is healthy only if a person says so.
 */
const isStop = ({ run: { info }, label }: Sample): boolean =>
  info.ending === "stopped" || (info.format === "proxy-dump" && label === undefined);

function refuseStops(healthy: Sample[]): void {
  const stops = healthy.filter(isStop);
  if (!stops[0]) return;
  const others = stops.length > 1 ? ` and ${count(stops.length - 1, "other run")}` : "";
  throw new Error(
    `${placeName(stops[0].run.place)}${others}: a record of a stop cannot stand for a healthy run; give stops with --loops, and ordinary runs with --healthy`,
  );
}

export function groupSamples(samples: Sample[]): Group[] {
  return (["generation", "agent"] as const).flatMap((kind) => {
    const all = samples.filter(({ run }) => run.info.kind === kind);
    if (all.length === 0) return [];
    const presumed = !all.some(({ label }) => label === "healthy");
    const healthy = all.filter(({ label }) => (presumed ? !label : label === "healthy"));
    refuseStops(healthy);
    const loops = all.filter(({ label }) => label === "loop" || label === "stuck");
    return { kind, healthy, loops, presumed, leftOut: all.length - healthy.length - loops.length };
  });
}
