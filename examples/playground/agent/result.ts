import type { Finding } from "loopbrake";
import { halts } from "../../../src/core/verdict.js";
import { count, element } from "../dom.js";
import { type Shown, settingText } from "../form.js";
import type { Judged } from "./judge.js";
import type { Entry } from "./steps.js";

const ACTIONS: Record<Finding["action"], { label: string; meaning: string }> = {
  warn: { label: "Warning", meaning: "The run goes on." },
  block: { label: "Blocked", meaning: "This call is not run, and the run goes on." },
  replan: { label: "Replan", meaning: "The run goes on." },
  ask: { label: "Halted", meaning: "“ask” ends the turn, so that a person can say how to go on." },
  stop: { label: "Halted", meaning: "“stop” ends the turn." },
};

const asText = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");

function describe(entry: Entry): [title: string, text: string, result?: string] {
  if ("user" in entry) return ["The user", entry.user];
  if ("milestone" in entry) return ["Milestone", entry.milestone];
  if ("reply" in entry) return ["No call", entry.reply];
  return [entry.tool, asText(entry.args), asText(entry.result)];
}

const findingNote = (finding: Finding) =>
  element(
    "div",
    { className: `finding ${halts(finding) ? "stop" : "warn"}` },
    element("strong", {}, `${ACTIONS[finding.action].label}: ${finding.rule}.`),
    ` ${ACTIONS[finding.action].meaning} ${settingText(finding)}`,
    element("p", {}, element("b", {}, "The model is told: "), finding.feedback),
  );

export function entryRow({ entry, step, outcome, finding }: Judged): HTMLElement {
  const [title, text, result] = describe(entry);
  const row = element(
    "li",
    {},
    element("span", { className: "number" }, step !== undefined && count(step)),
    element("code", {}, element("b", {}, title), ` ${text}`),
    element("small", {}, outcome),
    result && element("samp", {}, result),
    finding && findingNote(finding),
  );
  row.dataset.outcome = outcome ?? "";
  return row;
}

/** The verdict once the first `shown` entries have been taken. */
export function verdictOf(run: Judged[], shown: number): Shown {
  const taken = run.slice(0, shown);
  const latest = taken.findLast(({ outcome }) => outcome !== "saved");
  const saved = taken.filter(({ outcome }) => outcome === "saved").length;
  const steps = run.filter(({ step }) => step).length;
  const { finding, step = 0, outcome } = latest ?? {};
  if (finding && halts(finding)) {
    const message = `At step ${step} of ${steps}. ${finding.message}${saved > 0 ? ` Steps saved: ${saved}.` : ""}`;
    return { state: "stop", label: ACTIONS[finding.action].label, message };
  }
  if (shown === run.length) {
    const findings = run.flatMap(({ finding }) => finding ?? []);
    const message = `Warnings: ${findings.filter((each) => !halts(each)).length}. Halts: ${findings.filter(halts).length}.`;
    return { state: "clean", label: "Finished", message: `The run reached its end. ${message}` };
  }
  const place = `Step ${step} of ${steps}`;
  if (finding) {
    return {
      state: "warn",
      label: ACTIONS[finding.action].label,
      message: `${place}. ${finding.message}`,
    };
  }
  if (!latest) return { state: "busy", label: "Ready", message: "Press “Next step” to begin." };
  const message = outcome
    ? `${place}: ${outcome}.`
    : `${describe(latest.entry)[0]}: the guard starts afresh.`;
  return { state: "busy", label: "Running", message };
}
