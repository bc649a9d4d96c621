/** What only a run's trace can tell, made as soon as the run ends so that the trace can go. */
import { deflateSync } from "node:zlib";
import { mainFinding, type RunResult } from "../scan/result.js";
import type { Trace } from "../scan/trace.js";
import { number } from "../scan/wording.js";
import { type Culprit, culpritOf, markedSteps } from "./culprit.js";
import { html } from "./html.js";
import { renderPass } from "./pass.js";
import { renderSteps } from "./steps.js";
import { renderTimeline } from "./timeline.js";

export interface RunDetails {
  culprit?: Culprit;
  /** Charts, steps and text, as deflated markup in base64. The page unpacks it on demand. */
  packed: string;
}

export function detailsOf(run: RunResult, trace: Trace): RunDetails | undefined {
  if (trace.steps.length === 0 && trace.passes.length === 0) return undefined;
  const main = mainFinding(run.findings);
  const marked = markedSteps(main, trace.steps);
  const steps = trace.steps.length > 0 && [
    renderTimeline(run, trace, main, marked),
    renderSteps(run, trace, main, marked),
  ];
  const passes = trace.passes.map(({ finding, excerpt }) => [
    (run.kind === "agent" || finding !== main) &&
      html`<h4>Pass ${number(finding.pass)} <small>${finding.message}</small></h4>`,
    renderPass(finding, excerpt, trace.redact),
  ]);
  const { markup } = marked.length > 0 ? html`${steps}${passes}` : html`${passes}${steps}`;
  return {
    culprit: main && culpritOf(main, marked, trace.steps),
    packed: deflateSync(markup).toString("base64"),
  };
}
