/** An agent run: its steps, the guard's counters, and what happened between them. */
import { isStreamFinding } from "../core/verdict.js";
import { mainFinding, type RunResult } from "../scan/result.js";
import type { Mark, Trace, TracedStep } from "../scan/trace.js";
import { number } from "../scan/wording.js";
import { BOTTOM, band, chart, curve, label, rule, scale, TOP } from "./chart.js";
import { type Html, html } from "./html.js";

const STRIP = { y: BOTTOM + 6, height: 14 };
const LEAST_STEPS = 50;
const ROWS_BEFORE = 30;
const ROWS_AFTER = 3;

const MARK_NAMES: Record<Mark["kind"], string> = {
  user: "user message",
  milestone: "milestone",
  compacted: "compaction",
};

function stepKind(step: TracedStep, previous: TracedStep | undefined): string {
  if (step.saved) return "saved";
  if (step.failed) return "failed";
  const counted = previous && previous.stepsSinceMilestone < step.stepsSinceMilestone;
  return step.newStates > (counted ? previous.newStates : 0) ? "progress" : "idle";
}

function timeline(run: RunResult, { marks, ...trace }: Trace, redact: boolean): Html {
  // A long tail after the last halt would squeeze the steps that matter out of sight.
  const guarded = trace.steps.findLastIndex(({ saved }) => !saved) + 1;
  const steps = trace.steps.slice(0, Math.max(LEAST_STEPS, 2 * guarded));
  const [first, last] = [steps[0]?.step ?? 1, steps.at(-1)?.step ?? 1];
  const x = scale(first - 1, last);
  const most = Math.max(...steps.map((step) => step.stepsSinceMilestone));
  const y = scale(0, most * 1.08);
  const counter = (kind: string, of: (step: TracedStep) => number) =>
    curve(
      kind,
      steps.flatMap((step): [number, number][] => [
        [x(step.step - 1), y(of(step))],
        [x(step.step), y(of(step))],
      ]),
    );
  const width = (85 / steps.length).toFixed(2);
  const cells = steps.map(
    (step, at) =>
      html`<rect class="${stepKind(step, steps[at - 1])}" x="${x(step.step - 1)}%" width="${width}%" y="${STRIP.y}" height="${STRIP.height}"><title>${step.step}: ${step.tool}</title></rect>`,
  );
  const inView = ({ step }: { step: number }) => step >= first - 1 && step <= last;
  const shown = marks.filter((mark) => mark.step > 0 && inView(mark));
  const main = mainFinding(run);
  const axis = STRIP.y + STRIP.height + 16;
  const parts = html`
    ${steps.filter(({ saved }) => saved).map(({ step }) => band("saved", x(step - 1), x(step)))}
    ${counter("count", (step) => step.stepsSinceMilestone)}${counter("new", (step) => step.newStates)}${cells}
    ${shown.map(({ kind, step, text }) => rule(kind, x(step), `${MARK_NAMES[kind]} ${redact ? "" : text}`))}
    ${run.findings.filter(inView).map(({ action, rule: name, step }) => rule(action, x(step), `${action}: ${name}`))}
    ${main && inView(main) && label(main.action, x(main.step), TOP - 10, `${main.action} at step ${number(main.step)}`)}
    ${label("axis", 0.6, TOP + 14, number(most))}
    ${label("axis", 0, axis, `step ${number(first)}`)}${label("axis", 100, axis, last < run.steps ? `${number(last)} of ${number(run.steps)}` : number(last))}`;
  return chart(`A timeline of steps ${first} to ${last}`, axis + 6, parts, {
    count: "steps since a milestone",
    new: "new states",
    progress: "progress",
    idle: "nothing new",
    failed: "failed",
    saved: run.savedSteps > 0 && "saved",
    ...Object.fromEntries(shown.map(({ kind }) => [kind, MARK_NAMES[kind]])),
  });
}

/** The steps that led to the main finding, or else the last ones. */
function stepTable(run: RunResult, { steps, marks }: Trace, redact: boolean): Html {
  const focus = run.haltedAtStep ?? mainFinding(run)?.step ?? steps.at(-1)?.step ?? 0;
  const rows = steps.map((step, at) => {
    if (step.step <= focus - ROWS_BEFORE || step.step > focus + ROWS_AFTER) return false;
    const findings = run.findings.filter(
      (finding) => finding.step === step.step && !isStreamFinding(finding),
    );
    const after = marks.filter((mark) => mark.step === step.step);
    return html`<tr class="${stepKind(step, steps[at - 1])}">
        <td>${step.step}</td><td>${step.tool}</td><td>${!redact && step.args}</td><td>${!redact && step.output}</td>
        <td>${findings.map(({ action }) => html`<span class="badge ${action}">${action}</span>`)}</td>
      </tr>
      ${after.map(({ kind, text }) => html`<tr class="between"><td></td><td colspan="4">${MARK_NAMES[kind]}${!redact && text && `: ${text}`}</td></tr>`)}`;
  });
  return html`<details class="steps"><summary>The steps up to step ${number(focus)}</summary>
    <table><thead><tr><th>Step</th><th>Tool</th><th>Arguments</th><th>Result</th><th></th></tr></thead><tbody>${rows}</tbody></table>
  </details>`;
}

export function renderSteps(run: RunResult, trace: Trace, redact: boolean): Html {
  if (trace.steps.length === 0) return html``;
  return html`${timeline(run, trace, redact)}${stepTable(run, trace, redact)}`;
}
