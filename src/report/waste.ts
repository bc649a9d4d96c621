import { family, type RunResult } from "../scan/result.js";

/** What a guard would have saved of a run and its sub-agents. */
export interface Waste {
  steps: number;
  bytes: number;
  stopped: number;
  endInLoop: number;
  findings: number;
}

export function wasteOf(root: RunResult): Waste {
  const runs = family(root);
  const sum = (of: (run: RunResult) => number) => runs.reduce((total, run) => total + of(run), 0);
  return {
    steps: sum((run) => run.savedSteps),
    bytes: sum((run) => run.savedBytes),
    stopped: sum((run) => Number(run.stopped)),
    endInLoop: sum((run) => Number(run.endsInLoop)),
    findings: sum((run) => run.findings.length),
  };
}

/** The most wasteful first. */
export const byWaste = (a: Waste, b: Waste): number =>
  b.steps - a.steps ||
  b.bytes - a.bytes ||
  b.stopped - a.stopped ||
  b.endInLoop - a.endInLoop ||
  b.findings - a.findings;

/** Sorting at every item would be quadratic, so a shortlist may overflow by this much first. */
const SLACK = 1.25;

/** The most wasteful of any number of items that fit within a total weight. */
export class Shortlist<Item> {
  readonly #capacity: number;
  #entries: { item: Item; waste: Waste; weight: number }[] = [];
  #weight = 0;
  /** The most wasteful of those that did not fit. */
  #bar: Waste | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** False for an item that is sure to be left out, and so need not be made. */
  wants(waste: Waste): boolean {
    return !this.#bar || byWaste(waste, this.#bar) < 0;
  }

  add(item: Item, waste: Waste, weight = 1): void {
    if (!this.wants(waste)) return;
    this.#entries.push({ item, waste, weight });
    this.#weight += weight;
    if (this.#weight > SLACK * this.#capacity) this.#trim();
  }

  /** The most wasteful first, and otherwise in the order of their coming. */
  items(): Item[] {
    this.#trim();
    return this.#entries.map(({ item }) => item);
  }

  #trim(): void {
    this.#entries.sort((a, b) => byWaste(a.waste, b.waste));
    while (this.#weight > this.#capacity) {
      const dropped = this.#entries.pop();
      this.#weight -= dropped?.weight ?? 0;
      this.#bar = dropped?.waste;
    }
  }
}
