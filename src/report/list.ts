/** Every run, under the controls that the page's script brings to life. */
import { addCounts, type RunResult } from "../scan/result.js";
import { number } from "../scan/wording.js";
import type { RunDetails } from "./details.js";
import { type Html, html } from "./html.js";
import { renderRow, rulesOf, type Status, statusesOf } from "./row.js";

const STATUS_NAMES: Record<Status, string> = {
  stopped: "Stopped",
  recovered: "Recovered",
  "ends-in-loop": "Ends in a loop",
  warned: "Only warned",
  clean: "No loop",
};

const KIND_NAMES: Record<RunResult["kind"], string> = {
  generation: "Generations",
  agent: "Agent runs",
};

const select = (name: string, label: string, options: string[][]): Html =>
  html`<div><label for="${name}">${label}</label><select id="${name}" name="${name}">
    ${options.map(([value, text]) => html`<option value="${value}">${text}</option>`)}
  </select></div>`;

/** Offers the values that occur, each with its count of runs, if choosing one would leave any out. */
function filter(
  name: string,
  label: string,
  values: string[][],
  names: Record<string, string> = {},
) {
  const counts: Record<string, number> = {};
  for (const value of values.flat()) addCounts(counts, { [value]: 1 });
  const tallies = Object.entries(counts).sort(([, a], [, b]) => b - a);
  if (tallies.every(([, runs]) => runs === values.length)) return undefined;
  const options = tallies.map(([value, runs]) => [
    value,
    `${names[value] ?? value} (${number(runs)})`,
  ]);
  return select(name, label, [["", "Any"], ...options]);
}

function controls(runs: RunResult[]): Html {
  const stopped = runs.some((run) => statusesOf(run).includes("stopped"));
  const orders = [
    ["", stopped ? "Most wasteful" : "Findings first"],
    ...(stopped ? [["saved", "Output saved"]] : []),
    ["bytes", "Longest"],
    ["name", "Name"],
    ["order", "As in the input"],
  ];
  return html`<form role="search" autocomplete="off" ${runs.length === 1 && "hidden"}>
    <div class="search"><label for="search">Search</label>
      <input type="search" id="search" name="search" placeholder="An id, a file, a label or a call" spellcheck="false"></div>
    ${filter("status", "Verdict", runs.map(statusesOf), STATUS_NAMES)}
    ${filter("rule", "Rule", runs.map(rulesOf))}
    ${filter(
      "kind",
      "Kind",
      runs.map(({ kind }) => [kind]),
      KIND_NAMES,
    )}
    ${select("sort", "Sort by", orders)}
  </form>`;
}

/** `listed` has the most wasteful first, and may be fewer than the `total` that were scanned. */
export function renderList(
  listed: { run: RunResult; order: number }[],
  details: Map<RunResult, RunDetails>,
  total: number,
): Html | undefined {
  if (total === 0) return undefined;
  const cut = `The page holds the ${number(listed.length)} most wasteful of ${number(total)} runs. The output of --json has them all.`;
  return html`<section aria-label="Runs">
    ${controls(listed.map(({ run }) => run))}
    <p id="matches" class="facts" role="status" ${total === 1 && "hidden"}></p>
    ${listed.length < total && html`<p class="facts">${cut}</p>`}
    <noscript><p class="facts">Allow this page’s script to search the runs and to see their charts and steps.</p></noscript>
    <div id="runs" class="runs unpaged">${listed.map(({ run, order }) => renderRow(run, details, order))}</div>
    <button id="more" type="button" hidden></button>
  </section>`;
}
