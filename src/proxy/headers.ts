import type { IncomingMessage } from "node:http";

export const OVERRIDES_HEADER = "x-loopbrake-options";

/** These describe one connection, not the message (RFC 9110, section 7.6.1). */
const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

/** Replacements by lower-case name; `undefined` removes a header. */
export type HeaderChanges = Record<string, string | undefined>;

/** A message's headers for the next hop and `Via`, as a flat list that keeps order, case and repeats. */
export function forwardHeaders(message: IncomingMessage, changes: HeaderChanges = {}): string[] {
  const named = (message.headers.connection ?? "")
    .split(",")
    .map((name) => name.trim().toLowerCase())
    // Without its length, a body would be read as the next request.
    .filter((name) => name !== "content-length");
  const dropped = new Set([...HOP_BY_HOP, ...named, ...Object.keys(changes)]);
  const headers = message.rawHeaders.filter(
    (_, at, raw) => !dropped.has(raw[at - (at % 2)]?.toLowerCase() ?? ""),
  );
  for (const [name, value] of Object.entries(changes)) {
    if (value !== undefined) headers.push(name, value);
  }
  return [...headers, "via", `${message.httpVersion} loopbrake`];
}

/** Makes a redirect within the upstream relative, so that the client comes back through the proxy. */
export function keepRedirectHere(
  { headers: { location } }: IncomingMessage,
  upstream: URL,
): HeaderChanges {
  if (!location?.startsWith(`${upstream.origin}/`)) return {};
  const relative = location.slice(upstream.origin.length);
  return /^\/[/\\]/.test(relative) ? {} : { location: relative };
}
