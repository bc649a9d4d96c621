/** The page around the list: what the scan found in all, and what it could not read. */
import { createHash } from "node:crypto";
import type { Config } from "../core/models.js";
import { assignmentsOf } from "../scan/settings.js";
import type { Summary } from "../scan/summary.js";
import {
  contentsText,
  count,
  countsText,
  flagsText,
  number,
  percent,
  placeName,
  size,
} from "../scan/wording.js";
import type { Problem } from "../transcripts/records.js";
import script from "./browser/main.ts?embed";
import { Html, html } from "./html.js";
import chartStyle from "./style/chart.css?embed";
import pageStyle from "./style/page.css?embed";
import runStyle from "./style/run.css?embed";
import stepsStyle from "./style/steps.css?embed";

interface Notes {
  total: number;
  first: Problem[];
}

/** The options of a scan, and the file that they began as. */
export interface ScanSetup extends Config {
  file?: string;
}

interface Page extends ScanSetup {
  summary: Summary;
  problems: Notes;
  skipped: Notes;
  list: Html | undefined;
}

/** More notes than this start folded. */
const OPEN_NOTES = 5;

const TERMS = {
  Run: "One generation, or one agent’s session.",
  Pass: "One generation by the model, from its first token to its last.",
  Step: "A tool call with its result, or a pass with no call after which the harness went on.",
  Stop: "A stream rule ended a pass, because its text was going in circles.",
  Halt: "An agent rule ended the turn, with the action “ask” or “stop”. A user message resumes the run.",
  Warning: "With “warn”, “replan” or “block”, the model is told and the run goes on.",
  "Ends in a loop": "The text breaks off while it repeats, before a guard would have stopped it.",
  Recovered:
    "The model got out of the repetition and finished by itself, so a stop there would be a false one.",
  Saved:
    "What the recording spent after a stop or a halt. A replay cannot know how the model would have taken a warning.",
  Setting:
    "The number that a finding met. Healthy text before a loop, or a count in the prompt, raises it. Another may be met next, so each stopped run shows all that it would take to allow it.",
};

function headline({ runs, stopped, endInLoop, problems, findingsByRule }: Summary): string {
  if (runs === 0) return "Nothing was scanned";
  if (stopped > 0) return `${number(stopped)} of ${count(runs, "run")} would have been stopped`;
  if (endInLoop > 0) return `${number(endInLoop)} of ${count(runs, "run")} ended in a loop`;
  const scope = `${count(runs, "run")}${problems > 0 ? " that could be read" : ""}`;
  return Object.keys(findingsByRule).length > 0
    ? `Warnings, but no stop, in ${scope}`
    : `Nothing looped in ${scope}`;
}

function totals(summary: Summary): Html {
  const { stopped, savedBytes, bytes, savedSteps, steps, stalls } = summary;
  const { recovered, recoveredBytes, stoppedLive, endInLoop } = summary;
  const savings = [
    html`<b>${size(savedBytes)}</b> of output (${percent(savedBytes / bytes)})`,
    savedSteps > 0 &&
      html` and <b>${count(savedSteps, "step")}</b> (${percent(savedSteps / steps)})`,
  ];
  return html`<h2>${headline(summary)}</h2>
    ${stopped > 0 && html`<p class="savings">That would have saved ${savings}.</p>`}
    ${stoppedLive > 0 && html`<p>In ${count(stoppedLive, "record")} that a stop cut short, the saving is unknown.</p>`}
    ${recovered > 0 && html`<p><a href="#status=recovered">${count(recovered, "stopped run")} recovered</a> and went on to finish, with ${size(recoveredBytes)} of that saving.</p>`}
    ${stopped > 0 && endInLoop > 0 && html`<p><a href="#status=ends-in-loop">${count(endInLoop, "other run")} ended in a loop</a> too short to stop.</p>`}
    ${stalls.amnesia && html`<p>In ${count(stalls.amnesia, "halt")}, the agent was reading again what a compaction had dropped.</p>`}`;
}

const key = ({ findingsByRule }: Summary): Html => html`<details class="key">
  <summary>How to read this</summary>
  <p>Recorded runs were replayed through the guards, to show what they would have done.
    Findings by rule: ${countsText(findingsByRule)}.</p>
  <dl>${Object.entries(TERMS).map(([term, text]) => html`<dt>${term}</dt><dd>${text}</dd>`)}</dl>
</details>`;

function notes(kind: string, title: string, { total, first }: Notes) {
  if (total === 0) return undefined;
  return html`<details class="notes ${kind}" ${total <= OPEN_NOTES && "open"}>
    <summary>${title}</summary>
    <ul>
      ${first.map((note) => html`<li><code>${placeName(note)}</code>: ${note.message}</li>`)}
      ${total > first.length && html`<li>and ${number(total - first.length)} more</li>`}
    </ul>
  </details>`;
}

function settings({ options, models, file }: ScanSetup): Html {
  const { preset = "balanced", channel, tools = {}, redact } = options;
  const changes = flagsText(assignmentsOf(options));
  const patterns = Object.keys(models).join(", ");
  const toolCount = Object.keys(tools).length;
  const parts = [
    changes && html`<code>${changes}</code>`,
    channel && html`<code>--channel ${channel}</code>`,
    toolCount > 0 && `${count(toolCount, "entry", "entries")} for tools`,
    patterns && html`others for dumps of <code>${patterns}</code>`,
    file && html`read from <code>${file}</code>`,
    redact && "text left out",
  ].filter(Boolean);
  return html`<p class="facts settings">Settings: the ${preset} preset${parts.map((part) => html` · ${part}`)}</p>`;
}

/** Whether a file that starts so is a report, of this release or any other. */
export const isReport = (head: string): boolean =>
  head.startsWith("<!doctype html>") && head.includes("\n<title>loopbrake report: ");

export function renderPage({ summary, problems, skipped, list, ...setup }: Page): string {
  // Nothing may load, and only this script may run, so a slip in escaping could still do no harm.
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>loopbrake report: ${headline(summary)}</title>
      <style>${new Html(pageStyle + runStyle + chartStyle + stepsStyle)}</style>
      <script type="module">${new Html(script)}</script>
    </head>
    <body>
      <header>
        <h1>loopbrake <span>report</span></h1>
        <p class="facts">${count(summary.files, "file")}: ${contentsText(summary)}</p>
        ${settings(setup)}
      </header>
      <main>
        ${totals(summary)}${key(summary)}
        ${notes("problems", `${count(problems.total, "problem")}: some input was not scanned`, problems)}
        ${notes("skipped", `${count(skipped.total, "note")} on input that was skipped, or read in part`, skipped)}
        ${list}
      </main>
    </body>
    </html>
  `.markup;
}
