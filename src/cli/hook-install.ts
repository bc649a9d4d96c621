import { Argument, type Command } from "commander";
import { CLIENTS, type Client, clientNamed } from "../clients/index.js";
import { install, uninstall } from "../hook/setup/install.js";
import { type Target, targetOf } from "../hook/targets.js";
import { blame, say } from "./hook-terminal.js";
import { addOptionFlags, type OptionFlags, readOptions } from "./options.js";

interface InstallFlags extends OptionFlags {
  observe?: boolean;
  user?: boolean;
}

const NAMES = CLIENTS.map(({ name }) => name);

const NOT_PORTABLE =
  "It names a path on this machine. For a file that you can commit, add loopbrake to the project's devDependencies and install the hook again from there.";

export const addGuardFlags = (command: Command): Command =>
  addOptionFlags(command).option("--observe", "tell you of findings, and stop nothing");

/** The flags for the hook itself to run with, but for `--config`. */
const hookFlags = ({ preset, set = [], observe }: InstallFlags): string[] => [
  ...(preset === undefined ? [] : ["--preset", preset]),
  ...set.flatMap((assignment) => ["--set", assignment]),
  ...(observe ? ["--observe"] : []),
];

async function runInstall(target: Target, flags: InstallFlags): Promise<void> {
  // A running hook lets everything pass if its options are wrong, so this is the time to refuse.
  readOptions(flags);
  const { client, file, project } = target;
  const { changed, portable, left } = await install(target, flags.config, hookFlags(flags)).catch(
    blame(file),
  );
  say(`The hook for ${client.title} is ${changed ? "now" : "already"} in ${file}`);
  if (left.length > 0)
    say(`A command of your own runs it on ${left.join(", ")}, and stays as it is.`);
  if (project && !portable) say(NOT_PORTABLE);
  say(client.setup.nextStep);
}

async function runUninstall(target: Target): Promise<void> {
  const { client, file } = target;
  const { changed, left } = await uninstall(target).catch(blame(file));
  say(`The installed hook for ${client.title} is ${changed ? "no longer" : "not"} in ${file}`);
  if (left.length > 0)
    say(`A command of your own runs it on ${left.join(", ")}, and stays as it is.`);
}

function addClientCommand(parent: Command, name: string, run: typeof runInstall): Command {
  return parent
    .command(name)
    .addArgument(new Argument("<client>").choices(NAMES))
    .option("--user", "for all your projects, and not only the one in this folder")
    .action((chosen: string, flags: InstallFlags) =>
      run(targetOf(clientNamed(chosen) as Client, flags.user ? undefined : process.cwd()), flags),
    );
}

export function defineInstall(hook: Command): void {
  addGuardFlags(addClientCommand(hook, "install", runInstall)).description(
    `add the hook to a client: ${NAMES.join(", ")}`,
  );
  addClientCommand(hook, "uninstall", runUninstall).description("take it out again");
}
