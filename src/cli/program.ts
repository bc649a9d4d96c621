import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { EXIT_ERROR } from "./exit-codes.js";
import { printable } from "./terminal.js";

/** A command's module gives it its help, flags and action. The action sets `process.exitCode`. */
interface CommandModule {
  define(command: Command): void;
}

/** Loaded on demand, so that one command never pays for another's imports. */
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  scan: () => import("./scan.js"),
  proxy: () => import("./proxy.js"),
  clean: () => import("./clean.js"),
  calibrate: () => import("./calibrate.js"),
  hook: () => import("./hook.js"),
  bench: () => import("./bench.js"),
};

/** Commander would take the second of `--html --json` as the name of a file to write. */
function refuseFlagAsValue(program: Command, command: Command): void {
  const args = program.args.slice(0, [...program.args, "--"].indexOf("--"));
  for (const { long, required, flags } of command.options) {
    if (required && args.some((arg, at) => arg === long && /^-./.test(args[at + 1] ?? ""))) {
      command.error(`option '${flags}' argument missing`);
    }
  }
}

/** Commander would keep the last value without a word. A flag with a parser collects them all. */
function refuseRepeats(command: Command): void {
  for (const option of command.options) {
    if (!option.required || option.parseArg) continue;
    let given = 0;
    command.on(`option:${option.name()}`, () => {
      if (++given > 1) command.error(`${option.long} was given twice, and takes one value`);
    });
  }
  command.commands.forEach(refuseRepeats);
}

/** Commander's complaint on one line, without the value of a misspelt flag: it may be a secret. */
function usageError({ message }: CommanderError, command: string): Error {
  const complaint = message
    .replace(/^error: /, "")
    .replace(/^(unknown option '[^=]*)=.*'/s, "$1'")
    .replace(/\n\(Did/, " (did")
    .replace(/\.$/, "");
  return new Error(`${complaint}; see ${command} --help`);
}

async function dispatch(args: string[]): Promise<void> {
  // To commander, `help --help` would ask about a command of that name.
  if (args[0] === "help" && /^(-|help$)/.test(args[1] ?? "")) return dispatch(args.slice(1));
  const program = new Command("loopbrake")
    .description("Notices when a language model or an agent is going in circles.")
    .helpOption("-h, --help", "show this help")
    .helpCommand("help [command]", "show a command's help")
    .enablePositionalOptions()
    .hook("preSubcommand", refuseFlagAsValue)
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const named = Object.entries(COMMANDS).find(([name]) => name === args[0]);
  for (const [name, load] of named ? [named] : Object.entries(COMMANDS)) {
    (await load()).define(program.command(name));
  }
  refuseRepeats(program);
  if (!named) {
    const { version } = createRequire(import.meta.url)("loopbrake/package.json");
    program.version(version, "-v, --version", "show the version");
  }

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    // With no command, the help has been shown on standard error, and says it all.
    if (error.code === "commander.help") process.exitCode = EXIT_ERROR;
    else throw usageError(error, named ? `loopbrake ${named[0]}` : "loopbrake");
  }
}

function fail(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(`loopbrake: ${message.split("\n").map(printable).join("\n")}\n`);
  process.exitCode = EXIT_ERROR;
}

export function runProgram(args: string[]): Promise<void> {
  // A reader that leaves early, as `head` does, is no error: the command still ends with its own code.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") fail(error);
  });
  process.stderr.on("error", () => {});

  // Node's own code for a crash is 1, which here means that a loop was found.
  process.on("uncaughtException", (error) => {
    fail(error);
    process.exit();
  });

  return dispatch(args).catch(fail);
}
