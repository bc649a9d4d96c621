/** What the hook's commands share in speaking to a person. */
import { reason } from "../transcripts/errors.js";
import { printable } from "./terminal.js";

export function say(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

/** For `catch`: says which file the error was about. */
export const blame =
  (file: string) =>
  (cause: unknown): never => {
    throw new Error(`${file}: ${reason(cause)}`, { cause });
  };

/** As in 2026-03-09 14:05:00. */
export function localTime(time: Date): string {
  const shifted = new Date(Number(time) - time.getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 19).replace("T", " ") ?? "";
}
