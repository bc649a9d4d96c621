// What a run has seen, and when. A hash is kept with the step at which it was learnt.

import type { ToolResult } from "../core/agent-options.js";
import { PROGRESS } from "../core/agent-presets.js";
import { fingerprint, hash32 } from "./fingerprint.js";
import { best, type Gain, isFresh } from "./gain.js";
import type { Memory } from "./memory.js";
import type { Output } from "./output.js";

export interface Ages {
  /** The steps taken so far, before this turn, and before the last compaction. */
  steps: number;
  turnStart: number;
  compactedAt: number;
  /** The attempts completed so far, and before the last that made progress. */
  attempts: number;
  progressAt: number;
}

export interface Write {
  effect: "changed" | "unchanged" | "reverted";
  /** A hash of the path, and the path to show, when the host named the file. */
  file?: number;
  path?: string;
}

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

  /** What the best line adds, leaving aside the `renumbered`: old lines with new digits. */
  seeLines({ lines, shapes }: Output): { gain: Gain; renumbered: number } {
    let gain: Gain = "idle";
    let renumbered = 0;
    lines.forEach((line, index) => {
      const seen = this.see(line);
      const shape = shapes[index];
      if (seen === "news" && shape && this.see(shape) !== "news") renumbered++;
      else if (seen !== gain) gain = best(gain, seen);
    });
    return { gain, renumbered };
  }

  /** Notes that the call is running, and says whether recent progress came after its last run. */
  seeRun(id: string): boolean {
    const key = hash32(`ran ${id}`);
    const ran = this.#memory.get(key) ?? 0;
    const { attempts, progressAt } = this.#ages;
    this.#memory.set(key, attempts);
    return progressAt > ran && attempts - progressAt <= PROGRESS.checkSteps;
  }

  /** What became of a file, if the host gave enough to tell. */
  seeFile({ path, hash, hashBefore }: NonNullable<ToolResult["file"]>): Write | undefined {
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
