/** A finding in words. A run's row, heading, chart and steps all take theirs from here. */
import { type Action, type Finding, isStreamFinding } from "../core/verdict.js";
import { isHalt, type Located } from "../scan/result.js";
import { number } from "../scan/wording.js";
import { type Html, html } from "./html.js";

const DONE: Record<Action, string> = {
  warn: "Warned",
  block: "Blocked a call",
  replan: "Told to replan",
  ask: "Halted",
  stop: "Stopped",
};

const MEANINGS: Record<Action, string> = {
  warn: "A warning stops nothing: the model may be told, and goes on.",
  block: "A block keeps one call from running, and the run goes on.",
  replan: "The model is told to revise its plan, and the run goes on.",
  ask: "The action “ask” is a halt: the turn ends, and a person is asked how to go on.",
  stop: "The action “stop” is a halt: the turn ends, and no more calls run.",
};

export const badge = (finding: Finding): Html =>
  html`<span class="badge ${finding.action}">${isHalt(finding) ? "halt" : finding.action}</span>`;

export const position = (finding: Located): string =>
  isStreamFinding(finding)
    ? `at byte ${number(finding.evidence.offset)}`
    : `at step ${number(finding.step)}`;

/** Such as "Halted at step 23" or "Stopped at byte 1,683". */
export const happening = (finding: Located): string =>
  `${isHalt(finding) ? DONE.ask : DONE[finding.action]} ${position(finding)}`;

export const meaning = (finding: Finding): string =>
  isStreamFinding(finding) && finding.action === "stop"
    ? "A stop ends the pass: nothing after it is generated."
    : MEANINGS[finding.action];
