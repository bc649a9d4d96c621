/** How a client starts the hook: by a shell command, or from the text of a plugin. */
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Client } from "../clients/client.js";

/** A word of the command line, or a file that it names. */
export type Argument = string | { path: string };

/** Files under `folder` are named from `root`, so that the settings work in every checkout. */
interface Project {
  folder: string;
  root: string;
}

export interface Launch {
  /** The absolute path of dist/cli.cjs. */
  script: string;
  flags: Argument[];
  project?: Project;
}

export function isWithin(project: Project | undefined, path: string): project is Project {
  const way = project && relative(project.folder, path);
  return way !== undefined && !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** With forward slashes, which every shell leaves alone, and Node takes on Windows too. */
const slashed = (path: string): string => path.replaceAll(sep, "/");

/** For double quotes, which unlike single ones work in cmd as well. */
const escaped = (text: string): string => text.replace(/["$`\\]/g, "\\$&");

const quoted = (word: string): string => (/^[\w./:=@-]+$/.test(word) ? word : `"${escaped(word)}"`);

/**
 * The command names `node`, not this Node's own path. That path may go with the next upgrade, and
 * Gemini CLI takes a program that is not found for a denial. A missing script blocks no client.
 */
export function commandOf(client: Client, { script, flags, project }: Launch): string {
  const word = (argument: Argument): string => {
    if (typeof argument === "string") return quoted(argument);
    if (!isWithin(project, argument.path)) return quoted(slashed(argument.path));
    return `"${project.root}/${escaped(slashed(relative(project.folder, argument.path)))}"`;
  };
  return ["node", { path: script }, "hook", client.name, ...flags].map(word).join(" ");
}

/** The start of a command that runs loopbrake, wherever it is, with no other program before it. */
const ANY_COPY = String.raw`^(?:[^;&|]*|node "(?:[^"\\]|\\.)*)\bloopbrake(?:@\S+|[\\/]dist[\\/]cli\.c?js)?["']?`;

/** Makes the test of whether a command runs this client's hook. */
export function runsHook(client: Client, launch: Launch): (command: string) => boolean {
  const anyCopy = new RegExp(`${ANY_COPY} hook ${client.name}(?: |$)`);
  const thisCopy = commandOf(client, { ...launch, flags: [] });
  return (command) => anyCopy.test(command) || `${command} `.startsWith(`${thisCopy} `);
}

export const PLUGIN_HEADER = "// Written by `loopbrake hook install opencode`";

export function pluginOf({ script, flags, project }: Launch): string {
  const urlOf = (path: string): string => {
    if (!isWithin(project, path)) return pathToFileURL(path).href;
    const names = relative(project.folder, path).split(sep).map(encodeURIComponent);
    return [project.root, ...names].join("/");
  };
  const code = (argument: Argument): string =>
    typeof argument === "string"
      ? JSON.stringify(argument)
      : `pathOf(${JSON.stringify(urlOf(argument.path))})`;
  return `${PLUGIN_HEADER}, which replaces any change made here.
import { fileURLToPath } from "node:url";

const pathOf = (url) => fileURLToPath(new URL(url, import.meta.url));

export async function Loopbrake(context) {
  const { plugin } = await import(${code({ path: join(dirname(script), "opencode-plugin.js") })});
  return plugin(context, [${flags.map(code).join(", ")}]);
}
`;
}
