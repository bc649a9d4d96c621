/** Finds a copy of loopbrake that will still be there when a client runs the hook. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { OWNER_ONLY, stateFolder } from "./files.js";

const require = createRequire(import.meta.url);

/** The packages that npx, pnpm dlx or bunx fetched, and will delete when it sees fit. */
const BORROWED = /^.*?[\\/](?:_npx|dlx|bunx-[^\\/]*)[\\/](?:.*?[\\/])??node_modules(?=[\\/])/;

const scriptIn = (packageFolder: string): string => join(packageFolder, "dist", "cli.cjs");

export const runningScript = (): string =>
  scriptIn(dirname(require.resolve("loopbrake/package.json")));

/** The project's own link to the running copy, if it has one. That path outlasts an upgrade. */
export function projectScript(project: string): string | undefined {
  const script = scriptIn(join(project, "node_modules", "loopbrake"));
  return existsSync(script) && realpathSync(script) === runningScript() ? script : undefined;
}

/** The running copy, or if that is borrowed, a copy of it that is made in the state folder. */
export function lastingScript(): string {
  const script = runningScript();
  const borrowed = BORROWED.exec(script)?.[0];
  if (!borrowed) return script;
  const copy = join(stateFolder(), "program", require("loopbrake/package.json").version);
  if (!existsSync(copy)) {
    mkdirSync(dirname(copy), { recursive: true, mode: OWNER_ONLY.folder });
    const partial = mkdtempSync(`${copy}-`);
    cpSync(borrowed, join(partial, "node_modules"), { recursive: true, verbatimSymlinks: true });
    renameSync(partial, copy);
  }
  return join(copy, "node_modules", relative(borrowed, script));
}
