export type ErrorCode =
  "BAD_OPTION" | "BAD_CHUNK" | "CLOSED" | "NO_WASM" | "NO_MEMORY" | "BAD_SNAPSHOT";

/**
 * Makes `instanceof` hold for the errors of every copy of a class, since one program may load both
 * the ES and the CommonJS build. A subclass is still told by its prototype.
 */
export function shareAcrossBuilds(shared: { prototype: Error }, name: string): void {
  const brand = Symbol.for(`loopbrake.${name}`);
  Object.defineProperty(shared.prototype, brand, { value: true });
  Object.defineProperty(shared, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      if (this === shared) return brand in Object(value);
      return Function.prototype[Symbol.hasInstance].call(this, value);
    },
  });
}

/** What a guard throws. `code` is stable, so a gateway can tell these apart and fail open. */
export class LoopbrakeError extends Error {
  static {
    shareAcrossBuilds(LoopbrakeError, "LoopbrakeError");
  }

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
