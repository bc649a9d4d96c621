/** The view that steps through a run under the agent guard. */
import { halts } from "../../../src/core/verdict.js";
import { byId } from "../dom.js";
import {
  field,
  OWN,
  offerExamples,
  presetOf,
  remember,
  showInputError,
  showVerdict,
} from "../form.js";
import { EXAMPLES } from "./examples.js";
import { judge, type Row } from "./judge.js";
import { drawRow, verdictOf } from "./result.js";
import { formatSteps, parseSteps } from "./steps.js";

const form = byId<HTMLFormElement>("agent-view");
const list = byId("entries");
const value = (name: string) => field(form, name).value;

let run: Row[] = [];
let shown = 0;

function show(entries: number): void {
  shown = Math.max(0, Math.min(entries, run.length));
  // Not `disabled`, which would drop the keyboard's focus at the last step.
  byId("previous").ariaDisabled = String(shown === 0);
  for (const id of ["next", "finish"]) byId(id).ariaDisabled = String(shown === run.length);
  const rows = run.slice(0, shown).map(drawRow);
  list.replaceChildren(...rows);
  const halt = run.slice(0, shown).findLastIndex(({ findings }) => findings.some(halts));
  const latest = shown === run.length && halt >= 0 ? rows[halt] : rows.at(-1);
  if (latest) {
    const centred = latest.offsetTop - (list.clientHeight - latest.offsetHeight) / 2;
    list.scrollTop = Math.min(latest.offsetTop, centred);
  }
  if (run.length > 0) showVerdict(form, verdictOf(run, shown));
}

async function start(entries: number): Promise<void> {
  try {
    run = await judge(parseSteps(value("steps")), value("request"), { preset: presetOf(form) });
  } catch (error) {
    run = [];
    showInputError(form, error);
  }
  show(entries);
}

function loadExample(): void {
  const example = EXAMPLES[Number(value("example"))];
  field(form, "request").value = example?.request ?? "";
  field(form, "steps").value = example ? formatSteps(example.entries) : "";
}

/** An edited example keeps its prompt. A run that has none of its entries does not. */
function leaveExample(): void {
  const steps = value("steps");
  const source = EXAMPLES.filter(({ request }) => request === value("request"));
  const isKept = (entry: object) => steps.includes(JSON.stringify(entry));
  if (source.length > 0 && !source.some(({ entries }) => entries.some(isKept))) {
    field(form, "request").value = "";
  }
  field(form, "example").value = OWN;
}

function changed(name: string): void {
  if (name === "example") loadExample();
  if (name === "steps") leaveExample();
  start(name === "example" ? 1 : Infinity);
}

export function startAgentView(): void {
  offerExamples(form, EXAMPLES, "Your own run");
  form.addEventListener("input", ({ target }) => changed((target as HTMLInputElement).name));
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const [id, entries] of Object.entries({ previous: -1, next: 1, finish: Infinity })) {
    byId(id).addEventListener("click", () => {
      show(shown + entries);
      list.scrollIntoView({ block: "nearest" });
    });
  }
  loadExample();
  remember(form, () => start(1));
}
