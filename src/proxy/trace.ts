/** A later version may add fields, and no id is all zeros (W3C Trace Context, section 3.2). */
const TRACEPARENT =
  /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}(?:$|(?<!^00.*)-)/;

/** The trace id in a valid `traceparent` header. */
export const traceIdOf = (traceparent = ""): string | undefined =>
  TRACEPARENT.exec(traceparent)?.[1];
