import type { AgentSnapshot, ToolCall, ToolResult } from "../core/agent-options.js";
import { CAPS } from "../core/agent-presets.js";
import { checkMode, type Mode, type Options, reword } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import { CONTINUE, type Finding, halts, stronger, type Verdict } from "../core/verdict.js";
import { Calls, type Outcome } from "./calls.js";
import { findingOf } from "./findings.js";
import { loadHash } from "./fingerprint.js";
import { Memory } from "./memory.js";
import { type AgentStream, type Owner, type Pass, PassStream } from "./passes.js";
import { type AgentReport, fold, milestoneData, reportOf } from "./report.js";
import type { Signal } from "./rules/rule.js";
import { type AgentSettings, countIn, resolveAgentOptions } from "./settings.js";
import { type Saved, seal, unseal } from "./snapshot.js";
import { newState, newTurn, type State } from "./state.js";
import { type Call, readCall } from "./tools.js";
import { append, plain } from "./util.js";

/** Guards one agent's run. */
export interface AgentGuard {
  /** Setting it keeps all history, and reaches every child. */
  mode: Mode;
  /** The "ask" or "stop" that every verdict repeats until `userMessage()`. Unset in observe mode. */
  readonly halted: Finding | undefined;
  /** "continue", "block", "ask" or "stop". Run the tool only on "continue". */
  beforeTool(call: ToolCall): Verdict;
  /** "continue", "warn", "replan", "ask" or "stop". */
  afterTool(call: ToolCall, result: ToolResult): Verdict;
  /** For a pass that made no call, after which the harness goes on by itself. As `afterTool`. */
  afterReply(text: string): Verdict;
  /** A stream guard that counts toward this turn. Its own "stop" ends the pass, not the run. */
  stream(channel?: Channel, options?: Pick<Options, "prompt">): AgentStream;
  /** The host has verified a step. A model's own claim is not one. */
  milestone(name: string, data?: unknown): void;
  /** The context was summarised, so the agent may need to read some things again. */
  compacted(): void;
  /** A real person spoke: a new turn begins, and a halted run resumes. A count in `text` raises limits. */
  userMessage(text?: string): void;
  /** The guard of the sub-agent with this id, made on first use. It never halts its parent. */
  child(id: string): AgentGuard;
  report(): AgentReport;
  /** All state but no options, for `createAgentGuard({ restore })` in any process. */
  snapshot(): AgentSnapshot;
}

class Guard implements AgentGuard {
  readonly #settings: AgentSettings;
  readonly #parent: Guard | undefined;
  readonly #path: string[];
  readonly #state: State;
  readonly #memory: Memory;
  readonly #calls: Calls;
  /** The least recently used first. */
  readonly #children = new Map<string, Guard>();
  #mode: Mode;
  #pass: Pass | undefined;
  /** Saves reading a call a second time when its result follows at once. */
  #lastRead: [given: ToolCall, call: Call] | undefined;

  constructor(settings: AgentSettings, saved?: Saved, parent?: Guard, id?: string) {
    this.#settings = settings;
    this.#parent = parent;
    this.#path = parent ? [...parent.#path, id as string] : [];
    this.#mode = parent?.mode ?? settings.mode;
    this.#state = { ...newState(), ...saved?.run, turn: { ...newTurn(), ...saved?.run.turn } };
    if (parent && !saved) this.#state.turn.askedCount = parent.#state.turn.askedCount;
    this.#memory = new Memory(saved?.memory);
    this.#calls = new Calls(this.#state, this.#memory, settings);
    for (const [childId, child] of saved?.children ?? []) {
      this.#children.set(childId, new Guard(settings, child, this, childId));
    }
  }

  static latestStep(guard: AgentGuard): Outcome | undefined {
    return #calls in guard ? guard.#calls.latest : undefined;
  }

  get mode(): Mode {
    return this.#mode;
  }

