/** An agent run at a glance: a cell for each step, under a line that flattens when it is stuck. */
import type { Located, RunResult } from "../scan/result.js";
import type { Trace, TracedStep } from "../scan/trace.js";
import { number } from "../scan/wording.js";
import { BOTTOM, band, chart, curve, label, scale, TOP, upright } from "./chart.js";
import { type Html, html } from "./html.js";
import { MARK_NAMES, STEP_STATUS_NAMES } from "./steps.js";
import { happening } from "./verdict.js";

const CELLS = { y: BOTTOM + 4, height: 14 };
const UNDERLINES = { y: BOTTOM + 20, height: 4 };
const AXIS_Y = BOTTOM + 38;
const LEAST_STEPS = 50;

export function renderTimeline(
  run: RunResult,
  trace: Trace,
  main: Located | undefined,
  marked: TracedStep[],
): Html {
  // A long tail after the last halt would squeeze the steps that matter out of sight.
  const guarded = trace.steps.findLastIndex(({ status }) => status !== "saved") + 1;
  const steps = trace.steps.slice(0, Math.max(LEAST_STEPS, 2 * guarded));
  const [first, last] = [steps[0]?.step ?? 1, steps.at(-1)?.step ?? 1];
  const x = scale(first - 1, last);
  const advances = steps.filter(({ status }) => status === "progress");
  const y = scale(0, advances.length * 1.08);
  const climb = advances.flatMap(({ step }, before): [number, number][] => [
    [x(step - 1), y(before)],
    [x(step), y(before + 1)],
  ]);
  const width = (85 / steps.length).toFixed(2);
  const cell = (kind: string, { step }: TracedStep, row: typeof CELLS) =>
    html`<rect class="${kind}" data-step="${step}" x="${x(step - 1)}%" width="${width}%" y="${row.y}" height="${row.height}"/>`;
  const inView = ({ step }: { step: number }) => step >= first - 1 && step <= last;
  const marks = trace.marks.filter((mark) => mark.step > 0 && inView(mark));
  const findings = run.findings.filter(inView);
  const advice = findings.some(({ action }) => action !== "ask" && action !== "stop");
  const parts = html`
    ${curve("new", [[0, 0], ...climb, [x(first - 1 + guarded), y(advances.length)]])}
    ${steps.filter(({ status }) => status === "saved").map(({ step }) => band("saved", x(step - 1), x(step)))}
    ${steps.map((step) => cell(`cell ${step.status}`, step, CELLS))}
    ${marked.map((step) => cell("marked", step, UNDERLINES))}
    ${marks.map(({ kind, step }) => upright(kind, x(step)))}
    ${findings.map(({ action, step }) => upright(action, x(step)))}
    ${main && inView(main) && label(main.action, x(main.step), TOP - 10, happening(main))}
    ${label("axis", 0, AXIS_Y, `step ${number(first)}`)}
    ${label("axis", 100, AXIS_Y, last < run.steps ? `${number(last)} of ${number(run.steps)}` : number(last))}`;
  const statuses = Object.entries(STEP_STATUS_NAMES).filter(([kind]) =>
    steps.some(({ status }) => status === kind),
  );
  return chart(
    `A timeline of steps ${first} to ${last}, which are listed below`,
    AXIS_Y + 6,
    parts,
    {
      new: "progress so far",
      ...Object.fromEntries(statuses),
      marked: marked.length > 0 && "marked: what the rule counted",
      warn: advice && "warning",
      ...Object.fromEntries(marks.map(({ kind }) => [kind, MARK_NAMES[kind]])),
    },
  );
}
