// Wraps stream guards so that their bytes and their stops count toward the agent's turn.

import { CAPS } from "../../core/agent-presets.js";
import type { Mode, Options } from "../../core/options.js";
import { CONTINUE, type Finding, type StreamFinding, type Verdict } from "../../core/verdict.js";
import { createStreamGuard, type StreamGuard } from "../../stream/guard.js";
import { climb } from "../rules/ladder.js";
import type { Signal } from "../rules/rule.js";
import { stoppedPasses } from "../rules/stopped-in-a-row.js";
import { overBudget } from "../rules/turn-budget.js";
import { append } from "../util.js";
import type { Family } from "./family.js";
import type { Evictable } from "./open-streams.js";
import type { RunState } from "./state.js";

/** A stream guard that also returns the agent's halt, unless it has a stop of its own. */
export interface AgentStream extends Omit<StreamGuard, "push" | "cutOff" | "finding"> {
  push(chunk: string | Uint8Array): Verdict;
  cutOff(): Verdict;
  readonly finding: Finding | undefined;
}

export type StreamOptions = Pick<Options, "channel" | "prompt">;

/** What a stream needs of its agent guard. */
export interface Owner {
  guard: { readonly mode: Mode; readonly halted: Finding | undefined };
  state: RunState;
  family: Family;
  path: string[];
  announce(finding: Finding): void;
  decide(signal: Signal | undefined): void;
}

/** Streams that are open together. It is no part of a snapshot, since a stream cannot move. */
interface Pass {
  open: number;
  stopped: boolean;
  /** Whether a stream opened from now on belongs to the next pass. */
  over: boolean;
  /** The run's steps when it began. */
  steps: number;
}

/** Sorts a guard's streams into passes. */
export class Passes {
  readonly #owner: Owner;
  #pass: Pass | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  open(options: StreamOptions): AgentStream {
    const { state } = this.#owner;
    const last = this.#pass;
    // A step ends a pass even if its streams are never closed.
    const goesOn = last && !last.over && last.steps === state.steps;
    const pass = goesOn ? last : { open: 0, stopped: false, over: false, steps: state.steps };
    const stream = new PassStream(this.#owner, pass, options);
    if (goesOn) return stream;
    this.#pass = pass;
    const { turn } = state;
    if (turn.unstopped) turn.stops = { count: 0, rules: [] };
    turn.unstopped = true;
    turn.spending.passes++;
    state.passes++;
    return stream;
  }

  end(): void {
    this.#pass = undefined;
  }
}

class PassStream implements AgentStream, Evictable {
  usedAt = 0;
  readonly #owner: Owner;
  readonly #pass: Pass;
  readonly #options: StreamOptions;
  #inner: StreamGuard;
  /** The bytes pushed before `#inner` began, which is not at 0 for a stream that was evicted. */
  #base = 0;
  #status: "open" | "evicted" | "closed" = "open";
  /** The agent's mode when last seen; a change to it is passed on. */
  #agentMode: Mode;
  #counted = 0;
  /** Bytes past a stop are not spent, even when observe mode lets them through. */
  #stopOffset = Infinity;
  /** The inner guard's latest finding, and the same as this stream reports it. */
  #located: [StreamFinding, StreamFinding] | undefined;

  constructor(owner: Owner, pass: Pass, options: StreamOptions) {
    this.#owner = owner;
    this.#pass = pass;
    this.#options = options;
    this.#agentMode = owner.guard.mode;
    this.#inner = this.#start(this.#agentMode);
    pass.open++;
  }

  push(chunk: string | Uint8Array): Verdict {
    this.usedAt = this.#owner.family.streams.now;
    const verdict = this.#status === "evicted" ? this.#resume(chunk) : this.#synced.push(chunk);
    this.#spend();
    return this.#answer(verdict);
  }

  cutOff(): Verdict {
    return this.#answer(this.#status === "evicted" ? this.#resume("") : this.#synced.cutOff());
  }

  get suspectedFrom(): number | undefined {
    const from = this.#inner.suspectedFrom;
    return from === undefined ? undefined : this.#base + from;
  }

