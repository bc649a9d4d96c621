import { resolve } from "node:path";
import { type Command, Argument as Positional } from "commander";
import { CLIENTS, type Client, clientNamed } from "../clients/index.js";
import { install, targetOf, uninstall } from "../hook/install.js";
import type { Argument } from "../hook/launch.js";
import { about, addOptionFlags, type OptionFlags, readOptions } from "./options.js";
import { printable } from "./terminal.js";

interface Flags extends OptionFlags {
  observe?: boolean;
  user?: boolean;
}

const NOT_PORTABLE =
  "It names a path on this machine. For a file that you can commit, run `npm install --save-dev loopbrake` in the project's root and install the hook again.";

function say(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

/** The flags for the hook itself to run with. */
function hookFlags({ config, preset, set = [], observe }: Flags): Argument[] {
  return [
    ...(config === undefined ? [] : ["--config", { path: resolve(config) }]),
    ...(preset === undefined ? [] : ["--preset", preset]),
    ...set.flatMap((assignment) => ["--set", assignment]),
    ...(observe ? ["--observe"] : []),
  ];
}

function runInstall(client: Client, flags: Flags): void {
  // A running hook lets everything pass if its options are wrong, so this is the time to refuse.
  readOptions(flags);
  const target = targetOf(client, flags.user === true);
  const { changed, portable } = about(target.file, () => install(target, hookFlags(flags)));
  say(`The hook for ${client.title} is ${changed ? "now" : "already"} in ${target.file}`);
  if (target.project && !portable) say(NOT_PORTABLE);
  say(client.setup.nextStep);
}

function runUninstall(client: Client, flags: Flags): void {
  const target = targetOf(client, flags.user === true);
  const removed = about(target.file, () => uninstall(target));
  say(`The hook for ${client.title} is ${removed ? "no longer" : "not"} in ${target.file}`);
}

function addClientCommand(parent: Command, name: string, run: typeof runInstall): Command {
  return parent
    .command(name)
    .addArgument(new Positional("<client>").choices(CLIENTS.map((client) => client.name)))
    .option("--user", "for all your projects, and not only the one in this folder")
    .action((chosen: string, flags: Flags) => {
      run(clientNamed(chosen) as Client, flags);
    });
}

const addGuardFlags = (command: Command): Command =>
  addOptionFlags(command).option("--observe", "tell you of findings, and stop nothing");

export function define(command: Command): void {
  command
    .summary("guard a coding agent from its own hooks")
    .description("Warns, blocks and halts a coding agent that is going in circles.");
  addGuardFlags(addClientCommand(command, "install", runInstall)).description(
    `add the hook to a client: ${CLIENTS.map(({ name }) => name).join(", ")}`,
  );
  addClientCommand(command, "uninstall", runUninstall).description("take it out again");
  // These are here for the help alone: main.ts runs them without commander.
  for (const { name, title } of CLIENTS) {
    addGuardFlags(command.command(name)).description(
      `what ${title} runs, with one event as JSON on standard input`,
    );
  }
}
