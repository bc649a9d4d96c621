/** How results are put into words, the same on a terminal and in the report. */
import { type Finding, isStreamFinding } from "../core/verdict.js";
import type { Ending } from "../transcripts/ending.js";
import type { RecordPlace } from "../transcripts/records.js";
import { isCutOff, type Located, type RunResult } from "./result.js";
import type { Summary } from "./summary.js";

export const number = (value: number): string => value.toLocaleString("en-US");

export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** A share from 0 to 1, with more digits the smaller it is. */
export function percent(share: number): string {
  const digits = share < 0.01 ? 2 : 1;
  return `${Number(((share || 0) * 100).toFixed(digits))}%`;
}

export const placeName = ({ file, line, item }: RecordPlace): string =>
  `${file}${line === undefined ? "" : `:${line}`}${item === undefined ? "" : ` #${item}`}`;

export const countsText = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([name, value]) => `${name} ${number(value)}`)
    .join(", ") || "none";

export function contentsText({
  passes,
  steps,
  bytes,
}: Pick<RunResult, "passes" | "steps" | "bytes">): string {
  return `${count(passes, "pass", "passes")}, ${count(steps, "step")}, ${size(bytes)} generated`;
}

export function savedText(totals: RunResult | Summary): string {
  const { savedBytes, bytes, savedSteps, steps } = totals;
  const ofBytes = `${number(savedBytes)} of ${count(bytes, "byte")} (${percent(savedBytes / bytes)})`;
  return steps === 0 ? ofBytes : `${ofBytes}, ${number(savedSteps)} of ${count(steps, "step")}`;
}

/** Where a finding lies: in bytes for a stream rule, and in steps for an agent rule. */
export function whereText(finding: Located, kind: RunResult["kind"]): string {
  if (!isStreamFinding(finding)) return `at step ${number(finding.step)}`;
  const { channel, start, offset } = finding.evidence;
  const { period, copies = 0 } = "period" in finding.evidence ? finding.evidence : {};
  return [
    kind === "agent" && `pass ${number(finding.pass)}`,
    channel !== "text" && channel,
    finding.rule !== "pass-budget" && `starts at byte ${number(start)}`,
    period && `period ${count(period, "byte")}, ${count(copies, "copy", "copies")}`,
    `${finding.atEnd ? "ends" : finding.action === "stop" ? "stopped" : "warned"} at byte ${number(offset)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** The setting that a finding met, as `--set` takes it, unless its message has named it. */
export function settingText({
  message,
  evidence: { setting, limit },
}: Finding): string | undefined {
  if (message.includes(setting.name)) return undefined;
  const raised = limit > setting.value ? `, raised here to ${number(limit)}` : "";
  return `${setting.name}=${setting.value}${raised}`;
}

const ENDING_TEXTS: Record<Ending, string> = {
  finished: "The model recovered and finished by itself, so the stop would have cut a whole reply.",
  "token-limit": "The model went on until its token limit.",
  stopped: "A guard stopped it, and the record ends there.",
  broken: "The connection ended before the model did.",
};

/** How a looping run ended, where that bears on what to make of it. */
export function endingText(run: RunResult): string | undefined {
  if (run.recovered) return ENDING_TEXTS.finished;
  if (isCutOff(run) && (run.stopped || run.endsInLoop))
    return run.ending && ENDING_TEXTS[run.ending];
  return run.endsInLoop ? "The record does not say whether the model ended by itself." : undefined;
}

/** A tool category may have any name. */
const shellWord = (text: string): string =>
  /^[\w.=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export const flagsText = (assignments: string[]): string =>
  assignments.map((each) => `--set ${shellWord(each)}`).join(" ");
