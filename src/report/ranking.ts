import { family, type RunResult } from "../scan/result.js";
import type { Trace } from "../scan/trace.js";

/** Of each kind. The summary still counts every run. */
const MAX_RUNS = 100;

type Kind = RunResult["kind"];

/** What a guard would have saved of a run and its sub-agents. */
export function waste(root: RunResult) {
  const runs = family(root);
  const sum = (of: (run: RunResult) => number) => runs.reduce((total, run) => total + of(run), 0);
  return {
    steps: sum((run) => run.savedSteps),
    bytes: sum((run) => run.savedBytes),
    stopped: sum((run) => Number(run.stopped)),
    findings: sum((run) => run.findings.length),
  };
}

export function byWaste(first: RunResult, second: RunResult): number {
  const [a, b] = [waste(first), waste(second)];
  return b.steps - a.steps || b.bytes - a.bytes || b.stopped - a.stopped || b.findings - a.findings;
}

/** Puts a run in its place in a ranked list, and returns the one that falls off the end. */
function insert(ranked: RunResult[], run: RunResult): RunResult | undefined {
  ranked.splice(ranked.findLastIndex((other) => byWaste(other, run) <= 0) + 1, 0, run);
  return ranked.length > MAX_RUNS ? ranked.pop() : undefined;
}

/** The most wasteful runs of a scan of any length, and their traces. */
export class Ranking {
  readonly runs: Record<Kind, RunResult[]> = { agent: [], generation: [] };
  readonly totals: Record<Kind, number> = { agent: 0, generation: 0 };
  readonly traces = new Map<RunResult, Trace>();
  /** Ranked apart, since a trace comes before its run's relatives are known. */
  readonly #traced: Record<Kind, RunResult[]> = { agent: [], generation: [] };

  add(run: RunResult): void {
    this.totals[run.kind]++;
    insert(this.runs[run.kind], run);
  }

  readonly addTrace = (run: RunResult, trace: Trace): void => {
    this.traces.set(run, trace);
    const dropped = insert(this.#traced[run.kind], run);
    if (dropped) this.traces.delete(dropped);
    if (dropped === run) return;
    for (const { finding, excerpt } of trace.passes) excerpt.around(finding.evidence.offset);
  };
}
