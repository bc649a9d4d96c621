/** What may be recorded of a request and a finding. Whatever is not named here stays out. */
import { isRecord } from "../core/checks.js";
import type { Protocol } from "../protocols/protocol.js";
import type { Exchange } from "./exchange.js";

/** The fields of evidence whose strings are names: of a channel, a setting, a rule or a tool. */
const NAMES = ["channel", "name", "rules", "stall", "category", "tool"];

/** The route and the version before it. Some gateways take a key as part of the path. */
function routeOf({ route }: Protocol, path: string): string {
  const prefix = path.slice(0, path.search(route));
  const hidden = prefix.replace(/\/v\d(alpha|beta)?\d?$/, "");
  return (hidden && "/*") + path.slice(hidden.length);
}

/** Not its query or its other headers, where credentials go. */
export const identityOf = ({ id, requestId, traceId, protocol, path, model }: Exchange) => ({
  request: id,
  requestId,
  traceId,
  protocol: protocol?.name,
  path: protocol && routeOf(protocol, path),
  model,
});

/** A finding's evidence with its numbers and names, and no text that it quotes. */
export function withoutText(value: unknown, field = ""): unknown {
  if (typeof value === "string") return NAMES.includes(field) ? value : undefined;
  if (Array.isArray(value)) return value.flatMap((item) => withoutText(item, field) ?? []);
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, withoutText(member, key)]);
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}
