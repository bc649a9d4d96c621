/** The shell command that a client's settings hold: how it is written, and how it is known again. */
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Client } from "../../clients/client.js";
import { attempt } from "../../files/errors.js";
import { LAUNCHER, type Launch } from "./launcher.js";

const START = `node -e "${LAUNCHER}" `;

/** Even with no `node`, the client goes on. */
const END = " ; exit 0";

/** What some shell acts on between double quotes. The launcher undoes the escapes. */
const SPECIAL = /["$`\\%!\p{Cc}\u201c-\u201e]/gu;

const quoted = (word: string): string =>
  /^[\w./:=-]+$/.test(word)
    ? word
    : `"${word.replace(SPECIAL, (special) => `%u${special.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;

/** It names `node`, not this Node's own path, which may go with the next upgrade. */
export const commandOf = (client: Client, { copy, flags }: Launch): string =>
  START + [copy, "hook", client.name, ...flags].map(quoted).join(" ") + END;

/** The project's root, as an install without the launcher names it. */
const ROOT = String.raw`\$CLAUDE_PROJECT_DIR|\$\(git rev-parse --show-toplevel\)`;
const WORD = String.raw`(?:[\w./:=@-]+|"(?:${ROOT})?(?:[^"\\$\x60]|\\.)*")`;
const FLAGS = `(?: --(?:config|preset|set) ${WORD})*(?: --observe)?(?: --user)?`;

/** Whether a word of a command is the path of dist/cli.cjs in some copy of loopbrake. */
function namesLoopbrake(word: string, project: string): boolean {
  const path = word.replace(/^"|"$/g, "").replace(new RegExp(`^(?:${ROOT})`), ".");
  if (!path.endsWith("/dist/cli.cjs")) return false;
  const copy = resolve(project, path.replace(/\\(.)/g, "$1"), "../..");
  const manifest = attempt(() => JSON.parse(readFileSync(`${copy}/package.json`, "utf8")));
  return (manifest?.name ?? basename(copy)) === "loopbrake";
}

/**
 * Whether `hook install` wrote the whole of this command, in either of the forms that it has had.
 * One that a person wrote or added to is theirs.
 */
export function isInstalled(client: Client, command: string, project = "."): boolean {
  const words = `(${WORD}) hook ${client.name}${FLAGS}`;
  if (command.startsWith(START)) {
    return new RegExp(`^${words}${END}$`).test(command.slice(START.length));
  }
  const script = new RegExp(`^node ${words}$`).exec(command)?.[1];
  return script !== undefined && namesLoopbrake(script, project);
}

/** Whether a command runs the client's hook, whoever wrote it. */
export const runsHook = (client: Client, command: string): boolean =>
  new RegExp(String.raw`\bloopbrake\b.*\shook\s+${client.name}\b`, "s").test(command);
