/** Passing over each lone space saves a twentieth of a step's time. */
const GAPS = /(?! [!-~])[\s\p{Cc}\p{Cf}\p{Cs}]+/gu;

/** Short, on one line, and free of control characters and broken Unicode: safe to quote or store. */
export function excerpt(text: string, chars: number): string {
  const start = text.trimStart();
  const short = start.length > chars ? `${start.slice(0, chars - 1)}…` : start;
  return short.replace(GAPS, " ").trim();
}

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The last `most` items of `list` and `item`, in a new array. */
export const append = <T>(list: readonly T[], item: T, most: number): T[] => {
  const next = list.slice(Math.max(0, list.length + 1 - most));
  next.push(item);
  return next;
};

/**
 * A copy of plain data that JSON can hold. A limit of `Infinity` becomes one that is as far out of
 * reach. It shares strings, where a trip through JSON text spends 3 ms on a full memory.
 */
export function plain<T>(value: T): T {
  if (value === Infinity) return Number.MAX_SAFE_INTEGER as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(plain) as T;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([key, field]) => [key, plain(field)])) as T;
}

/** What `read` returns, or undefined if it throws. */
export function orDefault<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const words = (list: string): Set<string> => new Set(list.split(" "));

/** Text of three words or more, or of as much Chinese or Japanese, as opposed to a name or an id. */
export const isProse = (value: unknown): boolean =>
  typeof value === "string" && /\S \S+ \S|[\u3000-\u9fff]{8}/.test(value.slice(0, 200));

/** The start and the end of a long text, and all of a short one. */
export const edges = (text: string, chars: number): string =>
  text.length > 2 * chars ? `${text.slice(0, chars)}\n${text.slice(-chars)}` : text;
