/** Puts the hook into a client's settings or plugins, and takes it out again. */
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Client } from "../clients/client.js";
import { unless } from "./files.js";
import {
  type Argument,
  commandOf,
  isWithin,
  type Launch,
  PLUGIN_HEADER,
  pluginOf,
  runsHook,
} from "./launch.js";
import { lastingScript, projectScript, runningScript } from "./script.js";
import { addHooks, removeHooks } from "./settings-file.js";

/** One client's hook, for the project in the working folder or for the user. */
export interface Target {
  client: Client;
  file: string;
  project?: string;
}

export function targetOf(client: Client, user: boolean): Target {
  const { userFolder, projectFolder, file } = client.setup;
  const forUser = resolve(userFolder(process.env, homedir()), file);
  const forProject = resolve(projectFolder, file);
  // In the home folder the project's settings are the user's.
  if (user || forProject === forUser) return { client, file: forUser };
  return { client, file: forProject, project: process.cwd() };
}

/** Any byte that could not be written back as it was is an error. */
function read(file: string): string | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return unless(["ENOENT"], () => decoder.decode(readFileSync(file)));
}

/** All at once, and through any link, since a running client watches its settings. */
function replace(file: string, text: string): void {
  const real = realpathSync(file);
  const { mode } = statSync(real);
  const next = `${real}.${process.pid}.tmp`;
  accessSync(real, constants.W_OK);
  try {
    writeFileSync(next, text, { mode });
    chmodSync(next, mode);
    renameSync(next, real);
  } finally {
    rmSync(next, { force: true });
  }
}

function create(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function removeWithEmptyFolders({ file, project }: Target): void {
  rmSync(file);
  for (let folder = dirname(file); project && folder !== project; folder = dirname(folder)) {
    unless(["ENOTEMPTY", "EEXIST", "ENOTDIR"], () => rmdirSync(folder));
  }
}

function checkPlugin(text = PLUGIN_HEADER): void {
  if (!text.includes(PLUGIN_HEADER)) throw new Error("loopbrake did not write this file");
}

function launchOf({ client, project }: Target, flags: Argument[], elsewhere: () => string): Launch {
  if (!project) return { script: elsewhere(), flags: [...flags, "--user"] };
  const script = projectScript(project) ?? elsewhere();
  const root = client.setup.projectRoot({ isRepository: existsSync(join(project, ".git")) });
  return { script, flags, project: root ? { folder: project, root } : undefined };
}

/** Gives whether the file changed, and whether it would work in another checkout of the project. */
export function install(target: Target, flags: Argument[]) {
  const { client, file } = target;
  const before = read(file);
  const launch = launchOf(target, flags, lastingScript);
  if (client.setup.form === "plugin") checkPlugin(before);
  const after =
    client.setup.form === "plugin"
      ? pluginOf(launch)
      : addHooks(before, client, commandOf(client, launch), runsHook(client, launch));
  if (before === undefined) create(file, after);
  else if (after !== before) replace(file, after);
  const portable = [{ path: launch.script }, ...flags].every(
    (argument) => typeof argument === "string" || isWithin(launch.project, argument.path),
  );
  return { changed: after !== before, portable };
}

/** Gives whether there was anything to take out. */
export function uninstall(target: Target): boolean {
  const { client, file } = target;
  const before = read(file);
  if (before === undefined) return false;
  if (client.setup.form === "plugin") {
    checkPlugin(before);
    removeWithEmptyFolders(target);
    return true;
  }
  const after = removeHooks(before, runsHook(client, launchOf(target, [], runningScript)));
  if (after === before) return false;
  if (after !== undefined || lstatSync(file).isSymbolicLink()) replace(file, after ?? "{}\n");
  else removeWithEmptyFolders(target);
  return true;
}
