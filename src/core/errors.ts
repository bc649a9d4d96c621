export type ErrorCode =
  "BAD_OPTION" | "BAD_CHUNK" | "CLOSED" | "NO_WASM" | "NO_MEMORY" | "BAD_SNAPSHOT";

/** What a guard throws. `code` is stable, so a gateway can tell these apart and fail open. */
export class LoopbrakeError extends Error {
  override readonly name = "LoopbrakeError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Names a value that arrived, briefly, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return `a value of type ${Object.prototype.toString.call(value).slice("[object ".length, -1)}`;
}
