import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { Report } from "../report/report.js";
import { scan } from "../scan/scan.js";
import { Summary } from "../scan/summary.js";
import { Inputs } from "../transcripts/inputs.js";
import type { Problem } from "../transcripts/records.js";
import { EXIT_ERROR, EXIT_FOUND } from "./exit-codes.js";
import { about } from "./options.js";
import { Progress } from "./progress.js";
import {
  addReadingFlags,
  checkOutput,
  complain,
  pathsOrStdin,
  type ReadingFlags,
  readingOptions,
  withProgress,
} from "./reading.js";
import { jsonPrinter, textPrinter } from "./scan-output.js";

interface Flags extends ReadingFlags {
  html?: string;
  all?: boolean;
}

const EXIT_HELP = `
Exits with 0 if nothing would be stopped, 1 if something would, and 2 if there
was an error or some input could not be read.`;

export function define(command: Command): void {
  command
    .summary("find loops in saved generations and agent runs")
    .description(
      "Replays saved generations and agent runs through the guards, and shows what they would have stopped. The format is told from the content; gzip is fine.",
    )
    .option("--html <file>", "also write a report as one self-contained page")
    .option("--all", "list the runs without a finding too");
  addReadingFlags(command).addHelpText("after", EXIT_HELP).action(run);
}

/** Those listed in the JSON and the report. Standard error gets every one. */
const MAX_PROBLEMS = 1000;

/** Waits for a slow reader, so that output never piles up in memory. */
async function print(text: string): Promise<void> {
  if (process.stdout.write(text) || process.stdout.errored) return;
  await once(process.stdout, "drain").catch(() => {});
}

async function run(positionals: string[], flags: Flags): Promise<void> {
  const { html } = flags;
  const options = readingOptions(flags);
  const paths = pathsOrStdin("scan", positionals);
  if (html !== undefined) checkOutput("--html", html, paths);

  const inputs = new Inputs(flags, [html, flags.config]);
  const progress = new Progress();
  const printer = flags.json ? jsonPrinter() : textPrinter(flags.all === true);
  const report = html === undefined ? undefined : new Report(options);
  const summary = new Summary();
  const problems: Problem[] = [];
  for await (const scanned of scan(
    withProgress(inputs, paths, progress),
    options,
    report?.addTrace,
  )) {
    report?.add(scanned);
    if ("skipped" in scanned) complain(scanned.skipped, progress);
    else if ("problem" in scanned) {
      complain(scanned.problem, progress);
      if (summary.problems++ < MAX_PROBLEMS) problems.push(scanned.problem);
    } else {
      summary.add(scanned.run);
      const text = printer.run(scanned.run);
      if (text === "") continue;
      progress.clear();
      await print(text);
    }
  }
  summary.files = inputs.progress.files;
  await print(printer.end(summary, problems));
  if (report && html !== undefined) {
    about(`--html ${html}`, () => writeFileSync(html, report.render(summary, problems)));
  }
  if (summary.problems > 0) process.exitCode = EXIT_ERROR;
  else if (summary.stopped > 0) process.exitCode ??= EXIT_FOUND;
}
