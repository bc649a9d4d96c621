import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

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

/** Where loopbrake keeps what it must remember for this user. */
export function stateFolder(): string {
  const { XDG_STATE_HOME = "", LOCALAPPDATA = "" } = process.env;
  const chosen = [XDG_STATE_HOME, LOCALAPPDATA].find(isAbsolute);
  return join(chosen ?? join(homedir(), ".local", "state"), "loopbrake");
}
