// Wraps stream guards so that their bytes and their stops count toward the agent's turn.

import { CAPS } from "../core/agent-presets.js";
import type { Mode, Options } from "../core/options.js";
import type { Finding, StreamFinding, Verdict } from "../core/verdict.js";
import { createStreamGuard, type StreamGuard } from "../stream/guard.js";
import { repeatedStop } from "./rules/repeated-stop.js";
import type { Signal } from "./rules/rule.js";
import { turnBudget } from "./rules/turn-budget.js";
import type { AgentSettings } from "./settings.js";
import type { State } from "./state.js";
import { append } from "./util.js";

/** A stream guard that also returns the agent's halt, unless it has a stop of its own. */
export interface AgentStream extends Omit<StreamGuard, "push" | "finding"> {
  push(chunk: string | Uint8Array): Verdict;
  readonly finding: Finding | undefined;
}

/** What a stream needs of its agent guard. */
export interface Owner {
  guard: { readonly mode: Mode; readonly halted: Finding | undefined };
  state: State;
  settings: AgentSettings;
  path: string[];
  announce(finding: Finding): void;
  decide(signal: Signal | undefined): void;
}

/** Streams that are open together. It is no part of a snapshot, since a stream cannot move. */
export interface Pass {
  open: number;
  stopped: boolean;
  /** Whether a stream opened from now on belongs to the next pass. */
  over: boolean;
}

export class PassStream implements AgentStream {
  readonly #owner: Owner;
  readonly #pass: Pass;
  readonly #inner: StreamGuard;
  /** The agent's mode when last seen; a change to it is passed on. */
  #agentMode: Mode;
  #counted = 0;
  /** Bytes past a stop are not spent, even when observe mode lets them through. */
  #stopOffset = Infinity;
  #closed = false;
  /** The inner guard's latest finding, and the same with this agent's path. */
  #located: [Finding, Finding] | undefined;

  constructor(owner: Owner, pass: Pass, { channel, prompt }: Pick<Options, "channel" | "prompt">) {
    const { settings, guard } = owner;
    this.#owner = owner;
    this.#pass = pass;
    this.#agentMode = guard.mode;
    this.#inner = createStreamGuard({
      ...settings.options,
      prompt: prompt ?? settings.prompt,
      channel: channel ?? settings.channel,
      mode: guard.mode,
      onFinding: (finding) => this.#hear(finding as StreamFinding),
    });
    if (pass.open++ > 0) return;
    owner.state.passes++;
    owner.state.turn.spending.passes++;
  }

  push(chunk: string | Uint8Array): Verdict {
    const { guard, state, settings } = this.#owner;
    const verdict = this.#synced.push(chunk);
    const spent = Math.min(this.#inner.bytes, this.#stopOffset) - this.#counted;
    if (spent > 0) {
      this.#counted += spent;
      state.bytes += spent;
      state.turn.spending.bytes += spent;
      this.#owner.decide(turnBudget(state.turn.spending, settings.agentRules["turn-budget"]));
    }
    if (verdict.action === "continue") return guard.halted ?? verdict;
    return (verdict.action !== "stop" && guard.halted) || this.#locate(verdict);
  }

  get finding(): Finding | undefined {
    const { finding } = this.#synced;
    const own = finding && this.#locate(finding);
    return own?.action === "stop" ? own : (this.#owner.guard.halted ?? own);
  }

  get bytes(): number {
    return this.#inner.bytes;
  }

  get mode(): Mode {
    return this.#synced.mode;
  }

  set mode(mode: Mode) {
    this.#synced.mode = mode;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#inner.close();
    const pass = this.#pass;
    if (--pass.open > 0 || pass.over) return;
    pass.over = true;
    if (!pass.stopped) this.#owner.state.turn.stops = { count: 0, rules: [] };
  }

  [Symbol.dispose](): void {
    this.close();
  }

  get #synced(): StreamGuard {
    const { mode } = this.#owner.guard;
    if (mode !== this.#agentMode) {
      this.#agentMode = mode;
      this.#inner.mode = mode;
    }
    return this.#inner;
  }

  #locate(finding: Finding): Finding {
    const { path } = this.#owner;
    if (path.length === 0) return finding;
    if (this.#located?.[0] !== finding) this.#located = [finding, { ...finding, path: [...path] }];
    return this.#located[1];
  }

  #hear(finding: StreamFinding): void {
    const { state, settings } = this.#owner;
    const { turn } = state;
    const pass = this.#pass;
    if (turn.halt) return;
    this.#owner.announce(this.#locate(finding));
    if (finding.action !== "stop") return;
    this.#stopOffset = finding.evidence.offset;
    if (pass.stopped) return;
    pass.stopped = true;
    // In observe mode the pass goes on, and may yet open more streams.
    pass.over ||= finding.enforced;
    const rules = append(turn.stops.rules, finding.rule, CAPS.evidenceSteps);
    turn.stops = { count: turn.stops.count + 1, rules };
    const { sample } = finding.evidence;
    this.#owner.decide(repeatedStop(turn.stops, sample, settings.agentRules["repeated-stop"]));
  }
}
