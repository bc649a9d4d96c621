import type { Options } from "../core/options.js";
import { replay } from "../scan/run.js";
import type { Knob } from "./knobs.js";
import type { Group, Sample } from "./samples.js";

/** What one set of options does to a group. */
export interface Effect {
  healthyStopped: number;
  loopsCaught: number;
  /** From the loops; where none is labelled, from every run. */
  savedBytes: number;
  savedSteps: number;
}

export interface Sweep {
  knob: Knob;
  rows: ({ value: number } & Effect)[];
}

/** Replays a group under any options. */
export class Trials {
  readonly group: Group;
  readonly #onReplay: () => void;
  readonly #loops: Set<Sample>;

  constructor(group: Group, onReplay: () => void) {
    this.group = group;
    this.#onReplay = onReplay;
    this.#loops = new Set(group.loops);
  }

  /** The bytes and steps of which an outcome's savings are a part. */
  async totals(): Promise<{ bytes: number; steps: number }> {
    const totals = { bytes: 0, steps: 0 };
    const { loops, healthy } = this.group;
    for (const sample of loops.length > 0 ? loops : healthy) {
      const { bytes, steps } = await replay(sample, {});
      totals.bytes += bytes;
      totals.steps += steps;
    }
    return totals;
  }

  /** Gives up, with the count so far, once more than `allowed` healthy runs are stopped. */
  async outcome(options: Options, allowed = Infinity): Promise<Effect> {
    return (await this.#try(options, this.#all(), allowed)).outcome;
  }

  async sweep(base: Options, knob: Knob): Promise<Sweep> {
    const rows: Sweep["rows"] = [];
    let samples = this.#all();
    for (const value of knob.values) {
      const { outcome, stopped } = await this.#try(knob.set(base, value), samples, Infinity);
      rows.push({ value, ...outcome });
      // What a tighter limit let through, a looser one will too.
      if (knob.loosens) samples = stopped;
    }
    return { knob, rows };
  }

  #all(): Sample[] {
    return [...this.group.healthy, ...this.group.loops];
  }

  async #try(options: Options, samples: Sample[], allowed: number) {
    const outcome: Effect = { healthyStopped: 0, loopsCaught: 0, savedBytes: 0, savedSteps: 0 };
    const stopped: Sample[] = [];
    for (const sample of samples) {
      this.#onReplay();
      const result = await replay(sample, options);
      if (!result.stopped) continue;
      stopped.push(sample);
      const isLoop = this.#loops.has(sample);
      outcome[isLoop ? "loopsCaught" : "healthyStopped"]++;
      if (isLoop || this.#loops.size === 0) {
        outcome.savedBytes += result.savedBytes;
        outcome.savedSteps += result.savedSteps;
      }
      if (outcome.healthyStopped > allowed) break;
    }
    return { outcome, stopped };
  }
}
