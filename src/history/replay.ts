import type { AgentGuard } from "../agent/guard.js";
import type { Finding, Verdict } from "../core/verdict.js";
import { isFeedback } from "../protocols/feedback.js";
import type { CallEntry, HistoryEntry, ResultEntry } from "../protocols/history.js";
import { PassGuard } from "../reply/pass-guard.js";

/** A transcript can hold calls that were never answered; the oldest are forgotten. */
const MAX_OPEN_CALLS = 1024;

/**
 * Takes a history through an agent guard an entry at a time, as a host that obeyed it would have:
 * the result of a call that was blocked is not shown to it.
 */
export class Replay {
  readonly #agent: AgentGuard;
  readonly #calls: { call: CallEntry; allowed: boolean }[] = [];
  #pass: PassGuard | undefined;
  #lanes = 0;

  constructor(agent: AgentGuard) {
    this.#agent = agent;
  }

  /** The entry's finding, if any. For text that is only a stop; `onFinding` hears of warnings. */
  push(entry: HistoryEntry): Finding | undefined {
    if (entry.kind === "text") {
      this.#pass ??= new PassGuard((channel) => this.#agent.stream(channel));
      if (this.#pass.stop) return undefined;
      const lane = String(this.#lanes++);
      return this.#pass.push([{ lane, channel: entry.channel, text: entry.text }])?.finding;
    }
    this.endPass();
    if (entry.kind === "user") {
      this.#calls.length = 0;
      this.#agent.userMessage();
    }
    if (entry.kind === "call") return findingOf(this.#call(entry));
    return entry.kind === "result" ? findingOf(this.#result(entry)) : undefined;
  }

  /** Call it after the last entry, or between two passes that nothing else parts. */
  endPass(): void {
    this.#pass?.close();
    this.#pass = undefined;
  }

  #call(call: CallEntry): Verdict {
    const verdict = this.#agent.beforeTool(call);
    this.#calls.push({ call, allowed: verdict.action === "continue" });
    if (this.#calls.length > MAX_OPEN_CALLS) this.#calls.shift();
    return verdict;
  }

  #result(result: ResultEntry): Verdict | undefined {
    const [open] = this.#calls.splice(this.#indexOfCall(result), 1);
    // Feedback in a result's place means that a guard kept the tool from running.
    if (!open?.allowed || isFeedback(result.output)) return undefined;
    return this.#agent.afterTool(open.call, result);
  }

  /** Ids may be absent or reused, so the latest round that has a match wins, and its first call. */
  #indexOfCall({ id, name }: ResultEntry): number {
    const matches = ({ call }: { call: CallEntry }) =>
      id !== undefined && call.id !== undefined
        ? call.id === id
        : call.name === (name ?? call.name);
    const latest = this.#calls.findLast(matches);
    if (!latest) return this.#calls.length;
    return this.#calls.findIndex((open) => open.call.round === latest.call.round && matches(open));
  }
}

const findingOf = (verdict: Verdict | undefined): Finding | undefined =>
  verdict?.action === "continue" ? undefined : verdict;
