// Derives the `baseline` rule's setting from a user's own healthy runs.

import { bringsNews } from "../conversation/notes.js";
import type { Options } from "../core/options.js";
import type { Entry } from "../transcripts/format.js";

/** With fewer stretches than this, the longest says too little of the next. */
export const MIN_STRETCHES = 5;
/** The share of healthy stretches that the baseline covers. Steps have a long tail. */
const COVERED = 0.9;

export interface Baseline {
  usualSteps: number;
  /** How many stretches of work it was derived from. */
  stretches: number;
  /** What lies at their ends: milestones, or a person's messages in runs that have none. */
  between: "milestones" | "messages";
}

type Entries = readonly Entry[];

/** A call, or a reply after which the harness told the model to go on. */
function isStep(entry: Entry, before: Entry | undefined): boolean {
  return entry.kind === "call" || (before?.kind === "text" && tellsToGoOn(entry));
}

const tellsToGoOn = (entry: Entry) =>
  entry.kind === "feedback" || (entry.kind === "note" && !bringsNews(entry.text));

/** The steps that led up to each entry of this kind, and last those after the final one. */
function stepsBetween(entries: Entries, boundary: Entry["kind"]): number[] {
  const stretches: number[] = [];
  let steps = 0;
  for (const [at, entry] of entries.entries()) {
    if (isStep(entry, entries[at - 1])) steps++;
    if (entry.kind !== boundary) continue;
    stretches.push(steps);
    steps = 0;
  }
  return [...stretches, steps];
}

/** Undefined if the runs hold fewer than `MIN_STRETCHES` stretches with a step in them. */
export function deriveBaseline(healthy: readonly { entries: Entries }[]): Baseline | undefined {
  const runs = healthy.map(({ entries }) => entries);
  const marked = runs.filter((entries) => entries.some(({ kind }) => kind === "milestone"));
  // What follows a run's last milestone never reached another, so it measures nothing.
  const all =
    marked.length > 0
      ? marked.flatMap((entries) => stepsBetween(entries, "milestone").slice(0, -1))
      : runs.flatMap((entries) => stepsBetween(entries, "user"));
  const lengths = all.filter((steps) => steps > 0).sort((a, b) => a - b);
  if (lengths.length < MIN_STRETCHES) return undefined;
  return {
    usualSteps: lengths[Math.ceil(COVERED * lengths.length) - 1] as number,
    stretches: lengths.length,
    between: marked.length > 0 ? "milestones" : "messages",
  };
}

/** Switches the rule on with this baseline, unless the options have switched it off. */
export function withBaseline(options: Options, { usualSteps }: Baseline): Options {
  const given = options.rules?.baseline;
  if (given === false) return options;
  return { ...options, rules: { ...options.rules, baseline: { ...given, usualSteps } } };
}
