/** What `scan` and `calibrate` share: the flags that say how to read, and what is said meanwhile. */
import type { Command } from "commander";
import { oneOf } from "../core/checks.js";
import type { Options } from "../core/options.js";
import { CHANNELS } from "../core/stream-presets.js";
import { count, placeName, size } from "../scan/wording.js";
import { type Inputs, STDIN } from "../transcripts/inputs.js";
import type { Event, Problem } from "../transcripts/records.js";
import { addOptionFlags, type OptionFlags, readOptions } from "./options.js";
import type { Progress } from "./progress.js";
import { printable } from "./terminal.js";

export interface ReadingFlags extends OptionFlags {
  field?: string;
  text?: boolean;
  channel?: string;
  json?: boolean;
}

export function addReadingFlags(command: Command): Command {
  command
    .argument("[paths...]", "files or folders; - or none for standard input")
    .option("--field <path>", "read each JSON record as a generation, with its text here")
    .option("--text", "read every file as plain text")
    .option("--channel <name>", `what plain text and generations are: ${CHANNELS.join(", ")}`)
    .option("--json", "print the results as JSON");
  return addOptionFlags(command);
}

export function readingOptions(flags: ReadingFlags): Options {
  if (flags.text && flags.field !== undefined) throw new Error("give --text or --field, not both");
  const options = readOptions(flags);
  if (flags.channel === undefined) return options;
  return { ...options, channel: oneOf("--channel", CHANNELS, flags.channel) };
}

export function pathsOrStdin(command: string, paths: string[]): string[] {
  if (paths.length > 0) return paths;
  if (!process.stdin.isTTY) return [STDIN];
  throw new Error(`name a file or a folder, or pipe something in; see loopbrake ${command} --help`);
}

export async function* withProgress(
  inputs: Inputs,
  paths: string[],
  progress: Progress,
): AsyncIterable<Event> {
  const read = inputs.progress;
  for await (const event of inputs.read(paths)) {
    progress.update(() => `${count(read.files, "file")}, ${size(read.bytes)}: ${read.file}`);
    yield event;
  }
  progress.clear();
}

export function complain(problem: Problem, progress: Progress): void {
  progress.clear();
  process.stderr.write(`loopbrake: ${printable(`${placeName(problem)}: ${problem.message}`)}\n`);
}
