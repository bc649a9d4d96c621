import { getSystemErrorMap } from "node:util";

/** Why something failed, without the code and the system call that Node puts around it. */
export function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return (syscall && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

/** How many lines into `text` a `JSON.parse` error lies: 0 where the engine does not say. */
export function linesBeforeError(text: string, error: unknown): number {
  const position = Number(/ at position (\d+)/.exec(reason(error))?.[1] ?? 0);
  return text.slice(0, position).split("\n").length - 1;
}
