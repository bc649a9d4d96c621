/** The ids by which other systems know a request. Only what looks like an id is taken. */
import type { IncomingMessage } from "node:http";

/** A later version may add fields, and no id is all zeros (W3C Trace Context, section 3.2). */
const TRACEPARENT =
  /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}(?:$|(?<!^00.*)-)/;

/** The trace id in a valid `traceparent` header. */
export const traceIdOf = (traceparent = ""): string | undefined =>
  TRACEPARENT.exec(traceparent)?.[1];

export const requestIdOf = ({ headers }: IncomingMessage): string | undefined =>
  /^[\w.:+/=-]{1,200}$/.exec(String(headers["x-request-id"] ?? ""))?.[0];
