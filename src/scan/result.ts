import type { StallClass } from "../core/agent-evidence.js";
import { type Finding, halts, isStreamFinding, stronger } from "../core/verdict.js";
import type { RunInfo } from "../transcripts/format.js";
import type { RecordPlace } from "../transcripts/records.js";

/** A finding, and where in its run it came. Both count from 1; `step` is 0 before the first. */
export type Located<F extends Finding = Finding> = F & {
  pass: number;
  step: number;
  /** Set on the warning that the record ends in a loop. */
  atEnd?: true;
};

/** What the guards would have done to one run. It is also a run in the output of `--json`. */
export interface RunResult
  extends RecordPlace,
    Pick<RunInfo, "kind" | "format" | "id" | "label" | "ending"> {
  /** Whether a pass was stopped or the run was halted. */
  stopped: boolean;
  /** It was not stopped, but its text breaks off in a loop, or may do. */
  endsInLoop: boolean;
  /** Its last pass was stopped, though the record shows that the model got out and finished. */
  recovered: boolean;
  /** For a stopped run: the values of `--set` that let it through. Absent if it was too large to keep. */
  passesWith?: string[];
  /** The step at which an agent rule first halted the run. */
  haltedAtStep?: number;
  passes: number;
  /** Tool calls, and passes with no call after which a harness told the model to go on. */
  steps: number;
  /** What the model generated: text, reasoning and tool input. */
  bytes: number;
  savedBytes: number;
  savedSteps: number;
  stalls: Partial<Record<StallClass, number>>;
  /** The earliest of each action. */
  findings: Located[];
  /** Every finding, counted by rule. */
  findingsByRule: Record<string, number>;
  /** Set on a sub-agent's run, even if its parent was not among the files. */
  subagent?: true;
  children: RunResult[];
}

/** A run and all the runs below it. */
export const family = (run: RunResult): RunResult[] => [run, ...run.children.flatMap(family)];

export const hasFindings = (run: RunResult): boolean =>
  family(run).some(({ findings }) => findings.length > 0);

/** Whether it ended a turn, and not only a pass. */
export const isHalt = (finding: Finding): boolean => halts(finding) && !isStreamFinding(finding);

/** Whether the record says that the model did not end it by itself. */
export const isCutOff = ({ ending = "finished" }: RunResult): boolean => ending !== "finished";

/** The first halt, or else the first stop, the loop at the end, or the latest strongest finding. */
export const mainFinding = (findings: Located[]): Located | undefined =>
  findings.find(isHalt) ??
  findings.find(halts) ??
  findings.find(({ atEnd }) => atEnd) ??
  findings.reduceRight<Located | undefined>(stronger, undefined);

/** Every stop and the loop at the end, but of the milder findings only the first of each rule and action. */
export function notableFindings({ findings }: RunResult): Located[] {
  const first = (like: Located) =>
    findings.find(({ rule, action }) => rule === like.rule && action === like.action);
  return findings.filter(
    (finding) => halts(finding) || finding.atEnd || first(finding) === finding,
  );
}

export function addCounts(totals: Record<string, number>, counts: Record<string, number>): void {
  for (const [key, count] of Object.entries(counts)) {
    if (count > 0) totals[key] = (totals[key] ?? 0) + count;
  }
}
