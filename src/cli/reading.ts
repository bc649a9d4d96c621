/** What the commands that read files share: the flags that say how to read, and what is said meanwhile. */
import { relative } from "node:path";
import type { Command } from "commander";
import { oneOf } from "../core/checks.js";
import type { Config } from "../core/models.js";
import { CHANNELS } from "../core/stream-presets.js";
import { findProjectConfig, PROJECT_CONFIG } from "../files/project.js";
import { count, placeName, size } from "../scan/wording.js";
import { type Inputs, STDIN } from "../transcripts/inputs.js";
import type { Problem, ReadEvent } from "../transcripts/records.js";
import { addOptionFlags, type OptionFlags, readConfig } from "./options.js";
import type { ProgressLine } from "./progress.js";
import { printable } from "./terminal.js";

export interface ReadingFlags extends Omit<OptionFlags, "config"> {
  /** False with `--no-config`. */
  config?: string | false;
  field?: string;
  text?: boolean;
  channel?: string;
  json?: boolean;
}

export const addPaths = (command: Command): Command =>
  command.argument("[paths...]", "files or folders; - or none for standard input");

export function addReadingFlags(command: Command): Command {
  command
    .option("--field <path>", "read each JSON record as a generation, with its text here")
    .option("--text", "read every file as plain text")
    .option("--channel <name>", `what plain text and generations are: ${CHANNELS.join(", ")}`)
    .option("--json", "print the results as JSON");
  return addOptionFlags(command).option(
    "--no-config",
    `do not use the project's ${PROJECT_CONFIG}`,
  );
}

/** The file that the options come from: the one named, or else the project's, which is announced. */
export function configPath({ config }: ReadingFlags): string | undefined {
  if (config !== undefined) return config === false ? undefined : config;
  const found = findProjectConfig(process.cwd());
  if (found === undefined) return undefined;
  const path = relative(process.cwd(), found);
  process.stderr.write(`loopbrake: using the settings in ${printable(path)}\n`);
  return path;
}

export function readingConfig(flags: ReadingFlags, file: string | undefined): Config {
  if (flags.text && flags.field !== undefined) throw new Error("give --text or --field, not both");
  const config = readConfig({ ...flags, config: file });
  if (flags.channel !== undefined)
    config.options.channel = oneOf("--channel", CHANNELS, flags.channel);
  return config;
}

export function pathsOrStdin(command: string, paths: string[]): string[] {
  if (paths.length > 0) return paths;
  if (!process.stdin.isTTY) return [STDIN];
  throw new Error(`name a file or a folder, or pipe something in; see loopbrake ${command} --help`);
}

export async function* withProgress(
  inputs: Inputs,
  paths: string[],
  progress: ProgressLine,
): AsyncIterable<ReadEvent> {
  const read = inputs.progress;
  for await (const event of inputs.read(paths)) {
    progress.update(() => `${count(read.files, "file")}, ${size(read.bytes)}: ${read.file}`);
    yield event;
  }
  progress.clear();
}

export function complain(problem: Problem, progress: ProgressLine): void {
  progress.clear();
  process.stderr.write(`loopbrake: ${printable(`${placeName(problem)}: ${problem.message}`)}\n`);
}
