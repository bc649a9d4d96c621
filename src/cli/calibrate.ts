import { statSync } from "node:fs";
import type { Command } from "commander";
import { calibrate } from "../calibrate/calibrate.js";
import { defaultKnobs, parseKnob } from "../calibrate/knobs.js";
import { collect, groupSamples } from "../calibrate/samples.js";
import { attempt } from "../files/errors.js";
import { fields } from "../json/read.js";
import { Inputs } from "../transcripts/inputs.js";
import type { Problem } from "../transcripts/records.js";
import { calibrationText } from "./calibrate-output.js";
import { EXIT_ERROR, EXIT_FOUND } from "./exit-codes.js";
import { about, configJson, readOptions, repeated } from "./options.js";
import { type FileKind, OutputFile } from "./output-file.js";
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
import { printable, printableJson } from "./terminal.js";

interface CalibrateFlags extends ReadingFlags {
  falseStops: string;
  sweep?: string[];
  healthy?: string[];
  loops?: string[];
  out?: string;
}

const EXIT_HELP = `
Exits with 0 if it has a recommendation, 1 if the data do not support one, and 2
if there was an error or some input could not be read.`;

export function define(command: Command): void {
  command
    .summary("choose limits on your own data")
    .description(
      `Sweeps the limits over saved generations or agent runs, shows what each value catches and costs, and recommends settings. It reads what scan reads. A record's "label" may be healthy, loop or stuck.`,
    )
    .option("--false-stops <percent>", "the share of healthy runs that may be stopped", "1%")
    .option(
      "--sweep <rule.setting>",
      "sweep only this, or only these values of it, as in pass-budget.maxBytes=7KiB,16KiB; may be repeated",
      repeated,
    )
    .option("--healthy <path>", "read this file or folder as healthy; may be repeated", repeated)
    .option("--loops <path>", "read this file or folder as loops; may be repeated", repeated)
    .option("--out <file>", "write the recommended settings as a config file");
  addReadingFlags(addPaths(command)).addHelpText("after", EXIT_HELP).action(run);
}

const CONFIG: FileKind = {
  name: "a loopbrake config file",
  holds(config) {
    try {
      // A record such as { "prompt": "…" } makes valid options too.
      const { version, preset, rules } = readOptions({ config });
      return [version, preset, rules].some(Boolean);
    } catch {
      return false;
    }
  },
};

/** The sign is required, since a bare 0.5 might mean a half or half a percent. */
function parseRate(text: string): number {
  const rate = Number(/^([\d.]+) ?%$/.exec(text)?.[1]) / 100;
  if (rate > 0 && rate < 1) return rate;
  throw new Error(`--false-stops must be between 0% and 100%, with its sign, not "${text}"`);
}

/** JSON has no infinity, but a number too large for a double reads back as one. */
function configText(config: object): string {
  const marked = JSON.stringify(config, (_, value) => (value === Infinity ? "Infinity" : value), 2);
  return `${marked.replaceAll(': "Infinity"', ": 1e999")}\n`;
}

/** What `files` hold for models, and for tools as `hook allow` writes it, is not calibrated. */
function withUntouched(config: object, files: (string | undefined)[]) {
  const read = (file?: string) =>
    file && attempt(() => statSync(file).isFile() && configJson(file));
  const configs = [...files.map(read), config].map(fields);
  const merged = (name: string) =>
    configs.some((each) => name in each)
      ? Object.assign({}, ...configs.map((each) => each[name]))
      : undefined;
  return { ...config, models: merged("models"), tools: merged("tools") };
}

async function run(positionals: string[], flags: CalibrateFlags): Promise<void> {
  const { healthy = [], loops = [], sweep, out } = flags;
  const start = configPath(flags);
  const { options } = readingConfig(flags, start);
  const falseStopRate = parseRate(flags.falseStops);
  const knobs =
    sweep?.map((text) => about(`--sweep ${text}`, () => parseKnob(options, text))) ??
    defaultKnobs(options);
  const labelled = [...healthy, ...loops];
  const others = labelled.length > 0 ? positionals : pathsOrStdin("calibrate", positionals);
  const output =
    out === undefined
      ? undefined
      : await OutputFile.claim("--out", out, [...labelled, ...others], CONFIG);

  const inputs = new Inputs(flags, [out, start]);
  const progress = new ProgressLine();
  let problems = 0;
  const listener = {
    note: (note: Problem) => complain(note, progress),
    problem(problem: Problem) {
      problems++;
      complain(problem, progress);
    },
  };
  const read = (paths: string[], label?: string) =>
    collect(withProgress(inputs, paths, progress), options, listener, label);
  // A file is read once, so loops may be picked out of a folder that is otherwise healthy.
  const samples = [
    await read(loops, "loop"),
    await read(healthy, "healthy"),
    await read(others),
  ].flat();
  const groups = groupSamples(samples);
  if (groups.length === 0) throw new Error("there are no runs to calibrate on");

  const onProgress = (status: string) => progress.update(() => `Trying ${status}`);
  const calibration = await calibrate({ groups, knobs, options, falseStopRate, onProgress });
  progress.clear();
  process.stdout.write(
    flags.json
      ? `${printableJson(calibration, 2)}\n`
      : calibrationText(calibration, sweep !== undefined),
  );
  const { config } = calibration;
  if (output) {
    if (config) await output.write(configText(withUntouched(config, [output.path, start])));
    process.stderr.write(`${config ? "Wrote" : "Did not write"} ${printable(output.path)}\n`);
  }
  const recommended = calibration.groups.every(({ advice }) => advice.status === "recommended");
  if (problems > 0) process.exitCode = EXIT_ERROR;
  else if (!recommended) process.exitCode ??= EXIT_FOUND;
}
