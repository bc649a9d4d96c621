import type { AgentGuard } from "../agent/guard.js";
import { orDefault } from "../agent/util.js";
import { isFeedback } from "../conversation/feedback.js";
import {
  type CallEntry,
  type HistoryEntry,
  inputText,
  type ResultEntry,
} from "../conversation/history.js";
import { bringsNews } from "../conversation/notes.js";
import type { Channel } from "../core/stream-presets.js";
import type { Finding, Verdict } from "../core/verdict.js";
import { PassGuard } from "../reply/pass-guard.js";
import { PromptWindow } from "./prompt-window.js";

/** A transcript can hold calls that were never answered; the oldest are forgotten. */
const MAX_OPEN_CALLS = 1024;

type ModelEntry = Extract<HistoryEntry, { kind: "text" | "call" }>;

/** What the model generated for an entry. Arguments that cannot be written as JSON give no text. */
export function writtenBy(entry: ModelEntry): { channel: Channel; text: string } {
  if (entry.kind === "text") return { channel: entry.channel, text: entry.text };
  return { channel: "tool-input", text: orDefault(() => inputText(entry.args)) ?? "" };
}

/**
 * Takes a history through an agent guard an entry at a time, as a host that obeyed it would have:
 * the result of a call that was blocked is not shown to it.
 */
export class Replay {
  /** Whether what the model wrote meets the stream rules. Without them it still makes a reply. */
  guardText: boolean;
  readonly #agent: AgentGuard;
  readonly #calls: { call: CallEntry; allowed: boolean }[] = [];
  readonly #window = new PromptWindow();
  /** What the pass under way has said, and whether it made a call. */
  #pass: { text: string; called: boolean } | undefined;
  #passGuard: PassGuard | undefined;
  /** The text of the latest pass, if it made no call and nothing has answered it. */
  #reply: string | undefined;
  #lanes = 0;

  constructor(agent: AgentGuard, { guardText = false } = {}) {
    this.#agent = agent;
    this.guardText = guardText;
  }

  /** For the stream guards of the next pass. */
  get prompt(): string | undefined {
    return this.#window.prompt || undefined;
  }

  /** The reply that `entry` would make a step, by telling the model to go on. */
  replyBefore(entry: HistoryEntry): string | undefined {
    const goesOn = entry.kind === "feedback" || (entry.kind === "note" && !bringsNews(entry.text));
    return goesOn ? this.#reply : undefined;
  }

  /** The entry's finding, if any. For text that is only a stop; `onFinding` hears of warnings. */
  push(entry: HistoryEntry): Finding | undefined {
    if (entry.kind === "text" || entry.kind === "call") return this.#fromModel(entry);
    const reply = this.replyBefore(entry);
    this.endPass();
    this.#reply = undefined;
    this.#window.add(entry);
    if (entry.kind === "user") {
      this.#calls.length = 0;
      this.#agent.userMessage(entry.text);
    }
    if (entry.kind === "result") return findingOf(this.#result(entry));
    return reply === undefined ? undefined : findingOf(this.#agent.afterReply(reply));
  }

  /** Call it after the last entry, or between two passes that nothing else parts. */
  endPass(): void {
    this.#passGuard?.close();
    this.#passGuard = undefined;
    this.#pass = undefined;
  }

  #fromModel(entry: ModelEntry): Finding | undefined {
    this.#pass ??= { text: "", called: false };
    const pass = this.#pass;
    if (entry.kind === "call") pass.called = true;
    else if (entry.channel === "text") pass.text += entry.text;
    this.#reply = pass.called ? undefined : pass.text;
    const stop = this.guardText ? this.#guard(entry) : undefined;
    return (entry.kind === "call" ? findingOf(this.#call(entry)) : undefined) ?? stop;
  }

  #guard(entry: ModelEntry): Finding | undefined {
    this.#passGuard ??= new PassGuard((each) => this.#agent.stream(each, { prompt: this.prompt }));
    if (this.#passGuard.stop) return undefined;
    return this.#passGuard.push([{ lane: String(this.#lanes++), ...writtenBy(entry) }])?.finding;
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
    return this.#agent.afterTool(open.call, { ...result, output: withoutFeedback(result.output) });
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

/** A host may have added feedback to a result, as a last paragraph that the tool never returned. */
function withoutFeedback(output: unknown): unknown {
  if (typeof output !== "string") return output;
  const end = output.lastIndexOf("\n\n");
  return end >= 0 && isFeedback(output.slice(end)) ? output.slice(0, end) : output;
}

export const findingOf = (verdict: Verdict | undefined): Finding | undefined =>
  verdict?.action === "continue" ? undefined : verdict;
