/** A finding in words. A run's row, heading, chart and steps all take theirs from here. */
import { type Action, isStreamFinding } from "../core/verdict.js";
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

const badgeText = (finding: Located): string =>
  finding.atEnd ? "ends in a loop" : isHalt(finding) ? "halt" : finding.action;

export const badge = (finding: Located): Html =>
  html`<span class="badge ${finding.action}">${badgeText(finding)}</span>`;

export const position = (finding: Located): string =>
  isStreamFinding(finding)
    ? `at byte ${number(finding.evidence.offset)}`
    : `at step ${number(finding.step)}`;

/** Such as "Halted at step 23" or "Stopped at byte 1,683". */
export function happening(finding: Located): string {
  const done = finding.atEnd ? "Ends in a loop" : DONE[isHalt(finding) ? "ask" : finding.action];
  return `${done} ${position(finding)}`;
}

export function meaning(finding: Located): string {
  if (finding.atEnd) return "The record ends before a guard would have stopped it.";
  return isStreamFinding(finding) && finding.action === "stop"
    ? "A stop ends the pass: nothing after it is generated."
    : MEANINGS[finding.action];
}
