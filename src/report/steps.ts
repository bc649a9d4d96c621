/** An agent run's steps as a list. Those that led to its main finding are in view; the rest fold. */
import { halts, isStreamFinding } from "../core/verdict.js";
import type { Located, RunResult } from "../scan/result.js";
import type { Mark, StepStatus, Trace, TracedStep } from "../scan/trace.js";
import { count, number } from "../scan/wording.js";
import { glimpse, stepText, toolName } from "./culprit.js";
import { type Html, html } from "./html.js";
import { badge, happening } from "./verdict.js";

/** With the heading and the timeline above them, they fit a laptop's screen. */
const STEPS_IN_VIEW = 6;

export const STEP_STATUS_NAMES: Record<StepStatus, string> = {
  progress: "progress",
  idle: "nothing new",
  failed: "failed",
  unjudged: "not judged",
  saved: "saved",
};

export const MARK_NAMES: Record<Mark["kind"], string> = {
  user: "user message",
  milestone: "milestone",
  compacted: "compaction",
};

const wholeText = (name: string, text: string | undefined) =>
  text && html`<dt>${name}</dt><dd><pre tabindex="0" dir="auto">${text}</pre></dd>`;

function markRow({ kind, text }: Mark): Html {
  const name = html`<b>${MARK_NAMES[kind]}</b>`;
  if (!text) return html`<p class="between">${name}</p>`;
  return html`<details class="between"><summary class="mark">${name} <span>${glimpse(text)}</span></summary>
    <dl>${wholeText("Text", text)}</dl></details>`;
}

function stepRow(step: TracedStep, marked: boolean, advice: Located[]): Html {
  const { call, status } = step;
  const texts = [
    advice.map((finding) => html`<dt>${finding.rule}</dt><dd>${finding.message}</dd>`),
    wholeText("The model wrote", step.said),
    wholeText("Arguments", call?.args),
    wholeText("Result", call?.output),
  ].flat();
  return html`<details class="step ${status} ${marked && "marked"}" data-step="${step.step}">
    <summary>
      <span class="number">${marked && html`<span class="unseen">marked </span>`}${number(step.step)}</span>
      <span class="call"><b>${toolName(step)}</b> ${glimpse(stepText(step))}</span>
      <span class="result">${glimpse(call?.output ?? "")}</span>
      <span class="outcome">${advice.slice(-1).map(badge)} ${STEP_STATUS_NAMES[status]}</span>
    </summary>
    ${texts.some(Boolean) ? html`<dl>${texts}</dl>` : html`<p>The report holds no text of this step.</p>`}
  </details>`;
}

const endingRow = (finding: Located): Html =>
  html`<p class="ending"><b>${happening(finding)}${isStreamFinding(finding) && ` of pass ${number(finding.pass)}`}</b> by ${finding.rule}</p>`;

const fold = (name: string, rows: Html[]) =>
  rows.length > 0 && html`<details class="fold"><summary>${name}</summary>${rows}</details>`;

export function renderSteps(
  run: RunResult,
  { steps, marks }: Trace,
  main: Located | undefined,
  marked: TracedStep[],
): Html {
  const rows = (some: TracedStep[]) =>
    some.map((step) => {
      const findings = run.findings.filter((finding) => finding.step === step.step);
      const advice = findings.filter((finding) => !halts(finding));
      return html`${marks.filter((mark) => mark.step === step.step - 1).map(markRow)}
        ${stepRow(step, marked.includes(step), advice)}${findings.filter(halts).map(endingRow)}`;
    });
  const end = steps.findLastIndex(({ step }) => step <= (main?.step ?? Infinity)) + 1;
  const start = Math.max(0, end - STEPS_IN_VIEW);
  const [earlier, later] = [steps.slice(0, start), steps.slice(end)];
  const folded = earlier.filter((step) => marked.includes(step)).length;
  const unlisted = run.steps - steps.length;
  return html`<div class="steps">
    ${fold(`${count(earlier.length, "earlier step")}${folded > 0 ? `, ${folded} of them marked` : ""}`, rows(earlier))}
    ${rows(steps.slice(start, end))}
    ${fold(count(later.length, "later step"), rows(later))}
  </div>
  ${unlisted > 0 && html`<p class="facts">${count(unlisted, "more step")} did not fit in the report.</p>`}`;
}
