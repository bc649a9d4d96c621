import { describe, LoopbrakeError } from "./errors.js";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function badOption(name: string, expected: string, value: unknown): LoopbrakeError {
  return new LoopbrakeError("BAD_OPTION", `${name} must be ${expected}, not ${describe(value)}`);
}

export function oneOf<T>(name: string, choices: readonly T[], value: unknown): T {
  if (choices.includes(value as T)) return value as T;
  throw badOption(name, choices.map((choice) => JSON.stringify(choice)).join(" or "), value);
}

/** Refuses a misspelt key, which would otherwise leave a limit silently at its default. */
export function checkKeys(name: string, record: object, known: readonly string[]): void {
  const unknown = Object.keys(record).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new LoopbrakeError(
    "BAD_OPTION",
    `${name} has no ${describe(unknown)}; it takes ${known.join(", ")}`,
  );
}

interface TypedArrays {
  Uint8Array: Uint8Array;
  Uint32Array: Uint32Array;
}

/** Unlike `instanceof`, true for an array from another realm too. */
export function isTypedArray<Name extends keyof TypedArrays>(
  value: unknown,
  name: Name,
): value is TypedArrays[Name] {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === name;
}
