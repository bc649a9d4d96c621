import { HARNESSES } from "../clients/harnesses.js";
import type { AgentSnapshot, ToolCall, ToolResult } from "../core/agent-options.js";
import { CAPS } from "../core/agent-presets.js";
import { checkMode, type Mode, type Options } from "../core/options.js";
import type { Channel } from "../core/stream-presets.js";
import { CONTINUE, type Finding, halts, stronger, type Verdict } from "../core/verdict.js";
import { loadHash } from "./fingerprint.js";
import { Memory } from "./progress/memory.js";
import { askedRepeats } from "./read/asked-repeats.js";
import type { CallPrint } from "./read/call.js";
import { stampsOf } from "./read/stamps.js";
import { readCall } from "./read/tools.js";
import type { Signal } from "./rules/rule.js";
import { Calls, type StepMark } from "./run/calls.js";
import { type Family, newFamily } from "./run/family.js";
import { findingOf } from "./run/findings.js";
import { type AgentStream, Passes } from "./run/passes.js";
import { leaveRemnant, takeRemnant } from "./run/remnants.js";
import { type AgentReport, addTotals, milestoneData, reportOf, totalsOf } from "./run/report.js";
import { newState, newTurn, type RunState, type Saved, type Totals } from "./run/state.js";
import { seal, unseal } from "./snapshot/snapshot.js";
import { append, plain } from "./util.js";

/** Guards one agent's run. */
export interface AgentGuard {
  /** Setting it keeps all history, and reaches every child. */
  mode: Mode;
  /** The `trim` option, for an adapter that is handed this guard. */
  readonly trim: boolean;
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
  /** A person spoke: a turn begins, and a halted run resumes. `text` may ask for repeats. */
  userMessage(text?: string): void;
  /** The guard of the sub-agent with this id, made on first use. It never halts its parent. */
  child(id: string): AgentGuard;
  report(): AgentReport;
  /** All state but no options, for `createAgentGuard({ restore })` in any process. */
  snapshot(): AgentSnapshot;
}

/** What an evicted child left in its parent's totals, and what it will have to catch up on. */
interface Eviction {
  totals: Totals;
  parentMode: Mode;
  parentTurns: number;
}

class RunGuard implements AgentGuard {
  readonly #family: Family;
  readonly #parent: RunGuard | undefined;
  readonly #id: string;
  readonly #path: string[];
  readonly #state: RunState;
  readonly #memory: Memory;
  readonly #calls: Calls;
  readonly #passes: Passes;
  /** The least recently used first. */
  readonly #children = new Map<string, RunGuard>();
  #mode: Mode;
  #turns = 0;
  #eviction: Eviction | undefined;
  /** Saves reading a call a second time when its result follows at once. */
  #lastRead: [given: ToolCall, call: CallPrint] | undefined;

