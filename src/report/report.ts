import type { Options } from "../core/options.js";
import { halts } from "../core/verdict.js";
import { family, mainFinding, notableFindings, type RunResult } from "../scan/result.js";
import type { Summary } from "../scan/summary.js";
import {
  contentsText,
  count,
  countsText,
  number,
  percent,
  placeName,
  savedText,
  size,
  whereText,
} from "../scan/wording.js";
import type { Problem } from "../transcripts/records.js";
import { Html, html } from "./html.js";
import { renderPass } from "./pass.js";
import { byWaste, type Ranking, waste } from "./ranking.js";
import { STYLE } from "./style.js";
import { renderSteps } from "./timeline.js";

interface Report {
  summary: Summary;
  ranking: Ranking;
  problems: Problem[];
  options: Options;
}

/** The page needs no script and loads nothing, so a slip in escaping could still run none. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const SECTIONS = [
  ["generation", "Generations"],
  ["agent", "Agent runs"],
] as const;

function runDetails(run: RunResult, report: Report): Html {
  const trace = report.ranking.traces.get(run);
  const { redact = false } = report.options;
  const facts = [
    run.id && placeName(run),
    run.format,
    run.label && `labelled ${run.label}`,
    run.kind === "agent" && contentsText(run),
  ];
  const findings = notableFindings(run).map(
    (finding) => html`<li><span class="badge ${finding.action}">${finding.action}</span>
      <div><b>${finding.rule}</b> ${whereText(finding, run.kind)}${halts(finding) && html`<p>${finding.message}</p>`}</div></li>`,
  );
  const passes = trace?.passes.map(
    ({ finding, excerpt }) =>
      html`${run.kind === "agent" && html`<h3>Pass ${finding.pass}</h3>`}${renderPass(finding, excerpt, redact)}`,
  );
  return html`
    <p class="facts">${facts.filter(Boolean).join(" · ")}${run.stopped && ` · saved ${savedText(run)}`}</p>
    ${findings.length > 0 && html`<ul class="findings">${findings}</ul>`}
    ${trace && renderSteps(run, trace, redact)}${passes}
    ${run.children.length > 0 && html`<h3>Sub-agents</h3>${runList(run.children.toSorted(byWaste), report)}`}`;
}

/** The first is open, and each bar is drawn against it. */
function runList(runs: RunResult[], report: Report): Html {
  const wastes = runs.map((run) => ({ run, saved: waste(run) }));
  const unit = wastes.some(({ saved }) => saved.steps > 0) ? "steps" : "bytes";
  const most = Math.max(1, ...wastes.map(({ saved }) => saved[unit]));
  const rows = wastes.map(({ run, saved }, rank) => {
    const finding = mainFinding({ findings: family(run).flatMap(({ findings }) => findings) });
    const amount =
      saved.steps > 0 ? count(saved.steps, "step") : saved.bytes > 0 && size(saved.bytes);
    const inChild = finding && !run.findings.includes(finding) && " in a sub-agent";
    return html`<details class="run" ${rank === 0 && "open"}>
      <summary>
        <span class="name">${run.id ?? placeName(run)}</span>
        <span class="verdict">${finding ? html`<span class="badge ${finding.action}">${finding.action}</span> ${finding.rule}${inChild}` : "no findings"}</span>
        <span class="bar"><i style="width:${((100 * saved[unit]) / most).toFixed(1)}%"></i></span>
        <span class="amount">${amount}</span>
      </summary>
      <div class="body">${runDetails(run, report)}</div>
    </details>`;
  });
  return html`<div class="runs">${rows}</div>`;
}

function totals({ summary }: Report): Html {
  const { stopped, runs, savedBytes, bytes, savedSteps, steps } = summary;
  const tile = (name: string, value: string, of: string) =>
    html`<div><dt>${name}</dt><dd><b>${value}</b> ${of}</dd></div>`;
  return html`<dl class="totals">
      ${tile("Runs stopped", number(stopped), `of ${number(runs)}`)}
      ${tile("Output saved", size(savedBytes), `${percent(savedBytes / bytes)} of ${size(bytes)}`)}
      ${steps > 0 && tile("Steps saved", number(savedSteps), `${percent(savedSteps / steps)} of ${number(steps)}`)}
    </dl>
    <p class="facts">Findings: ${countsText(summary.findingsByRule)}${Object.keys(summary.stalls).length > 0 && html`<br>Stalls: ${countsText(summary.stalls)}`}</p>`;
}

function problemList({ problems, summary }: Report): Html {
  const rows = problems.map((problem) => html`<li>${placeName(problem)}: ${problem.message}</li>`);
  return html`<details class="problems" ${problems.length <= 5 && "open"}>
    <summary>${count(summary.problems, "problem")}: some input was not scanned</summary><ul>${rows}</ul>
  </details>`;
}

export function renderReport(report: Report): string {
  const { summary, ranking, options } = report;
  const sections = SECTIONS.map(([kind, title]) => {
    const [runs, total] = [ranking.runs[kind], ranking.totals[kind]];
    const scope =
      runs.length < total
        ? `the ${runs.length} most wasteful of ${number(total)}`
        : "ranked by waste";
    return (
      total > 0 &&
      html`<section id="${kind}"><h2>${title} <small>${scope}</small></h2>${runList(runs, report)}</section>`
    );
  });
  const changed = Object.keys(options.rules ?? {}).join(", ");
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>loopbrake report</title>
      <style>${new Html(STYLE)}</style>
    </head>
    <body><main>
      <header>
        <h1>loopbrake <span>report</span></h1>
        <p class="facts">${count(summary.files, "file")}: ${contentsText(summary)} · ${options.preset ?? "balanced"} preset${changed && `, with changes to ${changed}`}</p>
      </header>
      ${totals(report)}${summary.problems > 0 && problemList(report)}${sections}
    </main></body>
    </html>
  `.markup;
}
