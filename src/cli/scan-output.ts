import { halts } from "../core/verdict.js";
import { hasFindings, type Located, notableFindings, type RunResult } from "../scan/result.js";
import type { Summary } from "../scan/summary.js";
import {
  contentsText,
  count,
  countsText,
  number,
  percent,
  placeName,
  savedText,
  settingText,
  whereText,
} from "../scan/wording.js";
import type { Problem } from "../transcripts/records.js";
import { printable, printableJson } from "./terminal.js";

/** Turns a scan into text a piece at a time, so that no result has to be held. */
export interface Printer {
  run(run: RunResult): string;
  end(summary: Summary, problems: Problem[]): string;
}

/** Rises only when an older reader would misread the output of `--json`. */
const JSON_VERSION = 1;

export function jsonPrinter(): Printer {
  const opening = `{"version":${JSON_VERSION},"runs":[\n`;
  let started = false;
  return {
    run(run) {
      const before = started ? ",\n" : opening;
      started = true;
      return before + printableJson(run);
    },
    end: (summary, problems) =>
      `${started ? "\n" : opening}],\n"problems":${printableJson(problems)},\n"summary":${printableJson(summary)}}\n`,
  };
}

const LABEL_WIDTH = 10;
const field = (label: string, text: string): string => label.padEnd(LABEL_WIDTH) + text;
const indent = (line: string): string => `  ${line}`;

function findingLines(finding: Located, run: RunResult): string[] {
  const lines = [field(finding.action, `${finding.rule}: ${whereText(finding, run.kind)}`)];
  if (!halts(finding)) return lines;
  const { sample } = finding.evidence;
  const setting = settingText(finding);
  return [
    ...lines,
    field("", finding.message),
    ...(sample ? [field("sample", `"${sample}"`)] : []),
    ...(setting ? [field("setting", setting)] : []),
  ];
}

function runLines(run: RunResult): string[] {
  const name = [run.subagent && "sub-agent", placeName(run), run.id].filter(Boolean).join(" ");
  const contents = run.kind === "agent" || run.steps > 0 ? `, ${contentsText(run)}` : "";
  const body = [
    ...notableFindings(run).flatMap((finding) => findingLines(finding, run)),
    ...(run.stopped ? [field("saved", savedText(run))] : []),
    ...run.children.flatMap(runLines),
  ];
  return [`${name} (${run.format}${contents})`, ...body.map(indent)];
}

function summaryLines(summary: Summary): string[] {
  const { files, runs, stopped, problems } = summary;
  const labels = summary.labels
    .map(({ kind, label, runs, stopped }) => {
      const share = `${number(stopped)} of ${number(runs)} (${percent(stopped / runs)})`;
      return field(
        "",
        `${kind === "agent" ? "agent runs" : "generations"} labelled ${label}: ${share}`,
      );
    })
    .sort();
  return [
    field("Read", `${count(files, "file")}: ${count(runs, "run")}, ${contentsText(summary)}`),
    field("Formats", countsText(summary.formats)),
    field("Findings", countsText(summary.findingsByRule)),
    field("Stopped", `${number(stopped)} of ${count(runs, "run")}`),
    ...labels,
    ...(stopped > 0 ? [field("Saved", savedText(summary))] : []),
    ...(Object.keys(summary.stalls).length > 0
      ? [field("Stalls", countsText(summary.stalls))]
      : []),
    ...(problems > 0 ? [field("Problems", `${number(problems)}: some input was not scanned`)] : []),
  ];
}

const text = (lines: string[]): string => `${lines.map(printable).join("\n")}\n`;

/** With `all`, runs without a finding are listed too. */
export const textPrinter = (all: boolean): Printer => ({
  run: (run) => (all || hasFindings(run) ? text([...runLines(run), ""]) : ""),
  end: (summary) => text(summaryLines(summary)),
});