  set mode(mode: Mode) {
    this.#mode = checkMode(mode);
    for (const child of this.#children.values()) child.mode = mode;
  }

  get halted(): Finding | undefined {
    const { turn } = this.#state;
    if (!turn.halt || this.#mode === "observe") return undefined;
    if (!turn.halt.enforced) turn.halt = { ...turn.halt, enforced: true };
    return turn.halt;
  }

  beforeTool(given: ToolCall): Verdict {
    // Advice on a round that ended with a result missing comes too late to return from here.
    if (!this.#state.turn.halt) this.#decide(this.#calls.enterRound(given));
    if (this.#state.turn.halt) return this.halted ?? CONTINUE;
    const call = readCall(given, this.#settings.tools);
    this.#lastRead = [given, call];
    return this.#decide(this.#calls.before(call, given));
  }

  afterTool(given: ToolCall, result: ToolResult): Verdict {
    const [last, read] = this.#lastRead ?? [];
    this.#lastRead = undefined;
    if (this.#state.turn.halt) return this.halted ?? CONTINUE;
    const call = read && last === given ? read : readCall(given, this.#settings.tools);
    return this.#decide(this.#calls.after(call, given, result ?? { output: undefined }));
  }

  afterReply(text: string): Verdict {
    if (!this.#state.turn.halt) this.#decide(this.#calls.enterRound({}));
    if (this.#state.turn.halt) return this.halted ?? CONTINUE;
    return this.#decide(this.#calls.reply(text));
  }

  stream(channel?: Channel, { prompt }: Pick<Options, "prompt"> = {}): AgentStream {
    if (!this.#pass || this.#pass.over) this.#pass = { open: 0, stopped: false, over: false };
    const owner: Owner = {
      settings: this.#settings,
      guard: this,
      state: this.#state,
      path: this.#path,
      announce: (finding) => this.#announce(finding, [finding]),
      decide: (signal) => signal && !this.#state.turn.halt && this.#decide([signal]),
    };
    return new PassStream(owner, this.#pass, { channel, prompt });
  }

  milestone(name: string, data?: unknown): void {
    const state = this.#state;
    const kept = this.#settings.redact || data === undefined ? undefined : milestoneData(data);
    const milestone = { name: String(name), step: state.steps, data: kept };
    const { askedCount, halt, round, stops } = state.turn;
    state.milestones = append(state.milestones, milestone, CAPS.milestones);
    state.turn = {
      ...newTurn(),
      askedCount,
      halt,
      stops,
      round: round && { ...round, open: [], said: undefined },
    };
    state.stepsSinceMilestone = 0;
    state.newStates = 0;
    state.asked = false;
    state.graceEarned = true;
  }

  compacted(): void {
    if (!this.#state.turn.halt) this.#decide(this.#calls.settle());
    this.#calls.compacted();
  }

  userMessage(text?: string): void {
    this.#startTurn(countIn(text));
  }

  child(id: string): AgentGuard {
    const key = String(id);
    const child = this.#children.get(key) ?? new Guard(this.#settings, undefined, this, key);
    this.#children.delete(key);
    this.#children.set(key, child);
    for (const [oldId, oldest] of this.#children) {
      if (this.#children.size <= CAPS.children) break;
      fold(this.#state.folded, oldest.#report());
      this.#children.delete(oldId);
    }
    return child;
  }

  report(): AgentReport {
    return plain(this.#report());
  }

  snapshot(): AgentSnapshot {
    return seal(this.#save());
  }

  #startTurn(askedCount: number): void {
    this.#state.turn = { ...newTurn(), askedCount };
    this.#state.turnStart = this.#state.steps;
    if (this.#pass) this.#pass.over = true;
    for (const child of this.#children.values()) child.#startTurn(askedCount);
  }

  #report(): AgentReport {
    return reportOf(
      this.#state,
      [...this.#children].map(([id, child]) => ({ id, ...child.#report() })),
    );
  }

  #save(): Saved {
    const children: Saved["children"] = [...this.#children].map(([id, child]) => [
      id,
      child.#save(),
    ]);
    return { run: this.#state, memory: this.#memory.save(), children };
  }

  /** The one place where rules are combined: the strongest wins, and the report keeps them all. */
  #decide(signals: Signal[]): Verdict {
    if (signals.length === 0) return CONTINUE;
    const state = this.#state;
    const settings = this.#settings;
    const enforced = this.#mode === "enforce";
    const findings = signals.map((signal) =>
      reword(findingOf(signal, state, enforced, this.#path), settings),
    );
    const winner = findings.reduce(stronger);
    if (halts(winner)) {
      const stall = "stall" in winner.evidence && winner.evidence.stall;
      if (stall) state.stalls[stall]++;
      state.turn.halt = winner;
      state.asked ||= winner.action === "ask";
    }
    this.#announce(winner, findings);
    return enforced ? winner : CONTINUE;
  }

  #announce(winner: Finding, findings: Finding[]): void {
    for (const finding of findings) this.#record(finding);
    this.#settings.onFinding?.(winner);
  }

  #record(finding: Finding): void {
    const state = this.#state;
    state.findings = append(state.findings, finding, CAPS.findings);
    state.findingsByRule[finding.rule] = (state.findingsByRule[finding.rule] ?? 0) + 1;
    if (this.#parent) this.#parent.#record(finding);
  }
}

/** What a guard made of its latest step, for the report's timeline. */
export const latestStep = (guard: AgentGuard): Outcome | undefined => Guard.latestStep(guard);

/** Only the first call has anything to wait for: xxhash-wasm starts asynchronously. */
export async function createAgentGuard(options: Options = {}): Promise<AgentGuard> {
  const settings = resolveAgentOptions(options);
  const { restore } = options;
  await loadHash();
  return new Guard(settings, restore === undefined ? undefined : unseal(restore));
}
