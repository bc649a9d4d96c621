import { halts } from "../core/verdict.js";
import {
  family,
  hasFindings,
  type Located,
  notableFindings,
  type RunResult,
} from "../scan/result.js";
import type { Summary } from "../scan/summary.js";
import {
  contentsText,
  count,
  countsText,
  endingText,
  flagsText,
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
const optional = (label: string, text: string | false | undefined): string[] =>
  text ? [field(label, text)] : [];
const indent = (line: string): string => `  ${line}`;

function findingLines(finding: Located, run: RunResult): string[] {
  const where = `${finding.rule}: ${whereText(finding, run.kind)}`;
  const heading = finding.atEnd
    ? field("loop", `ends in a loop, by ${where}`)
    : field(finding.action, where);
  if (!halts(finding) && !finding.atEnd) return [heading];
  const { sample } = finding.evidence;
  return [
    heading,
    field("", finding.message),
    ...optional("sample", sample && `"${sample}"`),
    ...optional("setting", !finding.atEnd && settingText(finding)),
  ];
}

const nameOf = (run: RunResult): string =>
  [run.subagent && "sub-agent", placeName(run), run.id].filter(Boolean).join(" ");

function runLines(run: RunResult): string[] {
  const contents = run.kind === "agent" || run.steps > 0 ? `, ${contentsText(run)}` : "";
  const body = [
    ...notableFindings(run).flatMap((finding) => findingLines(finding, run)),
    ...optional("ending", endingText(run)),
    ...optional("saved", run.stopped && savedText(run)),
    ...optional("to allow", run.passesWith && flagsText(run.passesWith)),
    ...run.children.flatMap(runLines),
  ];
  return [`${nameOf(run)} (${run.format}${contents})`, ...body.map(indent)];
}

/** `named` are the first of those that recovered. */
function recoveredLines(
  { recovered, recoveredBytes, stopped }: Summary,
  named: string[],
): string[] {
  if (recovered === 0) return [];
  const share = `${number(recovered)} of the ${number(stopped)} stopped`;
  const rest = recovered - named.length;
  return [
    field(
      "Recovered",
      `${share} went on to finish (${count(recoveredBytes, "byte")} of that saving):`,
    ),
    ...named.map((name) => field("", name)),
    ...optional("", rest > 0 && `and ${number(rest)} more`),
  ];
}

function summaryLines(summary: Summary, recovered: string[]): string[] {
  const { files, runs, stopped, stoppedLive, endInLoop, cutOffInLoop, stalls, problems } = summary;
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
    ...optional("Saved", stopped > 0 && savedText(summary)),
    ...optional(
      "",
      stoppedLive > 0 &&
        `and an unknown amount in ${count(stoppedLive, "record")} cut short by a stop`,
    ),
    ...recoveredLines(summary, recovered),
    ...optional(
      "Loops",
      endInLoop > 0 &&
        `${count(endInLoop, "other run ends", "other runs end")} in a loop, ${number(cutOffInLoop)} known to be cut off`,
    ),
    ...optional("Stalls", Object.keys(stalls).length > 0 && countsText(stalls)),
    ...optional("Problems", problems > 0 && `${number(problems)}: some input was not scanned`),
  ];
}

const text = (lines: string[]): string => `${lines.map(printable).join("\n")}\n`;

/** The summary names this many. The JSON and the report mark them all. */
const MAX_RECOVERED = 20;

/** With `all`, runs without a finding are listed too. */
export function textPrinter(all: boolean): Printer {
  const recovered: string[] = [];
  return {
    run(run) {
      for (const each of family(run)) {
        if (each.recovered && recovered.length < MAX_RECOVERED) recovered.push(nameOf(each));
      }
      return all || hasFindings(run) ? text([...runLines(run), ""]) : "";
    },
    end: (summary) => text(summaryLines(summary, recovered)),
  };
}
