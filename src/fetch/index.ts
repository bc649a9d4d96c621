/** `loopbrake/fetch`: what the proxy does, in the caller's own process or page. */
import { protocolOfPath } from "../protocols/index.js";
import { FetchExchange } from "./exchange.js";
import { type FetchOptions, readFetchOptions } from "./options.js";

export type { RescueStyle } from "../protocols/rescue.js";
export type { FetchOptions } from "./options.js";

/** `undefined` for what is no URL. The real `fetch` will say so. */
function urlOf(input: RequestInfo | URL): URL | undefined {
  try {
    return new URL(input instanceof Request ? input.url : input, globalThis.location?.href);
  } catch {
    return undefined;
  }
}

/**
 * Gives a `fetch` for an SDK or a page. It guards every request that asks a model to generate, and
 * passes any other on untouched. A stop cancels the request, and ends the reply as its protocol does.
 */
export function guardFetch(options?: FetchOptions): typeof fetch {
  const settings = readFetchOptions(options);
  return (input, init) => {
    const method = init?.method ?? (input instanceof Request ? input.method : "GET");
    const url = method.toUpperCase() === "POST" ? urlOf(input) : undefined;
    const protocol = url && protocolOfPath(url.pathname);
    if (!protocol) return settings.fetch(input, init);
    return new FetchExchange(protocol, { url, input, init }, settings).run();
  };
}
