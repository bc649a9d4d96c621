import type { OutgoingHttpHeaders } from "node:http";
import { LoopbrakeError } from "../core/errors.js";
import { BrokenReply } from "../reply/receiver.js";

const STATUSES = {
  bad_options: 400,
  bad_target: 400,
  body_too_large: 413,
  no_websocket: 426,
  /** nginx's number for it. No one is left to read it. */
  client_left: 499,
  upstream_failed: 502,
  upstream_invalid: 502,
  upstream_too_large: 502,
  overloaded: 503,
  shutting_down: 503,
  upstream_stalled: 504,
};

export type FailureCode = keyof typeof STATUSES;

const HEADERS: Partial<Record<FailureCode, OutgoingHttpHeaders>> = {
  no_websocket: { upgrade: "HTTP/1.1", connection: "upgrade, close" },
  overloaded: { "retry-after": "1" },
};

/** An error as the log has it. Unlike the error itself, it keeps its code between threads. */
export interface Cause {
  code: string | undefined;
  message: string;
}

/**
 * Keeps the message only of a guard's error, the proxy's own or a system call's. Any other may
 * quote the data that caused it, as the errors of `JSON.parse` do.
 */
export function causeOf(error: unknown): Cause {
  const { code, name, message, syscall } = error as NodeJS.ErrnoException;
  const isKnown = error instanceof Failure || error instanceof LoopbrakeError || syscall;
  return { code, message: isKnown ? message : `an unexpected ${name}` };
}

/** Why the proxy could not finish a request. The message is logged, so it quotes no text. */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly status: number;
  readonly headers: OutgoingHttpHeaders | undefined;
  /** The message with a `detail` that only the client gets, since it may quote the request. */
  readonly explanation: string;

  constructor(code: FailureCode, message: string, detail?: string) {
    super(message);
    this.explanation = detail === undefined ? message : `${message}: ${detail}`;
    this.code = code;
    this.status = STATUSES[code];
    this.headers = HEADERS[code];
  }
}

/** Keeps only an error's code, since Node's messages can quote an address or a header's value. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof BrokenReply) return new Failure(error.code, error.message);
  const { code, name } = error as NodeJS.ErrnoException;
  return new Failure("upstream_failed", `the upstream connection failed (${code ?? name})`);
}
