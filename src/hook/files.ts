import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

export const OWNER_ONLY = { folder: 0o700, file: 0o600 };

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

/** Gives `undefined` in place of a system error with one of these codes. */
export function unless<T>(codes: string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** For work that may as well be left undone: gives `undefined` in place of any error. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A file that is to be edited, if it exists. A byte that could not be written back is an error. */
export function readExactly(file: string): string | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return unless(["ENOENT"], () => decoder.decode(readFileSync(file)));
}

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
