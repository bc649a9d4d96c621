// Judges what a step added, by comparing its output with what the run has already seen.

import type { StepRef } from "../core/agent-evidence.js";
import type { ToolResult } from "../core/agent-options.js";
import { CAPS } from "../core/agent-presets.js";
import { type ErrorPrint, errorText, hasFailed, printError } from "./failure.js";
import { fingerprint, hash32 } from "./fingerprint.js";
import type { Memory } from "./memory.js";
import { type Output, readOutput } from "./output.js";
import type { Call } from "./tools.js";
import { excerpt } from "./util.js";

/**
 * From the most to the least that a step can add:
 * - `news`: output that the run had not seen
 * - `change`: an action that succeeded with new arguments, or a file with a new content
 * - `neutral`: a new thought, or output last seen before a person spoke
 * - `empty`: a new question with an empty or stock answer
 * - `reread`: output that a compaction dropped
 * - `idle`: nothing
 */
export const GAINS = ["news", "change", "neutral", "empty", "reread", "idle"] as const;
export type Gain = (typeof GAINS)[number];

export const isProgress = (gain: Gain): boolean => gain === "news" || gain === "change";

export interface Write {
  effect: "changed" | "unchanged" | "reverted";
  /** A hash of the path, and the path to show, when the host named the file. */
  file?: number;
  path?: string;
}

/** A call with its result: plain JSON, with no content but its samples. */
export interface Step extends Call {
  ref: StepRef;
  raw: string;
  masked: string;
  gain: Gain;
  newArgs: boolean;
  write?: Write;
  error?: ErrorPrint;
  sample?: string;
}

/** Memory holds the step at which each thing was learnt; these steps divide it into ages. */
export interface Ages {
  steps: number;
  turnStart: number;
  compactedAt: number;
}

/** Output this short is an answer to a question, not content. */
const ANSWER_CHARS = 300;
const NO_MATCH = /^\W*(?:no|0|zero) (?:\w+ )?(?:results?|match|files?|hits|items|entries)|^\W*$/i;
/** Output with fewer new lines than this, all of them old lines with new numbers, is a re-read. */
const FRAME_SHARE = 0.25;

class Recall {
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

  /** What the best line adds. With `framed`, a header such as "lines 5-60 of 200" adds nothing. */
  seeLines({ lines, shapes }: Output, framed: boolean): Gain {
    let gain: Gain = "idle";
    let renumbered = 0;
    lines.forEach((line, index) => {
      const seen = this.see(line);
      if (seen === "news" && this.see(shapes[index] as number) !== "news") renumbered++;
      else if (seen !== "idle") gain = best(gain, seen);
    });
    return renumbered > (framed ? lines.length * FRAME_SHARE : 0) ? "news" : gain;
  }

  /** What a write did to its file, if the host gave enough to tell. */
  seeFile({ path, hash, hashBefore }: NonNullable<ToolResult["file"]>): Write | undefined {
    if (hash === undefined) return undefined;
    const file = hash32(fingerprint(path));
    const content = (given: string) => hash32(fingerprint([path, given]));
    const before = hashBefore === undefined ? this.#memory.get(file) : content(hashBefore);
    const after = content(hash);
    if (before !== undefined) this.see(before);
    this.#memory.set(file, after);
    if (before === after) return { effect: "unchanged", file };
    const seen = this.see(after);
    return { effect: seen === "news" || seen === "neutral" ? "changed" : "reverted", file };
  }
}

export const best = (first: Gain, second: Gain): Gain =>
  GAINS.indexOf(first) <= GAINS.indexOf(second) ? first : second;

export function judgeStep(
  call: Call,
  ref: StepRef,
  result: ToolResult,
  memory: Memory,
  ages: Ages,
  redact: boolean,
): Step {
  const recall = new Recall(memory, ages);
  const output = readOutput(result.output);
  const { category } = call;
  const reading = category === "exploration";
  const nothing = output.ends.length < ANSWER_CHARS && NO_MATCH.test(output.ends);
  // A search that finds nothing exits with 1, and has not failed.
  const failed =
    hasFailed(result, output.ends, reading) && !(reading && nothing && !result.isError);
  const error = failed ? errorText(output.ends) : undefined;
  const print = error === undefined ? undefined : printError(error, output.ends);

  const args = recall.see(hash32(call.id));
  const newArgs = args === "news" || args === "neutral";
  const content = recall.seeLines(output, failed || (reading && newArgs));
  const file = result.file && !failed ? recall.seeFile(result.file) : undefined;
  const acted = !failed && !reading && category !== "plan" && category !== "wait";
  let write = reading ? undefined : file;
  if (acted && newArgs && category === "action") write ??= { effect: "changed" };
  if (write?.file !== undefined && !redact)
    write.path = excerpt(String(result.file?.path), CAPS.sampleChars);

  function gain(): Gain {
    if (write?.file !== undefined)
      return write.effect === "changed" ? best(content, "change") : "idle";
    if (print) {
      const cause = recall.see(hash32(JSON.stringify(print)));
      return nothing && newArgs ? "empty" : best(cause, content);
    }
    if (category === "plan") return newArgs ? "neutral" : "idle";
    if (acted && newArgs) return best(content, args === "news" ? "change" : "neutral");
    const outcome = recall.see(hash32(call.id + output.masked));
    if (nothing) return newArgs ? "empty" : best(outcome === "news" ? "empty" : outcome, "idle");
    if (outcome === "news" && output.ends.length < ANSWER_CHARS) return best(content, "empty");
    return content;
  }

  const gained = gain();
  return {
    ...call,
    ref,
    raw: output.raw,
    masked: output.masked,
    // Failing or acting as before the compaction is not reading what it dropped.
    gain: gained === "reread" && (failed || category === "action") ? "idle" : gained,
    newArgs,
    write,
    error: print,
    sample: redact ? undefined : excerpt(error ?? output.ends, CAPS.sampleChars),
  };
}
