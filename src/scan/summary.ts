import { addCounts, family, isCutOff, type RunResult } from "./result.js";

interface RunCounts {
  runs: number;
  stopped: number;
}

/** Totals over a scan, sub-agents included. It is also the `summary` in the output of `--json`. */
export class Summary {
  files = 0;
  problems = 0;
  runs = 0;
  stopped = 0;
  /** Of those, the ones that recovered by themselves, and their part of `savedBytes`. */
  recovered = 0;
  recoveredBytes = 0;
  /** Of those, the ones that a guard did stop, so that the record cannot show what that saved. */
  stoppedLive = 0;
  /** Runs that were not stopped and end in a loop, and those of them known to be cut off. */
  endInLoop = 0;
  cutOffInLoop = 0;
  passes = 0;
  steps = 0;
  bytes = 0;
  savedBytes = 0;
  savedSteps = 0;
  findingsByRule: Record<string, number> = {};
  stalls: Record<string, number> = {};
  formats: Record<string, number> = {};
  /** For runs that carry a label. */
  labels: (RunCounts & Pick<RunResult, "kind"> & { label: string })[] = [];

  add(root: RunResult): void {
    for (const run of family(root)) {
      for (const total of TOTALS) this[total] += run[total];
      this.#addEnding(run);
      addCounts(this.findingsByRule, run.findingsByRule);
      addCounts(this.stalls, run.stalls);
      addCounts(this.formats, { [run.format]: 1 });
      for (const counts of [this, ...this.#countsOfLabel(run)]) {
        counts.runs++;
        if (run.stopped) counts.stopped++;
      }
    }
  }

  #addEnding(run: RunResult): void {
    if (run.recovered) {
      this.recovered++;
      this.recoveredBytes += run.savedBytes;
    }
    if (run.stopped && run.ending === "stopped") this.stoppedLive++;
    if (run.endsInLoop) this.endInLoop++;
    if (run.endsInLoop && isCutOff(run)) this.cutOffInLoop++;
  }

  #countsOfLabel({ kind, label }: RunResult): RunCounts[] {
    if (label === undefined) return [];
    const isIts = (counts: Summary["labels"][number]) =>
      counts.kind === kind && counts.label === label;
    if (!this.labels.some(isIts) && this.labels.length < MAX_LABELS) {
      this.labels.push({ kind, label, runs: 0, stopped: 0 });
    }
    return this.labels.filter(isIts);
  }
}

const TOTALS = ["passes", "steps", "bytes", "savedBytes", "savedSteps"] as const;

/** A `label` field may be a data set's answers, different in every record. */
const MAX_LABELS = 16;
