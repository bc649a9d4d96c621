import type { Channel } from "../core/stream-presets.js";
import { type Finding, halts, type Verdict } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import { ThinkSplitter } from "./think-tags.js";

/** What a lane needs of a stream guard. */
export interface LaneGuard {
  push(chunk: string): Verdict;
  cutOff?(): Verdict;
  readonly suspectedFrom?: number | undefined;
  close(): void;
}

/** Such as `(channel) => createStreamGuard({ ...options, channel })`, or an agent's `stream`. */
export type OpenGuard = (channel: Channel, lane: string) => LaneGuard;

export interface LaneStop {
  finding: Finding;
  lane: string;
}

export interface PassOptions {
  /** How much text to keep for `texts`, over all lanes; it may be `Infinity`. */
  keepChars?: number;
  /** The prompt has opened `<think>`, so text begins as reasoning unless that comes apart from it. */
  inReasoning?: boolean;
  /** For a pass that holds alternatives: the one that a lane belongs to. */
  choiceOf?(lane: string): number;
}

/** Past this many the oldest guard is closed, so that a pass cannot take all the memory. */
const MAX_OPEN_LANES = 512;

/** Keeps a stream guard for each lane of one pass, and sends `<think>` text to a lane of its own. */
export class PassGuard {
  /** The first stop in any lane. Nothing is read after it. */
  stop: LaneStop | undefined;
  /** Whether the model has written anything but reasoning and white space. */
  answered = false;
  /** The first choice, and any other that has had text. */
  readonly choices = [0];
  readonly #open: OpenGuard;
  readonly #choiceOf: (lane: string) => number;
  /** The lane that each unfinished choice is writing to. A loop in one that it has left has ended. */
  readonly #writing = new Map<number, { lane: string; channel: Channel; guard: LaneGuard }>();
  #latestLane: string | undefined;
  readonly #guards = new Map<string, LaneGuard>();
  readonly #splitters = new Map<string, ThinkSplitter>();
  readonly #texts = new Map<string, Delta>();
  #roomChars: number;
  #inReasoning: boolean;

  constructor(open: OpenGuard, options: PassOptions = {}) {
    const { keepChars = 0, inReasoning = false, choiceOf = () => 0 } = options;
    this.#open = open;
    this.#choiceOf = choiceOf;
    this.#roomChars = keepChars;
    this.#inReasoning = inReasoning;
  }

  /** The text that each lane's guard was given, in which its findings' offsets count. */
  get texts(): Delta[] {
    return [...this.#texts.values()];
  }

  /** Whether the answer or the reasoning that is being written may be in a loop. */
  get suspects(): boolean {
    for (const { channel, guard } of this.#writing.values()) {
      if (channel !== "tool-input" && guard.suspectedFrom !== undefined) return true;
    }
    return false;
  }

  push(deltas: readonly Delta[]): LaneStop | undefined {
    for (const delta of deltas) {
      if (delta.channel === "reasoning") this.#inReasoning = false;
      if (delta.channel === "text") this.#guardText(delta);
      else this.#guard(delta);
    }
    return this.stop;
  }

  /** A choice has met the token limit. Gives the loop that it was in, if that is to be acted on. */
  cutOff(choice = 0): LaneStop | undefined {
    const writing = this.#writing.get(choice);
    if (!writing || this.stop || this.#guards.get(writing.lane) !== writing.guard) return undefined;
    const verdict = writing.guard.cutOff?.();
    if (!verdict || verdict.action === "continue") return undefined;
    return { finding: verdict, lane: writing.lane };
  }

  /** A choice has ended, so nothing in it is suspected any more. */
  finish(choice: number): void {
    this.#writing.delete(choice);
    this.#latestLane = undefined;
  }

  /** A lane's whole text, as the lanes that its `<think>` tags part it into. */
  stretchesOf(lane: string, text: string): Delta[] {
    return this.#splitters.get(lane)?.stretchesOf(text) ?? [{ lane, channel: "reasoning", text }];
  }

  /** Frees the guards. May be called twice. */
  close(): void {
    for (const splitter of this.#splitters.values()) splitter.flush((delta) => this.#keep(delta));
    for (const guard of this.#guards.values()) guard.close();
    this.#splitters.clear();
    this.#guards.clear();
    this.#writing.clear();
  }

  #guardText({ lane, text }: Delta): void {
    let splitter = this.#splitters.get(lane);
    if (!splitter) {
      splitter = new ThinkSplitter(lane, this.#inReasoning);
      this.#splitters.set(lane, splitter);
    }
    splitter.split(text, (piece) => this.#guard(piece));
    const kept = splitter.wasReasoning && this.#texts.get(lane);
    if (kept) kept.channel = "reasoning";
  }

  #guard(delta: Delta): void {
    this.answered ||= delta.channel !== "reasoning" && delta.text.trim() !== "";
    if (this.stop) return;
    this.#keep(delta);
    const guard = this.#guards.get(delta.lane) ?? this.#openLane(delta);
    if (delta.lane !== this.#latestLane) this.#moveTo(delta, guard);
    const verdict = guard.push(delta.text);
    if (verdict.action !== "continue" && halts(verdict)) {
      this.stop = { finding: verdict, lane: delta.lane };
    }
  }

  #moveTo({ lane, channel }: Delta, guard: LaneGuard): void {
    const choice = this.#choiceOf(lane);
    this.#latestLane = lane;
    if (!this.choices.includes(choice)) {
      if (this.choices.length >= MAX_OPEN_LANES) return;
      this.choices.push(choice);
    }
    this.#writing.set(choice, { lane, channel, guard });
  }

  #openLane({ lane, channel }: Delta): LaneGuard {
    for (const [oldest, guard] of this.#guards) {
      if (this.#guards.size < MAX_OPEN_LANES) break;
      guard.close();
      this.#guards.delete(oldest);
      this.#splitters.delete(oldest);
    }
    const guard = this.#open(channel, lane);
    this.#guards.set(lane, guard);
    return guard;
  }

  #keep(delta: Delta): void {
    if (this.#roomChars <= 0) return;
    this.#roomChars -= delta.text.length;
    const kept = this.#texts.get(delta.lane);
    if (kept) kept.text += delta.text;
    else this.#texts.set(delta.lane, { ...delta });
  }
}
