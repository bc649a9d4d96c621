/** One run in the list: a line that opens onto what happened, and why. */
import { halts, isStreamFinding } from "../core/verdict.js";
import {
  family,
  hasFindings,
  type Located,
  mainFinding,
  notableFindings,
  type RunResult,
} from "../scan/result.js";
import {
  contentsText,
  count,
  endingText,
  flagsText,
  number,
  placeName,
  savedText,
  settingText,
  size,
} from "../scan/wording.js";
import { glimpse } from "./culprit.js";
import type { RunDetails } from "./details.js";
import { type Html, html } from "./html.js";
import { badge, happening, meaning, position } from "./verdict.js";
import { byWaste, wasteOf } from "./waste.js";

export type Status = "stopped" | "recovered" | "ends-in-loop" | "warned" | "clean";

/** A run that recovered is one of the stopped too. */
export function statusesOf(root: RunResult): Status[] {
  const runs = family(root);
  if (runs.some((run) => run.recovered)) return ["stopped", "recovered"];
  if (runs.some((run) => run.stopped)) return ["stopped"];
  if (runs.some((run) => run.endsInLoop)) return ["ends-in-loop"];
  return [hasFindings(root) ? "warned" : "clean"];
}

/** Every rule that had something to say of the run or its sub-agents. */
export const rulesOf = (run: RunResult): string[] => [
  ...new Set(family(run).flatMap(({ findingsByRule }) => Object.keys(findingsByRule))),
];

const inPass = (finding: Located, run: RunResult) =>
  run.kind === "agent" && isStreamFinding(finding) && ` of pass ${number(finding.pass)}`;

function settingMet(finding: Located) {
  const setting = !finding.atEnd && settingText(finding);
  return setting && html` Setting met: <code>${setting}</code>`;
}

/** A line breaks between flags, and not within one. */
const flag = (assignment: string, at: number): Html =>
  html`${at > 0 && " "}<span>${flagsText([assignment])}</span>`;

function explanation(main: Located, run: RunResult, details: RunDetails | undefined): Html {
  const ending = endingText(run);
  return html`<div class="cause ${main.action}">
    <h3>${happening(main)}${inPass(main, run)}</h3> <p class="message">${main.message}</p>
    ${details?.culprit?.list}
    <p class="facts">${meaning(main)}${settingMet(main)}</p>
    ${ending && html`<p>${ending}</p>`}
    ${run.passesWith && html`<p class="allow"><b>To allow it</b> <code>${run.passesWith.map(flag)}</code> <button type="button">Copy</button></p>`}
  </div>`;
}

function otherFinding(finding: Located, run: RunResult): Html {
  const what = html`${badge(finding)} ${position(finding)}${inPass(finding, run)} by ${finding.rule}`;
  if (!halts(finding)) return html`<li>${what}</li>`;
  return html`<li class="whole">${what}. ${finding.message}${settingMet(finding)}</li>`;
}

function body(run: RunResult, detailsByRun: Map<RunResult, RunDetails>): Html {
  const main = mainFinding(run.findings);
  const details = detailsByRun.get(run);
  const others = notableFindings(run)
    .filter((finding) => finding !== main)
    .map((finding) => otherFinding(finding, run));
  const facts = [
    `${run.format} format`,
    run.kind === "agent" && contentsText(run),
    run.stopped && `saved ${savedText(run)}`,
  ];
  const children = run.children
    .toSorted((a, b) => byWaste(wasteOf(a), wasteOf(b)))
    .map((child) => renderRow(child, detailsByRun));
  const leftOut = main
    ? "Its chart and text did not fit in this report. Scan fewer runs to see them."
    : run.steps > 0 &&
      "Its steps are not in this report. To see them, scan it by itself with --all.";
  return html`${main ? explanation(main, run, details) : html`<p>No rule found a loop in this run${children.length > 0 && " itself"}.</p>`}
    ${details && html`<div data-packed="${details.packed}"></div>`}
    ${!details && leftOut && html`<p class="facts">${leftOut}</p>`}
    ${others.length > 0 && html`<ul class="others" aria-label="Other findings">${others}</ul>`}
    <p class="facts"><span class="place">${placeName(run)}</span> · ${facts.filter(Boolean).join(" · ")}</p>
    ${children.length > 0 && html`<h3>Sub-agents</h3><div class="runs">${children}</div>`}`;
}

/** The page's script sorts and filters by the data attributes. `order` is its place in the input. */
export function renderRow(
  run: RunResult,
  detailsByRun: Map<RunResult, RunDetails>,
  order = 0,
): Html {
  const waste = wasteOf(run);
  const runs = family(run);
  const main = mainFinding(runs.flatMap(({ findings }) => findings));
  const owner = runs.find(({ findings }) => main && findings.includes(main)) ?? run;
  const gist =
    main && (detailsByRun.get(owner)?.culprit?.gist ?? glimpse(main.evidence.sample ?? ""));
  const saved = waste.steps > 0 ? count(waste.steps, "step") : waste.bytes > 0 && size(waste.bytes);
  const length = run.steps > 0 ? count(run.steps, "step") : size(run.bytes);
  return html`<details class="run" data-kind="${run.kind}" data-status="${statusesOf(run).join(" ")}" data-rules="${rulesOf(run).join(" ")}" data-saved="${waste.bytes}" data-bytes="${run.bytes}" data-order="${order}">
    <summary>
      <span class="title"><span class="name">${run.id ?? placeName(run)}</span>${run.label && html` <small class="label">${run.label}</small>`}${run.recovered && html` <small class="label">recovered</small>`}</span>
      <span class="verdict">${main ? html`${badge(main)} ${main.rule}${owner !== run && " in a sub-agent"}` : "no loop"}</span>
      <span class="amount">${saved ? html`<b>${saved}</b> saved` : html`${length} long`}</span>
      ${gist && html`<span class="gist">${gist}</span>`}
    </summary>
    <div class="body">${body(run, detailsByRun)}</div>
  </details>`;
}
