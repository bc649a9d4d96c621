import type { Finding } from "loopbrake";
import { halts } from "../../../src/core/verdict.js";
import { isHalt } from "../../../src/scan/result.js";
import { count, element } from "../dom.js";
import { type Shown, settingText } from "../form.js";
import { isStep, type Row } from "./judge.js";

const ACTIONS: Record<Finding["action"], { label: string; meaning: string }> = {
  warn: { label: "Warning", meaning: "The run goes on." },
  block: { label: "Blocked", meaning: "This call is not run, and the run goes on." },
  replan: { label: "Replan", meaning: "The run goes on." },
  ask: { label: "Halted", meaning: "“ask” ends the turn, so that a person can say how to go on." },
  stop: { label: "Halted", meaning: "“stop” ends the turn." },
};

const STOPPED = { label: "Stopped", meaning: "What the model was writing is cut short." };
const MARKS = { user: "The user", milestone: "Milestone", compacted: "Compacted" };

const actionOf = (finding: Finding) =>
  halts(finding) && !isHalt(finding) ? STOPPED : ACTIONS[finding.action];

function describe(item: Row["item"]): [title: string, text: string, result?: string] {
  if (!isStep(item)) return [MARKS[item.kind], item.text];
  return item.call ? [item.call.tool, item.call.args, item.call.output] : ["No call", item.said];
}

const statusOf = (item: Row["item"]) => (isStep(item) ? item.status : undefined);

const findingNote = (finding: Finding) =>
  element(
    "div",
    { className: `finding ${halts(finding) ? "stop" : "warn"}` },
    element("strong", {}, `${actionOf(finding).label}: ${finding.rule}.`),
    ` ${actionOf(finding).meaning} ${settingText(finding)}`,
    element("p", {}, element("b", {}, "The model is told: "), finding.feedback),
  );

export function drawRow({ item, findings }: Row): HTMLElement {
  const [title, text, result] = describe(item);
  const row = element(
    "li",
    {},
    element("span", { className: "number" }, isStep(item) && count(item.step)),
    element("code", {}, element("b", {}, title), ` ${text}`),
    element("small", {}, statusOf(item)),
    result && element("samp", {}, result),
    ...findings.map(findingNote),
  );
  row.dataset.status = statusOf(item) ?? "";
  return row;
}

/** The verdict once the first `shown` rows have been taken. A halt stands, whatever follows it. */
export function verdictOf(run: Row[], shown: number): Shown {
  const taken = run.slice(0, shown);
  const steps = run.filter(({ item }) => isStep(item)).length;
  const found = taken.flatMap(({ item, findings }) =>
    findings.map((finding) => ({ item, finding })),
  );
  const halt = found.findLast(({ finding }) => halts(finding));
  if (halt) {
    const saved = taken.filter(({ item }) => statusOf(item) === "saved").length;
    const saving = saved > 0 ? ` Steps saved: ${saved}.` : "";
    const message = `At step ${halt.item.step} of ${steps}. ${halt.finding.message}${saving}`;
    return { state: "stop", label: actionOf(halt.finding).label, message };
  }
  if (shown === run.length) {
    const message = `The run reached its end. Warnings: ${found.length}.`;
    return { state: "clean", label: "Finished", message };
  }
  const latest = taken.at(-1);
  if (!latest) return { state: "busy", label: "Ready", message: "Press “Next step” to begin." };
  const { item, findings } = latest;
  const place = `Step ${item.step} of ${steps}`;
  const finding = findings.at(-1);
  if (finding) {
    return {
      state: "warn",
      label: actionOf(finding).label,
      message: `${place}. ${finding.message}`,
    };
  }
  const message = isStep(item) ? `${place}: ${item.status}.` : `${MARKS[item.kind]}.`;
  return { state: "busy", label: "Running", message };
}
