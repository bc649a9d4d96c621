/** Where loopbrake keeps a user's files. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { attempt } from "./errors.js";

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

export const OWNER_ONLY = { folder: 0o700, file: 0o600 };

/** By the XDG convention, or on Windows under the local application data. */
function userFolder(variable: string, underHome: string): string {
  const chosen = [process.env[variable], process.env.LOCALAPPDATA].find(
    (folder) => folder && isAbsolute(folder),
  );
  return join(chosen ?? join(homedir(), underHome), "loopbrake");
}

export const stateFolder = (): string => userFolder("XDG_STATE_HOME", ".local/state");

export const cacheFolder = (): string => join(userFolder("XDG_CACHE_HOME", ".cache"), "compiled");

/** Removes whatever in the folder has not changed for a week. */
export function clearOld(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    attempt(() => {
      if (Date.now() - statSync(path).mtimeMs > WEEK_MS) rmSync(path, { recursive: true });
    });
  }
}
