import type { Options } from "../core/options.js";
import type { Knob } from "./knobs.js";
import type { Effect, Sweep, Trials } from "./sweep.js";

/** A value for each limit that changes. */
type KnobValues = Map<Knob, number>;

export interface Recommendation {
  options: Options;
  changes: { setting: string; from: number; to: number }[];
  outcome: Effect;
}

/** A change that catches no more loops must save this much more, or it is only fitting noise. */
const LEAST_GAIN = 1.02;

const apply = (base: Options, choice: KnobValues): Options =>
  [...choice].reduce((options, [knob, value]) => knob.set(options, value), base);

/**
 * A greedy search for the limits that catch the most while stopping at most `allowed` healthy runs.
 * Every outcome that it acts on is measured with all the changes together.
 */
class Search {
  readonly #trials: Trials;
  readonly #base: Options;
  readonly #allowed: number;
  choice: KnobValues = new Map();
  outcome: Effect;

  constructor(trials: Trials, base: Options, allowed: number, baseline: Effect) {
    this.#trials = trials;
    this.#base = base;
    this.#allowed = allowed;
    this.outcome = baseline;
  }

  fits({ healthyStopped }: Effect): boolean {
    return healthyStopped <= this.#allowed;
  }

  gains(outcome: Effect): boolean {
    const { kind } = this.#trials.group;
    const saved = kind === "agent" ? "savedSteps" : "savedBytes";
    const moreCaught = outcome.loopsCaught - this.outcome.loopsCaught;
    const moreSaved = moreCaught === 0 && outcome[saved] > this.outcome[saved] * LEAST_GAIN;
    return moreCaught > 0 || moreSaved;
  }

  /** Two rules may stop the same healthy run, so loosening one limit at a time could show nothing. */
  async loosenAll(knobs: Knob[]): Promise<void> {
    const looser = (knob: Knob) => knob.values.filter((value) => value > knob.current);
    const movable = knobs.filter((knob) => knob.loosens && looser(knob).length > 0);
    const rungs = Math.max(0, ...movable.map((knob) => looser(knob).length));
    for (let rung = 1; rung <= rungs && !this.fits(this.outcome); rung++) {
      this.choice = new Map(
        movable.map((knob) => [knob, Math.max(...looser(knob).slice(0, rung))]),
      );
      this.outcome = await this.#measure(this.choice);
    }
  }

  /** Takes the first of `values` that fits, if it is `wanted`. */
  async move(knob: Knob, values: number[], wanted: (outcome: Effect) => boolean): Promise<void> {
    for (const value of values) {
      const choice = new Map(this.choice).set(knob, value);
      const outcome = await this.#measure(choice);
      if (!this.fits(outcome)) continue;
      if (wanted(outcome)) [this.choice, this.outcome] = [choice, outcome];
      return;
    }
  }

  #measure(choice: KnobValues): Promise<Effect> {
    return this.#trials.outcome(apply(this.#base, choice), this.#allowed);
  }
}

const byMerit = (a: Effect, b: Effect): number =>
  b.loopsCaught - a.loopsCaught || b.savedSteps - a.savedSteps || b.savedBytes - a.savedBytes;

/** `undefined` if no values in the sweeps stop as few healthy runs as `allowed`. */
export async function recommend(
  trials: Trials,
  base: Options,
  baseline: Effect,
  sweeps: Sweep[],
  allowed: number,
): Promise<Recommendation | undefined> {
  const search = new Search(trials, base, allowed, baseline);
  await search.loosenAll(sweeps.map(({ knob }) => knob));
  if (!search.fits(search.outcome)) return undefined;

  // Put back each limit that did not need loosening, or as much of it as fits.
  for (const [knob, loosened] of search.choice) {
    const between = knob.values.filter((value) => value >= knob.current && value < loosened);
    await search.move(knob, between, () => true);
  }

  // Then try the values that did best by themselves, those that cost no healthy run first.
  const isFree = (row: Effect) => row.healthyStopped <= baseline.healthyStopped;
  const candidates = sweeps
    .flatMap(({ knob, rows }) => rows.map((row) => ({ knob, row })))
    .filter(({ row }) => byMerit(row, baseline) < 0 && (search.fits(row) || isFree(row)))
    .sort((a, b) => Number(isFree(b.row)) - Number(isFree(a.row)) || byMerit(a.row, b.row));
  // Without labelled loops, nothing shows that a tighter limit would do any good.
  for (const { knob, row } of trials.group.loops.length > 0 ? candidates : []) {
    const outdone = knob.loosens && row.value >= (search.choice.get(knob) ?? knob.current);
    if (!outdone) await search.move(knob, [row.value], (outcome) => search.gains(outcome));
  }

  const changes = [...search.choice]
    .filter(([knob, value]) => value !== knob.current)
    .map(([knob, to]) => ({ setting: knob.name, from: knob.current, to }));
  return { options: apply(base, search.choice), changes, outcome: search.outcome };
}
