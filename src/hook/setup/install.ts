/** Puts the hook into a client's settings or plugins, and takes it out again. */
import { lstatSync, mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { unless } from "../../files/errors.js";
import { readExactly } from "../../files/read.js";
import { replaceFile } from "../../files/replace.js";
import type { Target } from "../targets.js";
import { commandOf, isInstalled, runsHook } from "./command.js";
import { isProjectCopy, lastingCopy } from "./copy.js";
import { PLUGIN_HEADER, pluginOf } from "./plugin.js";
import { addHooks, commandsIn, removeHooks } from "./settings-file.js";

/** With forward slashes, which every shell leaves alone, and Node takes on Windows too. */
const slashed = (path: string): string => path.replaceAll(sep, "/");

/** A file in the project is named from its root, so that the settings work in every checkout. */
function pathFor({ project }: Target, file: string): string {
  const way = project && relative(project, file);
  return slashed(way && !isAbsolute(way) && way.split(sep)[0] !== ".." ? way : resolve(file));
}

function checkPlugin(text = PLUGIN_HEADER): void {
  if (!text.includes(PLUGIN_HEADER)) throw new Error("loopbrake did not write this file");
}

const oursIn =
  ({ client, project }: Target) =>
  (command: string) =>
    isInstalled(client, command, project);

/** The commands that run the hook: those that `hook install` wrote, and by event the person's own. */
export function hooksIn(target: Target, text = "") {
  const all = commandsIn(text);
  const isOurs = oursIn(target);
  return {
    ours: all.map(({ command }) => command).filter(isOurs),
    theirs: all.filter(({ command }) => !isOurs(command) && runsHook(target.client, command)),
  };
}

const eventsLeft = (target: Target, text?: string): string[] =>
  hooksIn(target, text).theirs.map(({ event }) => event);

export interface SettingsChange {
  changed: boolean;
  /** The events with a command of the person's own. A second there would count each call twice. */
  left: string[];
}

/** `portable` says whether the file would work in another checkout of the project. */
export async function install(
  target: Target,
  config: string | undefined,
  otherFlags: string[],
): Promise<SettingsChange & { portable: boolean }> {
  const { client, file, project } = target;
  const before = readExactly(file);
  const isPlugin = client.setup.form === "plugin";
  if (isPlugin) checkPlugin(before);
  const left = isPlugin ? [] : eventsLeft(target, before);

  const copy = project && isProjectCopy(project) ? "loopbrake" : slashed(await lastingCopy());
  const configs = config === undefined ? [] : [pathFor(target, config)];
  const flags = [...configs.flatMap((path) => ["--config", path]), ...otherFlags];
  const launch = { copy, flags: project ? flags : [...flags, "--user"] };
  const after = isPlugin
    ? pluginOf(launch)
    : addHooks(before, client, commandOf(client, launch), oursIn(target), left);

  mkdirSync(dirname(file), { recursive: true });
  if (after !== before) await replaceFile(file, after);
  return { changed: after !== before, portable: ![copy, ...configs].some(isAbsolute), left };
}

function removeWithEmptyFolders({ file, project }: Target): void {
  rmSync(file);
  for (let folder = dirname(file); project && folder !== project; folder = dirname(folder)) {
    unless(["ENOTEMPTY", "EEXIST", "ENOTDIR"], () => rmdirSync(folder));
  }
}

export async function uninstall(target: Target): Promise<SettingsChange> {
  const { client, file } = target;
  const before = readExactly(file);
  if (before === undefined) return { changed: false, left: [] };
  if (client.setup.form === "plugin") {
    checkPlugin(before);
    removeWithEmptyFolders(target);
    return { changed: true, left: [] };
  }
  const after = removeHooks(before, client, oursIn(target));
  const left = eventsLeft(target, before);
  if (after === before) return { changed: false, left };
  if (after === undefined && !lstatSync(file).isSymbolicLink()) removeWithEmptyFolders(target);
  else await replaceFile(file, after ?? "{}\n");
  return { changed: true, left };
}
