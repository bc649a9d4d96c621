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