  constructor(family: Family, saved?: Saved, parent?: RunGuard, id = "") {
    this.#family = family;
    this.#parent = parent;
    this.#id = id;
    this.#path = parent ? [...parent.#path, id] : [];
    this.#mode = parent ? parent.#mode : family.settings.mode;
    const askedCount = parent ? parent.#state.turn.askedCount : 0;
    const turn = { ...newTurn(), askedCount, ...saved?.run.turn };
    this.#state = { ...newState(), ...saved?.run, turn };
    this.#memory = new Memory(saved?.memory);
    this.#calls = new Calls(this.#state, this.#memory, family.settings);
    this.#passes = new Passes({
      family,
      guard: this,
      state: this.#state,
      path: this.#path,
      announce: (finding) => this.#announce(finding, [finding]),
      decide: (signal) => signal && !this.#state.turn.halt && this.#decide([signal]),
    });
    for (const [childId, child] of saved?.children ?? []) {
      this.#children.set(childId, new RunGuard(family, child, this, childId));
    }
  }

  static latestStep(guard: AgentGuard): StepMark | undefined {
    return #calls in guard ? guard.#calls.latest : undefined;
  }

  get mode(): Mode {
    this.#rejoin();
    return this.#mode;
  }

  set mode(mode: Mode) {
    this.#rejoin();
    this.#mode = checkMode(mode);
    for (const child of this.#children.values()) child.mode = mode;
  }

  get trim(): boolean {
    return this.#family.settings.trim;
  }

  get halted(): Finding | undefined {
    this.#rejoin();
    const { turn } = this.#state;
    if (!turn.halt || this.#mode === "observe") return undefined;
    if (!turn.halt.enforced) turn.halt = { ...turn.halt, enforced: true };
    return turn.halt;
  }

  beforeTool(given: ToolCall): Verdict {
    return this.#judge(given, () => {
      const call = readCall(given, this.#family.settings.tools);
      this.#lastRead = [given, call];
      return this.#calls.before(call, given);
    });
  }

  afterTool(given: ToolCall, result: ToolResult): Verdict {
    const [last, read] = this.#lastRead ?? [];
    this.#lastRead = undefined;
    return this.#judge(undefined, () => {
      const call = read && last === given ? read : readCall(given, this.#family.settings.tools);
      return this.#calls.after(call, given, result ?? { output: undefined });
    });
  }

  afterReply(text: string): Verdict {
    return this.#judge({}, () => this.#calls.reply(text));
  }

  stream(channel?: Channel, options?: Pick<Options, "prompt">): AgentStream {
    this.#use();
    return this.#passes.open({ channel, prompt: options?.prompt });
  }

  milestone(name: string, data?: unknown): void {
    this.#use();
    const state = this.#state;
    const kept =
      this.#family.settings.redact || data === undefined ? undefined : milestoneData(data);
    const milestone = { name: String(name), step: state.steps, data: kept };
    const { askedCount, halt, round, stops, unstopped } = state.turn;
    state.milestones = append(state.milestones, milestone, CAPS.milestones);
    state.turn = { ...newTurn(), askedCount, halt, stops, unstopped };
    state.turn.round = round && { ...round, open: [], said: undefined };
    state.stepsSinceMilestone = 0;
    state.newStates = 0;
    state.usedAt = state.attempts;
    state.asked = false;
    state.graceEarned = true;
  }

  compacted(): void {
    this.#use();
    if (!this.#state.turn.halt) this.#decide(this.#calls.settle());
    this.#family.callbacks.finish(this.#calls.compacted());
  }

  userMessage(text?: string): void {
    this.#use();
    this.#startTurn(askedRepeats(text));
  }

  child(id: string): AgentGuard {
    const key = String(id);
    this.#use();
    const child = this.#children.get(key) ?? this.#newChild(key);
    this.#keep(child);
    return child;
  }

  report(): AgentReport {
    return plain(this.#report());
  }

  snapshot(): AgentSnapshot {
    return seal(this.#save());
  }

  #startTurn(askedCount: number): void {
    const state = this.#state;
    state.turn = { ...newTurn(), askedCount };
    state.turnStart = state.steps;
    state.usedAt = state.attempts;
    for (const remnant of state.remnants) remnant.halt = undefined;
    this.#turns++;
    this.#passes.end();
    for (const child of this.#children.values()) child.#startTurn(askedCount);
  }

  /** One that was evicted with findings gets them back, though not what it had seen. */
  #newChild(id: string): RunGuard {
    const child = new RunGuard(this.#family, undefined, this, id);
    const remnant = takeRemnant(this.#state, id);
    if (!remnant) return child;
    const { findings, findingsByRule, halt } = remnant;
    Object.assign(child.#state, { findings, findingsByRule });
    child.#state.turn.halt = halt;
    this.#state.folded.findings -= totalsOf(child.#report()).findings;
    return child;
  }

  /** A child that works is the last to be evicted, however seldom it is asked for by its id. */
  #use(): void {
    const parent = this.#parent;
    if (!parent) return;
    this.#rejoin();
    parent.#use();
    parent.#keep(this);
  }

  /** Makes `child` the most recently used, and evicts any other that has its id or its room. */
  #keep(child: RunGuard): void {
    const id = child.#id;
    const holder = this.#children.get(id);
    if (holder && holder !== child) this.#evict(holder);
    this.#children.delete(id);
    this.#children.set(id, child);
    if (this.#children.size > CAPS.children)
      this.#evict(this.#children.values().next().value as RunGuard);
  }

  #evict(child: RunGuard): void {
    const totals = totalsOf(child.#report());
    addTotals(this.#state.folded, totals, 1);
    const id = child.#id;
    this.#children.delete(id);
    leaveRemnant(this.#state, id, child.#state);
    child.#eviction = { totals, parentMode: this.#mode, parentTurns: this.#turns };
  }

  /** Takes back the place of an evicted child that the host still holds. */
  #rejoin(): void {
    const parent = this.#parent;
    if (!parent) return;
    parent.#rejoin();
    if (!this.#eviction) return;
    const { totals, parentMode, parentTurns } = this.#eviction;
    this.#eviction = undefined;
    addTotals(parent.#state.folded, totals, -1);
    parent.#keep(this);
    takeRemnant(parent.#state, this.#id);
    if (parent.#mode !== parentMode) this.mode = parent.#mode;
    if (parent.#turns !== parentTurns) this.#startTurn(parent.#state.turn.askedCount);
  }

  #report(): AgentReport {
    const children = [...this.#children].map(([id, child]) => ({ id, ...child.#report() }));
    return reportOf(this.#state, children);
  }

  #save(): Saved {
    const children = [...this.#children].map(([id, child]) => [id, child.#save()]);
    return { run: this.#state, memory: this.#memory.save(), children } as Saved;
  }

  /** The verdict on a step. One that is `entering` first ends any round that it is no part of. */
  #judge(entering: Pick<ToolCall, "round"> | undefined, take: () => Signal[]): Verdict {
    this.#use();
    const state = this.#state;
    // Advice on a round that ended with a result missing comes too late to return from here.
    if (entering && !state.turn.halt) this.#decide(this.#calls.enterRound(entering));
    const verdict = state.turn.halt ? (this.halted ?? CONTINUE) : this.#decide(take());
    return this.#family.callbacks.finish(verdict);
  }

  /** The one place where rules are combined: the strongest wins, and the report keeps them all. */
  #decide(signals: Signal[]): Verdict {
    if (signals.length === 0) return CONTINUE;
    const state = this.#state;
    const enforced = this.#mode === "enforce";
    const findings = signals.map((signal) =>
      this.#family.callbacks.reword(findingOf(signal, state, enforced, this.#path)),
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
    this.#family.callbacks.onFinding(winner);
  }

  #record(finding: Finding): void {
    const state = this.#state;
    state.findings = append(state.findings, finding, CAPS.findings);
    state.findingsByRule[finding.rule] = (state.findingsByRule[finding.rule] ?? 0) + 1;
    if (this.#parent) this.#parent.#record(finding);
  }
}

/** What a guard made of its latest step, for the report's timeline. */
export const latestStep = (guard: AgentGuard): StepMark | undefined => RunGuard.latestStep(guard);

/** Only the first call has anything to wait for: xxhash-wasm starts asynchronously. */
export async function createAgentGuard(options: Options = {}): Promise<AgentGuard> {
  const family = newFamily(options, stampsOf(HARNESSES));
  const { restore } = options;
  await loadHash();
  return new RunGuard(family, restore === undefined ? undefined : unseal(restore));
}
