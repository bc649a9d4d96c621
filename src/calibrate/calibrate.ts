import { CONFIG_VERSION, type Options } from "../core/options.js";
import { type Baseline, deriveBaseline, withBaseline } from "./baseline.js";
import { hitsAllowed, interval, trialsNeeded } from "./interval.js";
import type { Knob } from "./knobs.js";
import { type Recommendation, recommend } from "./recommend.js";
import type { Group } from "./samples.js";
import { type Effect, type Sweep, Trials } from "./sweep.js";

/** With the 95% interval of the share of healthy runs that are stopped. */
export type Measured = Effect & { falseStops: [low: number, high: number] };

export type CalibrationAdvice =
  | { status: "recommended"; changes: Recommendation["changes"]; outcome: Measured }
  | { status: "too-few"; healthyNeeded: number }
  | { status: "out-of-reach"; stopsAllowed: number };

export interface GroupCalibration extends Pick<Group, "kind" | "presumed" | "leftOut"> {
  healthy: number;
  loops: number;
  /** Of which the savings are a part. */
  bytes: number;
  steps: number;
  baseline: Measured;
  sweeps: { setting: string; current: number; rows: ({ value: number } & Measured)[] }[];
  advice: CalibrationAdvice;
}

/** It is also the output of `--json`. */
export interface Calibration {
  /** Rises only when an older reader would misread it. */
  version: 1;
  falseStopRate: number;
  groups: GroupCalibration[];
  /** For the `baseline` rule. Absent without enough healthy agent runs, or if the rule is off. */
  stepBaseline?: Baseline;
  /** Absent if there is neither a recommendation nor a baseline. */
  config?: Options;
}

interface Task {
  groups: Group[];
  knobs: Knob[];
  options: Options;
  falseStopRate: number;
  /** Called for each replay, with what is being done. */
  onProgress(status: string): void;
}

async function calibrateGroup(group: Group, { knobs, options, falseStopRate, onProgress }: Task) {
  let status = "the current settings";
  const trials = new Trials(group, () => onProgress(status));
  const healthy = group.healthy.length;
  const measured = <T extends Effect>(outcome: T) => ({
    ...outcome,
    falseStops: interval(outcome.healthyStopped, healthy),
  });
  const baseline = await trials.outcome(options);
  const sweeps: Sweep[] = [];
  for (const [index, knob] of knobs.entries()) {
    status = `${knob.name}, ${index + 1} of ${knobs.length}`;
    sweeps.push(await trials.sweep(options, knob));
  }
  status = "the best values together";
  const stopsAllowed = hitsAllowed(healthy, falseStopRate);
  const best =
    stopsAllowed < 0 ? undefined : await recommend(trials, options, baseline, sweeps, stopsAllowed);
  let advice: CalibrationAdvice = { status: "out-of-reach", stopsAllowed };
  if (stopsAllowed < 0) advice = { status: "too-few", healthyNeeded: trialsNeeded(falseStopRate) };
  if (best)
    advice = { status: "recommended", changes: best.changes, outcome: measured(best.outcome) };
  const calibration: GroupCalibration = {
    ...group,
    healthy,
    loops: group.loops.length,
    ...(await trials.totals()),
    baseline: measured(baseline),
    sweeps: sweeps.map(({ knob, rows }) => ({
      setting: knob.name,
      current: knob.current,
      rows: rows.map(measured),
    })),
    advice,
  };
  return { calibration, options: best?.options };
}

/** Stream limits are set on the generations if there are any, and agent limits then on the runs. */
export async function calibrate(task: Task): Promise<Calibration> {
  const groups: GroupCalibration[] = [];
  let config: Options | undefined;
  for (const group of task.groups) {
    const knobs = task.knobs.filter(({ isStream }) =>
      isStream ? group === task.groups[0] : group.kind === "agent",
    );
    const { calibration, options } = await calibrateGroup(group, {
      ...task,
      knobs,
      options: config ?? task.options,
    });
    groups.push(calibration);
    config = options ?? config;
  }
  const { falseStopRate, options } = task;
  const runs = task.groups.find(({ kind }) => kind === "agent")?.healthy ?? [];
  // It only ever warns, so it needs no support from the false-stop rate.
  const stepBaseline = options.rules?.baseline === false ? undefined : deriveBaseline(runs);
  if (stepBaseline) config = withBaseline(config ?? options, stepBaseline);
  return {
    version: 1,
    falseStopRate,
    groups,
    stepBaseline,
    config: config && { version: CONFIG_VERSION, ...config },
  };
}
