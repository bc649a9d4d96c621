// What a run has seen, and when. A hash is kept with the step at which it was learnt.

import type { ToolResult } from "../../core/agent-options.js";
import { PROGRESS } from "../../core/agent-presets.js";
import { fingerprint, hash32 } from "../fingerprint.js";
import { type Allowance, batchOf, type CallPrint } from "../read/call.js";
import { blankCounters, type Numbers } from "../read/counters.js";
import type { Lines } from "../read/lines.js";
import { mix } from "../serialize.js";
import { best, type Gain, isFresh } from "./gain.js";
import type { Memory } from "./memory.js";

export const newAges = () => ({
  /** The steps taken so far, before this turn, and before the last compaction. */
  steps: 0,
  turnStart: 0,
  compactedAt: 0,
  /** The attempts completed so far, and before the last that made progress. */
  attempts: 0,
  progressAt: 0,
  /** The same for the last that reported a change, and for the last that showed one. */
  changedAt: 0,
  movedAt: 0,
  /** The attempts completed when the last one did anything but write, think or reply. */
  usedAt: 0,
  /** The attempts from an older snapshot, which knows long results only by their lines. */
  migratedAt: 0,
});

type Ages = ReturnType<typeof newAges> & { turn: { waited: boolean; numbers?: Numbers } };
export type SeenLines = ReturnType<Recall["seeLines"]>;
export type Since = ReturnType<Recall["seeRun"]>;

export interface FileWrite {
  effect: "changed" | "unchanged" | "reverted";
  /** A hash of the path, and the path to show, when the host named the file. */
  file?: number;
  path?: string;
}

const batchKey = (call: CallPrint) => hash32(`batch ${batchOf(call)}`);

export class Recall {
  readonly #memory: Memory;
  readonly #ages: Ages;

  constructor(memory: Memory, ages: Ages) {
    this.#memory = memory;
    this.#ages = ages;
  }

  /** Keeps `value` under `key`, and returns what was there. */
  swap(key: number, value: number): number | undefined {
    const last = this.#memory.get(key);
    this.#memory.set(key, value);
    return last;
  }

  /** What seeing this adds. It is known from now on. */
  see(hash: number): Gain {
    const { steps, turnStart, compactedAt } = this.#ages;
    const learnt = this.#memory.get(hash);
    if (learnt !== undefined && learnt > turnStart) return learnt > compactedAt ? "idle" : "reread";
    this.#memory.set(hash, steps);
    return learnt === undefined ? "news" : "neutral";
  }

  /**
   * What the best line adds, leaving aside old lines with new digits. `fresh` holds the places of
   * those and of the `unseen` others, and `inBody` says that one of those is no header or footer.
   * `layout` is a hash of the old lines in their order. A line that is in `unquoted` is only as
   * new as the hash that it maps to.
   */
  seeLines({ lines, shapes }: Lines, unquoted?: Map<number, number>) {
    let gain = "idle" as Gain;
    let unseen = 0;
    const fresh: number[] = [];
    let inBody = false;
    let layout = 0;
    for (let at = 0; at < lines.length; at++) {
      const line = lines[at] as number;
      const bare = unquoted?.get(line);
      const shape = shapes[at];
      let seen = this.see(line);
      if (seen !== "news") layout = mix(layout, line);
      if (seen === "news" && bare) seen = this.see(bare);
      if (seen === "news") fresh.push(at);
      if (seen === "news" && shape && this.see(shape) !== "news") {
        inBody ||= Math.min(at, lines.length - 1 - at) >= PROGRESS.frameLines;
        continue;
      }
      if (seen === "news") unseen++;
      if (seen !== gain) gain = best(gain, seen);
    }
    return { gain, unseen, fresh, inBody, layout };
  }

  /** Notes that all of a file was written, and says whether its last content was never used. */
  seeOverwrite(target: number | undefined): boolean {
    const { attempts, usedAt } = this.#ages;
    return (this.swap(hash32(`wrote ${target}`), attempts + 1) ?? 0) > usedAt;
  }

  /** Notes that the call is running, and says what has come since it last ran. */
  seeRun(id: string) {
    const { attempts, progressAt, changedAt, movedAt, migratedAt, turn } = this.#ages;
    const ran = this.swap(hash32(`ran ${id}`), attempts) ?? 0;
    return {
      waited: turn.waited,
      nothing: ran === attempts - 1,
      progress: progressAt > ran && attempts - progressAt <= PROGRESS.checkSteps,
      change: changedAt > ran,
      moved: movedAt > ran,
      migration: migratedAt > ran,
    };
  }

  /** What blanks the step counters in this call's result. */
  counterMask({ id, manner }: CallPrint): ((text: string) => string) | undefined {
    if (manner === "reply") return undefined;
    const { turn } = this.#ages;
    const last = turn.numbers;
    const now = { call: id, seen: [], counters: [] };
    turn.numbers = now;
    return (text) => blankCounters(text, last, now);
  }

  /** Notes that a call succeeded with progress. */
  seeSuccess(call: CallPrint): void {
    this.#memory.set(batchKey(call), this.#ages.steps);
  }

  /** Whether a call of the same batch has done so in this turn. */
  hasThrived(call: CallPrint): boolean {
    return (this.#memory.get(batchKey(call)) ?? 0) > this.#ages.turnStart;
  }

  /** Takes calls from this turn's allowance, and says whether there was one to take. */
  spend({ key, calls }: Allowance, taken = 1): boolean {
    const hash = hash32(`spent ${this.#ages.turnStart} ${key}`);
    const spent = this.#memory.get(hash) ?? 0;
    this.#memory.set(hash, spent + taken);
    return spent < calls;
  }

  /** What became of a file, if the host gave enough to tell. */
  seeFile({ path, hash, hashBefore }: NonNullable<ToolResult["file"]>): FileWrite | undefined {
    if (!hash) return undefined;
    const file = hash32(fingerprint(path));
    const content = (given: string) => hash32(fingerprint([path, given]));
    const before = hashBefore ? content(hashBefore) : this.#memory.get(file);
    const after = content(hash);
    if (before !== undefined) this.see(before);
    this.#memory.set(file, after);
    if (before === after) return { effect: "unchanged", file };
    return { effect: isFresh(this.see(after)) ? "changed" : "reverted", file };
  }
}
