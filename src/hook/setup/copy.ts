/** Finds a copy of loopbrake that will still be there when a client runs the hook. */
import { cpSync, createReadStream, existsSync, mkdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { OWNER_ONLY, stateFolder } from "../../files/folders.js";
import { findInProject } from "../../files/project.js";
import { replaceFile } from "../../files/replace.js";

const require = createRequire(import.meta.url);

/** All that a call of the hook loads. */
const HOOK_FILES = [
  "package.json",
  "dist/hook.cjs.LICENSE.txt",
  "dist/hook.cjs",
  "dist/opencode-plugin.js",
  "dist/cli.cjs",
];

const runningCopy = (): string => dirname(require.resolve("loopbrake/package.json"));

/** Whether the running copy is the project's own, which its name will find in any checkout. */
export function isProjectCopy(project: string): boolean {
  const own = findInProject(project, "node_modules/loopbrake");
  return own !== undefined && realpathSync(own) === runningCopy();
}

/**
 * Whether the copy belongs to a project or to the cache of npx, and will go when that does. A clone
 * does not, nor one from `npm install --global`, which is in `lib/` or on Windows in `npm/`.
 */
function isBorrowed(copy: string): boolean {
  const owner = /^(.*?)[\\/]node_modules[\\/]/.exec(copy)?.[1];
  if (owner === undefined) return false;
  return !["lib", "npm"].includes(basename(owner)) || existsSync(join(owner, "package.json"));
}

/** The running copy, or if that is borrowed, a copy of its hook that is made in the state folder. */
export async function lastingCopy(): Promise<string> {
  const running = runningCopy();
  if (!isBorrowed(running)) return running;
  const { version } = require("loopbrake/package.json");
  const copy = join(stateFolder(), "program", `loopbrake-${version}`);
  mkdirSync(join(copy, "dist"), { recursive: true, mode: OWNER_ONLY.folder });
  for (const file of HOOK_FILES) {
    await replaceFile(join(copy, file), createReadStream(join(running, file)));
  }
  // It finds the line of a fault in a config.
  const parser = dirname(require.resolve("jsonc-parser/package.json"));
  cpSync(parser, join(copy, "node_modules", "jsonc-parser"), { recursive: true });
  return copy;
}