  get finding(): Finding | undefined {
    const { finding } = this.#synced;
    const own = finding && this.#locate(finding);
    return own?.action === "stop" ? own : (this.#owner.guard.halted ?? own);
  }

  get bytes(): number {
    return this.#base + this.#inner.bytes;
  }

  get mode(): Mode {
    return this.#synced.mode;
  }

  set mode(mode: Mode) {
    this.#synced.mode = mode;
  }

  evict(): void {
    this.#status = "evicted";
    this.#inner.close();
  }

  close(): void {
    if (this.#status === "closed") return;
    this.#status = "closed";
    this.#inner.close();
    this.#owner.family.streams.delete(this);
    if (--this.#pass.open === 0) this.#pass.over = true;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #start(mode: Mode): StreamGuard {
    const { settings, callbacks, streams } = this.#owner.family;
    const { channel = settings.channel, prompt = settings.prompt } = this.#options;
    const inner = createStreamGuard({
      ...settings.options,
      channel,
      prompt,
      mode,
      feedback: callbacks.feedback,
      onFinding: (finding) => this.#hear(finding as StreamFinding),
    });
    streams.add(this);
    return inner;
  }

  /** An evicted stream keeps its stop. Without one, it is watched afresh from here. */
  #resume(chunk: string | Uint8Array): ReturnType<StreamGuard["push"]> {
    const { finding, mode } = this.#synced;
    if (finding) return mode === "enforce" ? finding : CONTINUE;
    this.#base = this.bytes;
    this.#inner = this.#start(mode);
    this.#status = "open";
    return this.#inner.push(chunk);
  }

  #answer(verdict: ReturnType<StreamGuard["push"]>): Verdict {
    const { guard, family } = this.#owner;
    const own = verdict.action === "continue" ? verdict : this.#locate(verdict);
    return family.callbacks.finish((own.action !== "stop" && guard.halted) || own);
  }

  #spend(): void {
    const spent = Math.min(this.bytes, this.#stopOffset) - this.#counted;
    if (spent <= 0) return;
    const { state, family } = this.#owner;
    this.#counted += spent;
    state.bytes += spent;
    state.turn.spending.bytes += spent;
    const { bytes, passes } = state.turn.spending;
    const budget = family.settings.agentRules["turn-budget"];
    if (budget && bytes >= budget.maxBytes)
      this.#owner.decide(climb("turn-budget", budget, overBudget(budget.maxBytes, passes)));
  }

  get #synced(): StreamGuard {
    const { mode } = this.#owner.guard;
    if (mode !== this.#agentMode) {
      this.#agentMode = mode;
      this.#inner.mode = mode;
    }
    return this.#inner;
  }

  #locate(finding: StreamFinding): StreamFinding {
    const { path } = this.#owner;
    const base = this.#base;
    if (path.length === 0 && base === 0) return finding;
    if (this.#located?.[0] === finding) return this.#located[1];
    const { start, offset } = finding.evidence;
    const evidence = { ...finding.evidence, start: base + start, offset: base + offset };
    const located = { ...finding, evidence, ...(path.length > 0 && { path: [...path] }) };
    this.#located = [finding, located as StreamFinding];
    return this.#located[1];
  }

  #hear(heard: StreamFinding): void {
    const { state, family } = this.#owner;
    const { turn } = state;
    const pass = this.#pass;
    if (turn.halt) return;
    const finding = this.#locate(heard);
    this.#owner.announce(finding);
    if (finding.action !== "stop") return;
    this.#stopOffset = finding.evidence.offset;
    if (pass.stopped) return;
    pass.stopped = true;
    // In observe mode the pass goes on, and may yet open more streams.
    pass.over ||= finding.enforced;
    const rules = append(turn.stops.rules, finding.rule, CAPS.evidenceSteps);
    turn.stops = { count: turn.stops.count + 1, rules };
    turn.unstopped = false;
    const settings = family.settings.agentRules["repeated-stop"];
    const tally = { ...stoppedPasses(turn.stops.count, rules), sample: finding.evidence.sample };
    this.#owner.decide(climb("repeated-stop", settings, tally));
  }
}
