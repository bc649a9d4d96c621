import { type AgentGuard, createAgentGuard } from "../agent/guard.js";
import type { Options } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import { type Finding, halts, isStreamFinding } from "../core/verdict.js";
import { Replay } from "../history/replay.js";
import { createStreamGuard } from "../stream/guard.js";
import type { Ending } from "../transcripts/ending.js";
import type { Entry } from "../transcripts/format.js";
import type { RecordedRun } from "../transcripts/records.js";
import { ScannedPass } from "./pass.js";
import { addCounts, type Located, type RunResult } from "./result.js";
import { asText, type Trace } from "./trace.js";

/** A run may warn without end; past this many of one action, findings are only counted. */
const MAX_FINDINGS_OF_ACTION = 20;

type FromModel = { kind: "raw" | "text" | "delta" | "call" };

/** Takes one run through the guards, and counts what they would have saved. */
export class RunScan {
  readonly #run: RecordedRun;
  readonly #options: Options;
  readonly #trace: Trace | undefined;
  readonly #result: Omit<RunResult, "kind" | "format" | "file"> = {
    ...{ stopped: false, endsInLoop: false, recovered: false },
    ...{ passes: 0, steps: 0, bytes: 0, savedBytes: 0, savedSteps: 0 },
    ...{ stalls: {}, findings: [], findingsByRule: {}, children: [] },
  };
  #agent: AgentGuard | undefined;
  #replay: Replay | undefined;
  #pass: ScannedPass | undefined;
  /** The prompt that the transcript gives outright. Without one, the conversation is the prompt. */
  #prompt: string | undefined;
  /** Whether the run was halted before the pass began, so that all of it is saved. */
  #passSaved = false;
  /** Whether the latest entry was a whole call, after which a model ends by itself. */
  #called = false;
  /** Set while a guard is asked about the record's end. */
  #atEnd: true | undefined;

  static async start(run: RecordedRun, options: Options, trace?: Trace): Promise<RunScan> {
    const scan = new RunScan(run, options, trace);
    if (run.info.kind === "agent") {
      scan.#agent = await createAgentGuard(scan.#options);
      scan.#replay = new Replay(scan.#agent);
    }
    return scan;
  }

  private constructor(run: RecordedRun, options: Options, trace: Trace | undefined) {
    this.#run = run;
    this.#options = { ...options, mode: "enforce", onFinding: (finding) => this.#found(finding) };
    this.#trace = trace;
  }

  /** So far: the earliest of each action. */
  get findings(): readonly Located[] {
    return this.#result.findings;
  }

  push(entry: Entry): void {
    this.#called = entry.kind === "call";
    const halted = this.#agent?.halted !== undefined;
    switch (entry.kind) {
      case "raw":
        this.#openPass().pushRaw(entry.chunk);
        break;
      case "text":
      case "delta":
        this.#openPass().push(entry);
        this.#replay?.push({ kind: "text", channel: entry.channel, text: entry.text });
        break;
      case "call": {
        const pass = this.#openPass();
        this.#countStep(halted);
        if (!entry.inText) pass.push({ channel: "tool-input", text: asText(entry.args) });
        this.#replay?.push(entry);
        break;
      }
      default:
        this.#endPass();
        this.#betweenPasses(entry, halted);
    }
    if (this.#agent) this.#trace?.add(entry, this.#agent, this.#result, halted);
  }

  end(): RunResult {
    const { kind, format, id, label, ending, parentKey } = this.#run.info;
    if (this.#pass) this.#judgeEnd(this.#pass, ending ?? (this.#called ? "finished" : undefined));
    this.#endPass();
    const subagent = parentKey === undefined ? undefined : true;
    const stalls = this.#agent?.report().stalls ?? {};
    const about = { ...this.#run.place, kind, format, id, label, ending };
    return { ...about, subagent, ...this.#result, stalls };
  }

  /** Good output often ends on a repeat too, so a pass that ended by itself is not asked. */
  #judgeEnd(pass: ScannedPass, ending: Ending | undefined): void {
    if (ending === "finished") this.#result.recovered = pass.stopped && !this.#passSaved;
    else if (!this.#result.stopped) {
      this.#atEnd = true;
      this.#result.endsInLoop = pass.cutOff().action === "warn";
    }
  }

  #betweenPasses(entry: Exclude<Entry, FromModel>, halted: boolean): void {
    if (entry.kind === "prompt") this.#prompt = entry.text;
    else if (entry.kind === "compacted") this.#agent?.compacted();
    else if (entry.kind === "milestone") this.#agent?.milestone(entry.name);
    else if (entry.kind !== "pass") {
      if (this.#replay?.replyBefore(entry) !== undefined) this.#countStep(halted);
      this.#replay?.push(entry);
    }
  }

  #countStep(saved: boolean): void {
    this.#result.steps++;
    if (saved) this.#result.savedSteps++;
  }

  #openPass(): ScannedPass {
    if (this.#pass) return this.#pass;
    const prompt = this.#prompt ?? this.#replay?.prompt ?? this.#options.prompt;
    const openGuard = (channel: Channel | undefined = this.#options.channel) =>
      this.#agent?.stream(channel, { prompt }) ??
      createStreamGuard({ ...this.#options, channel, prompt });
    this.#result.passes++;
    this.#passSaved = this.#agent?.halted !== undefined;
    this.#pass = new ScannedPass(openGuard, this.#trace !== undefined);
    return this.#pass;
  }

  #endPass(): void {
    const pass = this.#pass;
    if (!pass) return;
    pass.close();
    this.#replay?.endPass();
    this.#result.bytes += pass.bytes;
    this.#result.savedBytes += this.#passSaved ? pass.bytes : pass.savedBytes;
    this.#pass = undefined;
  }

  #found(finding: Finding): void {
    const result = this.#result;
    const atEnd = this.#atEnd;
    const located: Located = { ...finding, pass: result.passes, step: result.steps, atEnd };
    addCounts(result.findingsByRule, { [finding.rule]: 1 });
    const alike = result.findings.filter(({ action }) => action === finding.action);
    if (atEnd || alike.length < MAX_FINDINGS_OF_ACTION) result.findings.push(located);
    result.stopped ||= halts(finding);
    if (!isStreamFinding(located)) {
      if (halts(finding)) result.haltedAtStep ??= result.steps;
    } else if (this.#pass?.excerpt) this.#trace?.addFinding(located, this.#pass.excerpt);
  }
}

/** A run that is held in memory, to be played under other settings. */
export interface Recording {
  run: RecordedRun;
  entries: Entry[];
}

export async function replay(
  { run, entries }: Recording,
  options: Options,
  trace?: Trace,
): Promise<RunResult> {
  const scan = await RunScan.start(run, options, trace);
  for (const entry of entries) scan.push(entry);
  return scan.end();
}
