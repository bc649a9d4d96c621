import { getSystemErrorMap } from "node:util";

/** Why something failed, without the code and the system call that Node puts around it. */
export function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return (syscall && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

const FOUND_TOKEN = /^Unexpected token '.', (\.{3})?"(.*)"(?:\.{3})? is not valid JSON$/s;

/** Where in `text` `JSON.parse` failed. V8 gives a position, or quotes ten characters either side. */
export function errorPosition(text: string, error: unknown): number | undefined {
  const message = reason(error);
  if (message.includes("end of JSON input")) return text.length;
  const [, elided, context] = FOUND_TOKEN.exec(message) ?? [];
  if (context) return text.indexOf(context) + (elided ? 10 : 0);
  const position = / at position (\d+)/.exec(message)?.[1];
  return position === undefined ? undefined : Number(position);
}

export const lineAt = (text: string, index: number): number =>
  text.slice(0, index).split("\n").length;
