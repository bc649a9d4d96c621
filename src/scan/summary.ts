import { addCounts, family, type RunResult } from "./result.js";

export interface Tally {
  runs: number;
  stopped: number;
}

/** Totals over a scan, sub-agents included. It is also the `summary` in the output of `--json`. */
export class Summary {
  files = 0;
  problems = 0;
  runs = 0;
  stopped = 0;
  passes = 0;
  steps = 0;
  bytes = 0;
  savedBytes = 0;
  savedSteps = 0;
  findingsByRule: Record<string, number> = {};
  stalls: Record<string, number> = {};
  formats: Record<string, number> = {};
  /** For runs that carry a label. */
  labels: (Tally & Pick<RunResult, "kind"> & { label: string })[] = [];

  add(root: RunResult): void {
    for (const run of family(root)) {
      for (const total of TOTALS) this[total] += run[total];
      addCounts(this.findingsByRule, run.findingsByRule);
      addCounts(this.stalls, run.stalls);
      addCounts(this.formats, { [run.format]: 1 });
      for (const tally of [this, ...this.#labelTally(run)]) {
        tally.runs++;
        if (run.stopped) tally.stopped++;
      }
    }
  }

  #labelTally({ kind, label }: RunResult): Tally[] {
    if (label === undefined) return [];
    const isIts = (tally: Summary["labels"][number]) =>
      tally.kind === kind && tally.label === label;
    if (!this.labels.some(isIts) && this.labels.length < MAX_LABELS) {
      this.labels.push({ kind, label, runs: 0, stopped: 0 });
    }
    return this.labels.filter(isIts);
  }
}

const TOTALS = ["passes", "steps", "bytes", "savedBytes", "savedSteps"] as const;

/** A `label` field may be a data set's answers, different in every record. */
const MAX_LABELS = 16;
