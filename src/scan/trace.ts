import { type AgentGuard, latestStep } from "../agent/guard.js";
import { isRecord } from "../core/checks.js";
import { halts, type StreamFinding } from "../core/verdict.js";
import type { Entry } from "../transcripts/format.js";
import type { Excerpt } from "./excerpt.js";
import type { Located } from "./result.js";
import { count } from "./wording.js";

/** What the guard made of a step. It judges none after a halt, and none that has no result. */
export type StepStatus = "progress" | "idle" | "failed" | "saved" | "unjudged";

export interface TracedStep {
  step: number;
  /** Its number in a finding's evidence, since the guard counts only the steps that it judges. */
  guardStep?: number;
  status: StepStatus;
  /** What the model wrote in the pass that took this step. */
  said: string;
  /** Absent if the pass made no call. */
  call?: { tool: string; args: string; id?: string; round?: string | number; output?: string };
}

export interface Mark {
  /** The steps taken before it. */
  step: number;
  kind: "user" | "milestone" | "compacted";
  text: string;
}

const MAX_STEPS = 1000;
const MAX_PASSES = 3;
const TOOL_CHARS = 160;
/** Kept at each end of a text. */
const END_CHARS = 8000;

/** Copied, since a slice would keep the whole of a large result alive. */
const copy = (text: string): string => structuredClone(text);

function clip(text: string): string {
  const dropped = text.length - 2 * END_CHARS;
  if (dropped <= 0) return text;
  const note = `\n[${count(dropped, "character")} left out of this report]\n`;
  return copy(text.slice(0, END_CHARS) + note + text.slice(-END_CHARS));
}

/** Arguments or output as text. What is nested too deep to write has none. */
export function asText(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  } catch {
    return "";
  }
}

function parsed(args: unknown): unknown {
  try {
    return typeof args === "string" ? JSON.parse(args) : args;
  } catch {
    return args;
  }
}

/** One argument a line, without the escapes of JSON. A lone text needs no name. */
function readable(args: unknown): string {
  const value = parsed(args);
  const named = isRecord(value) ? Object.entries(value) : [];
  const first = named[0]?.[1];
  if (named.length === 1 && typeof first === "string") return first;
  return named.map(([name, each]) => `${name}: ${asText(each)}`).join("\n") || asText(args);
}

const isFinal = (finding: Located): boolean => halts(finding) || finding.atEnd === true;

/** What the report shows of a run: a bounded window on its steps, and its worst passes. */
export class Trace {
  readonly steps: TracedStep[] = [];
  readonly marks: Mark[] = [];
  passes: { finding: Located<StreamFinding>; excerpt: Excerpt }[] = [];
  readonly #keep: (text: string) => string;
  #said = "";
  #guardStep = 0;

  constructor(readonly redact = false) {
    this.#keep = redact ? () => "" : clip;
  }

  addFinding(finding: Located<StreamFinding>, excerpt: Excerpt): void {
    if (halts(finding)) excerpt.anchor(finding.evidence.offset);
    const others = this.passes.filter((pass) => pass.excerpt !== excerpt);
    this.passes = [...others, { finding, excerpt }]
      .sort((a, b) => Number(isFinal(b.finding)) - Number(isFinal(a.finding)))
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
    switch (entry.kind) {
      case "text":
        this.#said = this.#keep(this.#said ? `${this.#said}\n${entry.text}` : entry.text);
        break;
      case "call": {
        const { name, args, id, round } = entry;
        const tool = copy(name.slice(0, TOOL_CHARS));
        const call = { tool, args: this.#keep(readable(args)), id, round };
        this.#judge(this.#addStep(step, saved, call), agent);
        break;
      }
      case "result":
        this.#judge(this.#addResult(entry), agent);
        break;
      case "note":
      case "feedback":
        // It has made a step of the reply before it.
        if (step > (this.steps.at(-1)?.step ?? 0)) this.#judge(this.#addStep(step, saved), agent);
        break;
      case "user":
        this.#addMark(step, entry.kind, entry.text);
        break;
      case "milestone":
        this.#addMark(step, entry.kind, entry.name);
        break;
      case "compacted":
        this.#addMark(step, entry.kind, "");
    }
  }

  #addStep(step: number, saved: boolean, call?: TracedStep["call"]): TracedStep {
    const added: TracedStep = {
      step,
      status: saved ? "saved" : "unjudged",
      said: this.#said,
      call,
    };
    this.#said = "";
    if (this.steps.push(added) > MAX_STEPS) this.steps.shift();
    return added;
  }

  #addMark(step: number, kind: Mark["kind"], text: string): void {
    this.#said = "";
    if (this.marks.push({ step, kind, text: this.#keep(text) }) > MAX_STEPS) this.marks.shift();
  }

  /** Ids may be absent or reused, so the latest round that has a match wins, and its first call. */
  #addResult({ id, name, output }: Entry & { kind: "result" }): TracedStep | undefined {
    const waiting = this.steps.filter(({ call }) => {
      if (!call || call.output !== undefined) return false;
      return id && call.id ? call.id === id : call.tool === (name ?? call.tool);
    });
    const step = waiting.find(({ call }) => call?.round === waiting.at(-1)?.call?.round);
    if (step?.call) step.call.output = this.#keep(asText(output));
    return step;
  }

  /** If the guard has just counted a step, it is this one. */
  #judge(step: TracedStep | undefined, agent: AgentGuard): void {
    const judged = latestStep(agent);
    if (!judged || judged.step === this.#guardStep) return;
    this.#guardStep = judged.step;
    if (!step) return;
    step.guardStep = judged.step;
    step.status = judged.failed ? "failed" : judged.progressed ? "progress" : "idle";
  }
}
