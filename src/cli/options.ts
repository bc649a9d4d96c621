import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Command } from "commander";
import type * as jsonc from "jsonc-parser";
import { badOption, isRecord, oneOf } from "../core/checks.js";
import { PRESET_NAMES } from "../core/limits.js";
import type { Config } from "../core/models.js";
import { type Options, resolveOptions } from "../core/options.js";
import { withOptions } from "../scan/layers.js";
import { assign } from "../scan/settings.js";
import { decode } from "../transcripts/encoding.js";
import { lineAt, reason } from "../transcripts/errors.js";
import { printable } from "./terminal.js";

/** The flags that say how the guards are set up, which every command takes. */
export interface OptionFlags {
  preset?: string;
  config?: string;
  set?: string[];
}

/** The parser of a flag that may be repeated. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addOptionFlags(command: Command): Command {
  return command
    .option("--preset <name>", PRESET_NAMES.join(" (default) or "))
    .option("--config <file>", "options as JSON, such as calibrate writes")
    .option(
      "--set <rule.setting=n>",
      "change a limit, as in pass-budget.maxBytes=16KiB, or switch a rule, as in drift=off; may be repeated",
      repeated,
    );
}

/** Runs `work`, and says in any error which file or flag it was about. */
export function about<T>(subject: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${subject}: ${reason(error)}`, { cause: error });
  }
}

function checked(options: Options): Options {
  resolveOptions(options);
  return options;
}

/** The parser is loaded only here, since every call of a hook reads its config, and must be quick. */
function faultyLine(text: string): number {
  const { parse }: typeof jsonc = createRequire(import.meta.url)("jsonc-parser");
  const errors: jsonc.ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  return lineAt(text, errors[0]?.offset ?? 0);
}

function parseConfig(text: string): unknown {
  if (text.trim() === "") throw new Error('the file is empty; the least config is {"version": 1}');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`not valid JSON at line ${faultyLine(text)}: ${printable(reason(error))}`);
  }
}

/** A config file as it is written, unchecked. */
export const configJson = (file: string): unknown => parseConfig(decode(readFileSync(file)));

function mapModels(
  models: Config["models"],
  change: (options: Options, pattern: string) => Options,
) {
  return Object.fromEntries(
    Object.entries(models).map(([name, each]) => [name, change(each, name)]),
  );
}

/** A file holds options, and under `models` what differs from them by a pattern of names. */
function configOf(json: unknown): Config {
  if (!isRecord(json)) throw badOption("options", "an object", json);
  const { models = {}, ...options } = json;
  checked(options);
  if (!isRecord(models)) throw badOption("models", "an object keyed by a model's name", models);
  const layOver = (own: Options, pattern: string) =>
    about(`models[${printable(JSON.stringify(pattern))}]`, () => {
      if (/[?{}]/.test(pattern)) throw new Error("the only wildcard is *");
      return checked(withOptions(options, checked(own)));
    });
  return { options, models: mapModels(models as Config["models"], layOver) };
}

function withFlags(given: Options, { preset, set = [] }: OptionFlags): Options {
  let options = { ...given };
  if (preset !== undefined) options.preset = oneOf("--preset", PRESET_NAMES, preset);
  for (const assignment of set) {
    options = about(`--set ${assignment}`, () => checked(assign(options, assignment)));
  }
  return options;
}

/** Checked options from the shared flags: the config file, then `--preset`, then each `--set`. */
export function readConfig(flags: OptionFlags): Config {
  const { config: file } = flags;
  const { options, models } =
    file === undefined ? configOf({}) : about(file, () => configOf(configJson(file)));
  return {
    options: withFlags(options, flags),
    models: mapModels(models, (each) => withFlags(each, flags)),
  };
}

/** For a command that does not know which model it guards. */
export const readOptions = (flags: OptionFlags): Options => readConfig(flags).options;
