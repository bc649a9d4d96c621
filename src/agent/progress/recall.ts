// What a run has seen, and when. A hash is kept with the step at which it was learnt.

import type { ToolResult } from "../../core/agent-options.js";
import { PROGRESS } from "../../core/agent-presets.js";
import { fingerprint, hash32 } from "../fingerprint.js";
import { type Allowance, batchOf, type Call } from "../read/call.js";
import type { Lines } from "../read/lines.js";
import { mix } from "../serialize.js";
import { best, type Gain, isFresh } from "./gain.js";
import type { Memory } from "./memory.js";

export interface Ages {
  /** The steps taken so far, before this turn, and before the last compaction. */
  steps: number;
  turnStart: number;
  compactedAt: number;
  /** The attempts completed so far, and before the last that made progress or changed state. */
  attempts: number;
  progressAt: number;
  changedAt: number;
  /** The attempts completed when the last one did anything but write, think or reply. */
  usedAt: number;
}

export interface FileWrite {
  effect: "changed" | "unchanged" | "reverted";
  /** A hash of the path, and the path to show, when the host named the file. */
  file?: number;
  path?: string;
}

const batchKey = (call: Call) => hash32(`batch ${batchOf(call)}`);

export class Recall {
  readonly #memory: Memory;
  readonly #ages: Ages;

  constructor(memory: Memory, ages: Ages) {
    this.#memory = memory;
    this.#ages = ages;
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
   * What the best line adds, leaving aside the `renumbered`: old lines with new digits. `inBody` says
   * that one of those is neither a header nor a footer, and `layout` is a hash of the old lines in
   * their order. A line that is in `unquoted` is only as new as the hash that it maps to.
   */
  seeLines({ lines, shapes }: Lines, unquoted?: Map<number, number>) {
    let gain: Gain = "idle";
    let unseen = 0;
    let renumbered = 0;
    let inBody = false;
    let layout = 0;
    for (let at = 0; at < lines.length; at++) {
      const line = lines[at] as number;
      const bare = unquoted?.get(line);
      const shape = shapes[at];
      let seen = this.see(line);
      if (seen !== "news") layout = mix(layout, line);
      if (seen === "news" && bare) seen = this.see(bare);
      if (seen === "news" && shape && this.see(shape) !== "news") {
        renumbered++;
        inBody ||= Math.min(at, lines.length - 1 - at) >= PROGRESS.frameLines;
        continue;
      }
      if (seen === "news") unseen++;
      if (seen !== gain) gain = best(gain, seen);
    }
    return { gain, unseen, renumbered, inBody, layout };
  }

  /** Notes that all of a file was written, and says whether its last content was never used. */
  seeOverwrite(target: number | undefined): boolean {
    const key = hash32(`wrote ${target}`);
    const wrote = this.#memory.get(key) ?? 0;
    const { attempts, usedAt } = this.#ages;
    this.#memory.set(key, attempts + 1);
    return wrote > usedAt;
  }

  /** Notes that the call is running, and says what has come since it last ran. */
  seeRun(id: string): { progress: boolean; change: boolean } {
    const key = hash32(`ran ${id}`);
    const ran = this.#memory.get(key) ?? 0;
    const { attempts, progressAt, changedAt } = this.#ages;
    this.#memory.set(key, attempts);
    const recent = attempts - progressAt <= PROGRESS.checkSteps;
    return { progress: progressAt > ran && recent, change: changedAt > ran };
  }

  /** Notes a tool's answer, and says whether it differs from the one before. */
  seeAnswer({ tool }: Call, answer: number): boolean {
    const key = hash32(`answered ${tool}`);
    const last = this.#memory.get(key);
    this.#memory.set(key, answer);
    return last !== undefined && last !== answer;
  }

  /** Notes that a call succeeded with progress. */
  seeSuccess(call: Call): void {
    this.#memory.set(batchKey(call), this.#ages.steps);
  }

  /** Whether a call of the same batch has done so in this turn. */
  hasThrived(call: Call): boolean {
    return (this.#memory.get(batchKey(call)) ?? 0) > this.#ages.turnStart;
  }

  /** Takes one call from this turn's allowance, and says whether there was one to take. */
  spend({ key, calls }: Allowance): boolean {
    const hash = hash32(`spent ${this.#ages.turnStart} ${key}`);
    const spent = this.#memory.get(hash) ?? 0;
    this.#memory.set(hash, spent + 1);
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
