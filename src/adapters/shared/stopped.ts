import { shareAcrossBuilds } from "../../core/errors.js";
import type { Finding } from "../../core/verdict.js";
import type { PartialReply } from "../../reply/partial.js";

/** What a guarded stream throws once it has cancelled its request. */
export class StreamStoppedError extends Error implements PartialReply {
  static {
    shareAcrossBuilds(StreamStoppedError, "StreamStoppedError");
  }

  override readonly name = "StreamStoppedError";
  readonly finding: Finding;
  readonly #reply: PartialReply;
  readonly #trimmed: PartialReply;

  constructor(finding: Finding, reply: PartialReply, trimmed: PartialReply) {
    super(finding.message);
    this.finding = finding;
    this.#reply = reply;
    this.#trimmed = trimmed;
  }

  // These are getters so that logging the error does not log the model's output.

  /** The answer up to the stop, loop included. */
  get text(): string {
    return this.#reply.text;
  }

  /** The reasoning up to the stop, loop included. */
  get reasoning(): string {
    return this.#reply.reasoning;
  }

  /** Both, with the loop cut away. */
  get trimmed(): PartialReply {
    return this.#trimmed;
  }
}

const MAX_CAUSES = 8;

/** The stop that an error is or wraps, since SDKs and frameworks rethrow with a `cause`. */
export function findStop(error: unknown): StreamStoppedError | undefined {
  for (let depth = 0; depth < MAX_CAUSES && error instanceof Error; depth++) {
    if (error instanceof StreamStoppedError) return error;
    error = error.cause;
  }
  return undefined;
}
