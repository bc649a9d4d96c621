import type { AgentStream } from "../agent/run/passes.js";
import type { Channel } from "../core/stream-presets.js";
import { CONTINUE, isStreamFinding, type Verdict } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import { PassGuard } from "../reply/pass-guard.js";
import { Excerpt } from "./excerpt.js";

type TextOrBytes = string | Uint8Array;

const encoder = new TextEncoder();
const bytesOf = (chunk: TextOrBytes) => (typeof chunk === "string" ? encoder.encode(chunk) : chunk);

interface ScannedLane {
  push(chunk: TextOrBytes): Verdict;
  close(): void;
}

/** One generation by the model. Unlike a live guard it reads on after a stop, to count what was saved. */
export class ScannedPass {
  bytes = 0;
  stopped = false;
  /** The text of the lane that is being pushed to, if text is kept. */
  excerpt: Excerpt | undefined;
  readonly #openGuard: (channel?: Channel) => AgentStream;
  readonly #keepText: boolean;
  #lanes: PassGuard | undefined;
  #raw: ScannedLane | undefined;
  #guardedBytes = 0;
  /** Of the lane that was pushed to last. */
  #guard: AgentStream | undefined;
  #wholeTexts = 0;

  constructor(openGuard: (channel?: Channel) => AgentStream, keepText: boolean) {
    this.#openGuard = openGuard;
    this.#keepText = keepText;
  }

  get savedBytes(): number {
    return this.stopped ? this.bytes - this.#guardedBytes : 0;
  }

  pushRaw(chunk: TextOrBytes): void {
    const bytes = bytesOf(chunk);
    this.bytes += bytes.length;
    this.#raw ??= this.#openLane();
    this.#raw.push(bytes);
  }

  /** Without a `lane`, the text is whole and gets a guard of its own. */
  push({
    lane = `#${this.#wholeTexts++}`,
    channel,
    text,
  }: Omit<Delta, "lane"> & Partial<Delta>): void {
    this.bytes += bytesOf(text).length;
    this.#lanes ??= new PassGuard((laneChannel) => this.#openLane(laneChannel));
    this.#lanes.push([{ lane, channel, text }]);
  }

  /** Asks only the lane that was being written: any other was left of the model's own accord. */
  cutOff(): Verdict {
    return this.#guard?.cutOff() ?? CONTINUE;
  }

  close(): void {
    this.#lanes?.close();
    this.#raw?.close();
  }

  #openLane(channel?: Channel): ScannedLane {
    // To an agent guard, a stream opened after a stop would be the next pass, and a healthy one.
    const guard = this.stopped ? undefined : this.#openGuard(channel);
    const excerpt = guard && this.#keepText ? new Excerpt() : undefined;
    const push = (chunk: TextOrBytes) => {
      excerpt?.add(bytesOf(chunk));
      if (!guard || this.stopped) return CONTINUE;
      this.excerpt = excerpt;
      this.#guard = guard;
      const before = guard.bytes;
      const verdict = guard.push(chunk);
      this.stopped = verdict.action === "stop";
      const cut = verdict.action === "stop" && isStreamFinding(verdict);
      this.#guardedBytes += (cut ? verdict.evidence.offset : guard.bytes) - before;
      return CONTINUE;
    };
    return { push, close: () => guard?.close() };
  }
}
