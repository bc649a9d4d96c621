import { createReadStream, statSync } from "node:fs";
import { Readable } from "node:stream";
import { createGzip } from "node:zlib";
import type { Command } from "commander";
import { clean } from "../clean/clean.js";
import { CleanTotals } from "../clean/totals.js";
import { withRule } from "../scan/settings.js";
import { count, number, percent, size } from "../scan/wording.js";
import type { Chunks } from "../transcripts/bytes.js";
import { reason } from "../transcripts/errors.js";
import { STDIN, STDIN_NAME } from "../transcripts/inputs.js";
import { CLEANED_FILE, noteCleaned } from "./cleaned-file.js";
import { EXIT_ERROR } from "./exit-codes.js";
import { OutputFile } from "./output-file.js";
import { print } from "./print.js";
import { ProgressLine } from "./progress.js";
import {
  addReadingFlags,
  complain,
  configPath,
  type ReadingFlags,
  readingConfig,
} from "./reading.js";

interface CleanFlags extends ReadingFlags {
  out: string;
  drop?: boolean;
  score?: string;
  cutOff?: boolean;
}

const EXIT_HELP = `
Exits with 0 if every row was checked, whether or not any looped, and with 2 if
there was an error or a row had to be kept unchecked.`;

export function define(command: Command): void {
  command
    .summary("write a copy of a file with its loops taken out")
    .description(
      "Collapses each loop to one copy and keeps what follows it, in JSON Lines of generations or in plain text. All else is copied byte for byte.",
    )
    .argument("<input>", "a file, which may be gzipped, or - for standard input")
    .requiredOption(
      "--out <file>",
      "where to write, gzipped if it ends in .gz; - for standard output",
    )
    .option("--drop", "leave out the rows that loop")
    .option("--score <field>", "give each row the share of its text that was loop, in this field")
    .option(
      "--cut-off",
      "also trim a short loop at the end of a text that does not say how it ended",
    );
  addReadingFlags(command).addHelpText("after", EXIT_HELP).action(run);
}

const STDOUT = "-";
const READ_BYTES = 1024 * 1024;

function summaryText(totals: CleanTotals, { drop }: CleanFlags): string {
  const { rows, looped, doubtful, problems, bytes, loopBytes, loopShare } = totals;
  return [
    `Read      ${count(rows, "row")}, ${size(bytes)} of text`,
    `${drop ? "Dropped  " : "Collapsed"} ${number(looped)} of ${count(rows, "row")}`,
    `Loop      ${number(loopBytes)} of ${count(bytes, "byte")} (${percent(loopShare)})`,
    doubtful > 0 &&
      `Left      ${count(doubtful, "row")} with a short loop at the end and no finish reason; --cut-off takes those too`,
    problems > 0 && `Problems  ${count(problems, "row")} kept unchecked`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A copy of a file that not everyone can read is for its owner alone. */
const isPrivate = (input: string): boolean =>
  input !== STDIN && (statSync(input).mode & 0o004) === 0;

async function run(input: string, flags: CleanFlags): Promise<void> {
  const { out } = flags;
  // A budget finds length, which is no loop.
  const options = withRule(readingConfig(flags, configPath(flags)).options, "pass-budget", false);
  const output =
    out === STDOUT ? undefined : await OutputFile.claim("--out", out, [input], CLEANED_FILE);
  const file = input === STDIN ? STDIN_NAME : input;
  const progress = new ProgressLine();
  const totals = new CleanTotals();

  let unreadable: Error | undefined;
  function failToRead(error: unknown): never {
    unreadable = new Error(`${file}: ${reason(error)}`, { cause: error });
    throw unreadable;
  }

  const source =
    input === STDIN ? process.stdin : createReadStream(input, { highWaterMark: READ_BYTES });
  // As an error, it takes the unfinished copy with it.
  if (output) process.once("SIGINT", () => source.destroy(new Error("interrupted")));
  const cleaned = await clean(source, file, {
    ...flags,
    options: { ...options, mode: "enforce" },
    ending: flags.cutOff ? "token-limit" : undefined,
    totals,
    onProblem(message, line) {
      totals.problems++;
      complain({ file, line, message }, progress);
    },
  }).catch(failToRead);

  async function* watched(): Chunks {
    try {
      for await (const chunk of cleaned) {
        progress.update(
          () => `${size(totals.bytes)} of text, ${percent(totals.loopShare)} of it loop`,
        );
        yield chunk;
      }
    } catch (error) {
      failToRead(error);
    } finally {
      progress.clear();
    }
  }

  const content = /\.gz$/i.test(out) ? Readable.from(watched()).compose(createGzip()) : watched();
  if (output) {
    await output
      .write(content, { ownerOnly: isPrivate(input) })
      .catch((error) => Promise.reject(unreadable ?? error));
    noteCleaned(out);
  } else for await (const chunk of content) await print(chunk);

  const summary = flags.json ? JSON.stringify(totals) : summaryText(totals, flags);
  (output ? process.stdout : process.stderr).write(`${summary}\n`);
  if (totals.problems > 0) process.exitCode = EXIT_ERROR;
}
