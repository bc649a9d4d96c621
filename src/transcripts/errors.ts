import { getSystemErrorMap } from "node:util";

/** Why something failed, without the code and the system call that Node puts around it. */
export function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return (syscall && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

export const lineAt = (text: string, index: number): number =>
  text.slice(0, index).split("\n").length;
