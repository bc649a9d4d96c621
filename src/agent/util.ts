/** Short, on one line, and free of control characters and broken Unicode: safe to quote or store. */
export function excerpt(text: string, chars: number): string {
  const start = text.trimStart();
  const short = start.length > chars ? `${start.slice(0, chars - 1)}…` : start;
  return short.replace(/[\s\p{Cc}\p{Cf}\p{Cs}]+/gu, " ").trim();
}

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The last `most` items of `list` and `item`, in a new array. */
export const append = <T>(list: readonly T[], item: T, most: number): T[] => {
  const next = list.slice(Math.max(0, list.length + 1 - most));
  next.push(item);
  return next;
};

/** A copy that JSON can hold. A limit of `Infinity` becomes one that is as far out of reach. */
export const plain = <T>(value: T): T =>
  JSON.parse(
    JSON.stringify(value, (_, item) => (item === Infinity ? Number.MAX_SAFE_INTEGER : item)),
  );

/** What `read` returns, or undefined if it throws. */
export function orDefault<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const words = (list: string): Set<string> => new Set(list.split(" "));

/** Text of three words or more, as opposed to a name or an id. */
export const isProse = (value: unknown): boolean =>
  typeof value === "string" && /\S \S+ \S/.test(value.slice(0, 200));
