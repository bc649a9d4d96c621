/** What an agent kept doing: the steps behind a finding, and the calls and the answer in them. */
import { type Finding, isStreamFinding } from "../core/verdict.js";
import type { TracedStep } from "../scan/trace.js";
import { count, number } from "../scan/wording.js";
import { type Html, html } from "./html.js";

const MAX_CALLS = 3;
const GLIMPSE_CHARS = 200;
/** Leaves room on a run's line for the error that follows the call. */
const GIST_CALL_CHARS = 60;

/** The start of a text, as one line. */
export function glimpse(text: string, chars = GLIMPSE_CHARS): string {
  const line = text.trim().replace(/\s+/g, " ");
  if (line.length <= chars) return line;
  return `${[...line.slice(0, chars)].slice(0, -1).join("")}…`;
}

export const toolName = ({ call }: TracedStep): string => call?.tool ?? "(no call)";

/** What tells one step from another: a call's arguments, or the words that stood in for a call. */
export const stepText = ({ call, said }: TracedStep): string => call?.args ?? said;

const describe = (step: TracedStep): string =>
  `${toolName(step)} ${glimpse(stepText(step))}`.trim();

/** The steps that the finding's rule counted. Evidence names a round by one of its steps. */
export function markedSteps(finding: Finding | undefined, steps: TracedStep[]): TracedStep[] {
  if (!finding || isStreamFinding(finding)) return [];
  const numbers = new Set(finding.evidence.steps.map(({ step }) => step));
  const named = steps.filter(({ guardStep = 0 }) => numbers.has(guardStep));
  const rounds = new Set(named.flatMap(({ call }) => call?.round ?? []));
  const inRound = ({ call }: TracedStep) => call?.round !== undefined && rounds.has(call.round);
  return steps.filter((step) => named.includes(step) || inRound(step));
}

/** Such as "steps 3, 7–9". */
function stepNumbers(steps: TracedStep[]): string {
  const ranges: { from: number; to: number }[] = [];
  for (const { step } of steps) {
    const last = ranges.at(-1);
    if (last?.to === step - 1) last.to = step;
    else ranges.push({ from: step, to: step });
  }
  const texts = ranges.map(({ from, to }) => [...new Set([from, to])].map(number).join("–"));
  return `${steps.length === 1 ? "step" : "steps"} ${texts.join(", ")}`;
}

const same = (a: TracedStep, b: TracedStep) =>
  toolName(a) === toolName(b) && stepText(a) === stepText(b);

/** Each distinct call with its steps, the most frequent first. */
function distinctCalls(marked: TracedStep[]): { first: TracedStep; all: TracedStep[] }[] {
  return marked
    .filter((step) => marked.find((other) => same(other, step)) === step)
    .map((first) => ({ first, all: marked.filter((other) => same(other, first)) }))
    .sort((a, b) => b.all.length - a.all.length);
}

function titleOf(marked: TracedStep[], steps: TracedStep[]): string {
  const judged = steps.filter(({ status }) => status !== "saved");
  const recurs = (step: TracedStep) =>
    stepText(step) !== "" && judged.some((other) => other !== step && same(other, step));
  if (marked.every(({ call }) => !call)) return "Replies";
  const calls = distinctCalls(marked).length === 1 ? "call" : "calls";
  if (marked.every(recurs)) return `Repeated ${calls}`;
  return marked.every(({ status }) => status === "failed") ? `Failing ${calls}` : `Marked ${calls}`;
}

export interface Culprit {
  /** The commonest call and any error, in one line. */
  gist: string;
  list: Html;
}

export function culpritOf(
  { evidence: { sample } }: Finding,
  marked: TracedStep[],
  steps: TracedStep[],
): Culprit | undefined {
  const calls = distinctCalls(marked);
  const [commonest, last] = [calls[0]?.first, marked.at(-1)];
  if (!commonest || !last) return undefined;
  const lines = calls
    .slice(0, MAX_CALLS)
    .map(
      ({ first, all }) =>
        html`<dd class="line"><code>${describe(first)}</code> <small>${stepNumbers(all)}</small></dd>`,
    );
  const others = calls.length - lines.length;
  const failed = last.status === "failed";
  const call = describe(commonest);
  return {
    gist: failed && sample ? `${glimpse(call, GIST_CALL_CHARS)} → ${glimpse(sample)}` : call,
    list: html`<dl class="culprit">
      <dt>${titleOf(marked, steps)}</dt>${lines}
      ${others > 0 && html`<dd><small>and ${count(others, "other")}</small></dd>`}
      ${last.call && sample && html`<dt>${failed ? "Error" : "Latest result"}</dt><dd><code>${sample}</code></dd>`}
    </dl>`,
  };
}
