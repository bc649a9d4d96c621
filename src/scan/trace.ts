import type { AgentGuard } from "../agent/guard.js";
import { halts, type StreamFinding } from "../core/verdict.js";
import type { Entry } from "../transcripts/format.js";
import type { Excerpt } from "./excerpt.js";
import type { Located } from "./result.js";

export interface TracedStep {
  step: number;
  tool: string;
  args: string;
  id?: string;
  /** The start of the result, once there is one. */
  output?: string;
  failed: boolean;
  /** The run was halted already. */
  saved: boolean;
  /** The guard's counters after this step. */
  stepsSinceMilestone: number;
  newStates: number;
}

export interface Mark {
  /** The steps taken before it. */
  step: number;
  kind: "user" | "milestone" | "compacted";
  text: string;
}

const MAX_STEPS = 1000;
const MAX_PASSES = 3;
const SNIPPET_CHARS = 160;

/** Copied, since a slice would keep the whole of a large result alive. */
const snippet = (text: string): string => Buffer.from(text.slice(0, SNIPPET_CHARS)).toString();

/** Arguments or output as text. What is nested too deep to write has none. */
export function asText(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  } catch {
    return "";
  }
}

/** What the report shows of a run: a bounded window on its steps, and its worst passes. */
export class Trace {
  readonly steps: TracedStep[] = [];
  marks: Mark[] = [];
  passes: { finding: Located<StreamFinding>; excerpt: Excerpt }[] = [];
  #latest: TracedStep | undefined;

  addFinding(finding: Located<StreamFinding>, excerpt: Excerpt): void {
    if (halts(finding)) excerpt.anchor(finding.evidence.offset);
    const others = this.passes.filter((pass) => pass.excerpt !== excerpt);
    this.passes = [...others, { finding, excerpt }]
      .sort((a, b) => Number(halts(b.finding)) - Number(halts(a.finding)))
      .slice(0, MAX_PASSES);
  }

  /** Call it once the guard has seen the entry. `haltedAtStep` keeps the window on the halt. */
  add(
    entry: Entry,
    agent: AgentGuard,
    run: { steps: number; haltedAtStep?: number },
    saved: boolean,
  ): void {
    const { steps: step, haltedAtStep = Infinity } = run;
    if (step > Math.max(MAX_STEPS, haltedAtStep + MAX_STEPS / 4)) return;
    if (entry.kind === "call") {
      const call = { tool: snippet(entry.name), args: snippet(asText(entry.args)), id: entry.id };
      this.#latest = { step, ...call, failed: false, saved, stepsSinceMilestone: 0, newStates: 0 };
      if (this.steps.push(this.#latest) > MAX_STEPS) this.steps.shift();
    } else if (entry.kind === "result") this.#addResult(entry);
    else if (entry.kind === "user" || entry.kind === "milestone" || entry.kind === "compacted") {
      const text =
        entry.kind === "milestone" ? entry.name : entry.kind === "user" ? entry.text : "";
      if (this.marks.push({ step, kind: entry.kind, text: snippet(text) }) > MAX_STEPS)
        this.marks.shift();
    }
    if (!this.#latest || (entry.kind !== "call" && entry.kind !== "result")) return;
    const { stepsSinceMilestone, newStates } = agent.report().counters;
    Object.assign(this.#latest, { stepsSinceMilestone, newStates });
  }

  #addResult({ id, output, isError, exitCode }: Entry & { kind: "result" }): void {
    const step = this.steps.findLast(
      (each) => each.output === undefined && (id ?? each.id) === each.id,
    );
    if (step)
      Object.assign(step, {
        output: snippet(asText(output)),
        failed: Boolean(isError || exitCode),
      });
  }
}
