import { Slot } from "../engine/slot";
import { Counter } from "./counter";
import { Drift } from "./drift";
import { DuplicateLines } from "./duplicate-lines";
import { Grid } from "./grid";
import { GrowingRuns } from "./growing-runs";
import { PassBudget } from "./pass-budget";
import { Period } from "./period";
import { Phrases } from "./phrases";
import { RunOn } from "./run-on";
import { Stutter } from "./stutter";

/** The list of rules. Of two that would stop at one offset, the earlier does. */
export function watchRules(slot: Slot): void {
  slot.watch<Period>("period");
  // So far the list holds that rule or nothing.
  slot.period = changetype<Period | null>(slot.rules);
  slot.watch<Drift>("drift");
  slot.glance<Counter>("counter");
  slot.glance<Phrases>("phrases");
  slot.glance<Stutter>("stutter");
  slot.glance<RunOn>("run-on");
  slot.glance<GrowingRuns>("growing-runs");
  slot.watch<Grid>("grid");
  slot.watch<DuplicateLines>("duplicate-lines");
  slot.watch<PassBudget>("pass-budget");
}
