import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { isReport } from "../report/page.js";
import { ScanReport } from "../report/report.js";
import { scan } from "../scan/scan.js";
import { Summary } from "../scan/summary.js";
import { Inputs } from "../transcripts/inputs.js";
import type { Problem } from "../transcripts/records.js";
import { EXIT_ERROR, EXIT_FOUND } from "./exit-codes.js";
import { type FileKind, OutputFile } from "./output-file.js";
import { print } from "./print.js";
import { ProgressLine } from "./progress.js";
import {
  addPaths,
  addReadingFlags,
  complain,
  configPath,
  pathsOrStdin,
  type ReadingFlags,
  readingConfig,
  withProgress,
} from "./reading.js";
import { jsonPrinter, textPrinter } from "./scan-output.js";

interface ScanFlags extends ReadingFlags {
  html?: string;
  all?: boolean;
}

const EXIT_HELP = `
Exits with 1 if something would be stopped or was cut off in a loop, with 2 if
there was an error or some input could not be read, and otherwise with 0.`;

export function define(command: Command): void {
  command
    .summary("find loops in saved generations and agent runs")
    .description(
      "Replays saved generations and agent runs through the guards, and shows what they would have stopped. The format is told from the content; gzip is fine.",
    )
    .option("--html <file>", "also write a report as one self-contained page")
    .option("--all", "show the runs without a finding too, and put their text in the report");
  addReadingFlags(addPaths(command)).addHelpText("after", EXIT_HELP).action(run);
}

const REPORT: FileKind = {
  name: "a loopbrake report",
  holds: async (path) => isReport(await text(createReadStream(path, { end: 1024 }))),
};

/** Those listed in the JSON and the report. Standard error gets every one. */
const MAX_PROBLEMS = 1000;

async function run(positionals: string[], flags: ScanFlags): Promise<void> {
  const { html } = flags;
  const file = configPath(flags);
  const config = readingConfig(flags, file);
  const paths = pathsOrStdin("scan", positionals);
  const output =
    html === undefined ? undefined : await OutputFile.claim("--html", html, paths, REPORT);

  const inputs = new Inputs(flags, [html, file]);
  const progress = new ProgressLine();
  const printer = flags.json ? jsonPrinter() : textPrinter(flags.all === true);
  const report = output && new ScanReport({ ...config, file }, flags.all === true);
  const summary = new Summary();
  const problems: Problem[] = [];
  for await (const scanned of scan(
    withProgress(inputs, paths, progress),
    config,
    report?.addTrace,
  )) {
    report?.add(scanned);
    if ("skipped" in scanned) complain(scanned.skipped, progress);
    else if ("problem" in scanned) {
      complain(scanned.problem, progress);
      if (summary.problems++ < MAX_PROBLEMS) problems.push(scanned.problem);
    } else {
      summary.add(scanned.run);
      const printed = printer.run(scanned.run);
      if (printed === "") continue;
      progress.clear();
      await print(printed);
    }
  }
  summary.files = inputs.progress.files;
  await print(printer.end(summary, problems));
  if (report) await output.write(report.render(summary, problems), { ownerOnly: true });
  if (summary.problems > 0) process.exitCode = EXIT_ERROR;
  else if (summary.stopped + summary.cutOffInLoop > 0) process.exitCode ??= EXIT_FOUND;
}
