import type { Baseline } from "../calibrate/baseline.js";
import type { Calibration, GroupCalibration, Measured } from "../calibrate/calibrate.js";
import { count, number, percent, size } from "../scan/wording.js";

function limitText(setting: string, value: number): string {
  if (value === Infinity) return "none";
  if (!/Bytes\b/.test(setting)) return number(value);
  return value % 512 === 0 && value < 2 ** 20 ? size(value) : `${number(value)} B`;
}

/** The first column is set to the left, and the rest to the right. */
function table(rows: string[][]): string[] {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    column ? cell.padStart(width(column)) : cell.padEnd(width(column));
  return rows.map((row) => `  ${row.map(pad).join("   ")}`);
}

function outcomeTable(
  group: GroupCalibration,
  rows: [name: string, outcome: Measured][],
): string[] {
  const { loops, healthy, bytes, steps, presumed, kind } = group;
  const share = (part: number, whole: number, text = number(part)) =>
    `${text} (${percent(part / whole)})`;
  const columns: [title: string | false, cell: (outcome: Measured) => string][] = [
    [loops > 0 && "loops caught", ({ loopsCaught }) => share(loopsCaught, loops)],
    [
      presumed ? "unlabelled stopped" : "healthy stopped",
      ({ healthyStopped }) => share(healthyStopped, healthy),
    ],
    ["95% interval", ({ falseStops }) => falseStops.map(percent).join(" to ")],
    ["bytes saved", ({ savedBytes }) => share(savedBytes, bytes, size(savedBytes))],
    [kind === "agent" && "steps saved", ({ savedSteps }) => share(savedSteps, steps)],
  ];
  const shown = columns.filter(([title]) => title);
  return table([
    ["", ...shown.map(([title]) => String(title))],
    ...rows.map(([name, outcome]) => [name, ...shown.map(([, cell]) => cell(outcome))]),
  ]);
}

function sweepLines(group: GroupCalibration, always: boolean): string[] {
  const effect = (row: Measured) =>
    [row.loopsCaught, row.healthyStopped, row.savedBytes, row.savedSteps].join();
  const flat = group.sweeps.filter(({ rows }) => !always && new Set(rows.map(effect)).size === 1);
  const tables = group.sweeps
    .filter((sweep) => !flat.includes(sweep))
    .flatMap(({ setting, current, rows }) => {
      const name = (value: number) =>
        limitText(setting, value) + (value === current ? " (now)" : "");
      return [
        setting,
        ...outcomeTable(
          group,
          rows.map((row) => [name(row.value), row]),
        ),
        "",
      ];
    });
  if (flat.length === 0) return tables;
  return [
    ...tables,
    "No value that was tried made a difference for:",
    ...flat.map(({ setting }) => `  ${setting}`),
    "",
  ];
}

function adviceLines(group: GroupCalibration, rate: number): string[] {
  const { advice, baseline, healthy, presumed } = group;
  const target = `a false-stop rate of ${percent(rate)}`;
  const now = outcomeTable(group, [["now", baseline]]);
  if (advice.status === "too-few") {
    const needed = `${number(advice.healthyNeeded)} healthy runs with none stopped`;
    return [
      `Too few runs to support ${target}: that takes ${needed}, and there are ${number(healthy)}.`,
      ...now,
    ];
  }
  if (advice.status === "out-of-reach") {
    const next = presumed
      ? "Some may be real loops: look with scan, and label them."
      : "Sweep higher values.";
    const allowed = `${count(advice.stopsAllowed, "stop")} in ${number(healthy)}`;
    return [`No value that was tried supports ${target}, which allows ${allowed}. ${next}`, ...now];
  }
  if (advice.changes.length === 0)
    return [`Recommended for ${target}: keep the current settings.`, ...now];
  return [
    `Recommended for ${target}:`,
    ...table(
      advice.changes.map(({ setting, from, to }) => [
        setting,
        limitText(setting, from),
        "->",
        limitText(setting, to),
      ]),
    ),
    "",
    ...outcomeTable(group, [
      ["now", baseline],
      ["recommended", advice.outcome],
    ]),
    "These values were chosen on the same runs, so expect more false stops on new ones.",
  ];
}

function groupLines(group: GroupCalibration, rate: number, always: boolean): string[] {
  const { kind, healthy, loops, presumed, leftOut } = group;
  const counts = [
    `${number(healthy)} ${presumed ? "unlabelled" : "healthy"}`,
    count(loops, "loop"),
    ...(leftOut > 0 ? [`${number(leftOut)} left out for another label or none`] : []),
  ];
  return [
    `${kind === "agent" ? "Agent runs" : "Generations"}: ${counts.join(", ")}`,
    ...(presumed && healthy > 0
      ? ["Unlabelled runs count as healthy, so a real loop among them counts as a false stop."]
      : []),
    "",
    ...sweepLines(group, always),
    ...adviceLines(group, rate),
  ];
}

function baselineText({ usualSteps, stretches, between }: Baseline): string {
  const ends = between === "milestones" ? "milestones" : "a person's messages";
  return [
    `Baseline: nine in ten of ${number(stretches)} healthy stretches between ${ends} took at most ${count(usualSteps, "step")}.`,
    "The config holds it as baseline.usualSteps, and a run far past it gets a warning.\n",
  ].join("\n");
}

/** With `always`, a sweep that changes nothing gets its table too. */
export function calibrationText(calibration: Calibration, always: boolean): string {
  const { groups, falseStopRate, stepBaseline } = calibration;
  const parts = groups.map((group) => `${groupLines(group, falseStopRate, always).join("\n")}\n`);
  return [...parts, ...(stepBaseline ? [baselineText(stepBaseline)] : [])].join("\n");
}
