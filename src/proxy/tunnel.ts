import { getProxyForUrl } from "proxy-from-env";

const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)$/;

/**
 * The proxy that `HTTPS_PROXY` and `NO_PROXY` give for an upstream. A plain `http` upstream gets
 * none, since the proxy could read its keys; nor does one on this machine, which it cannot reach.
 */
export function tunnelTo(upstream: URL): URL | undefined {
  const given = process.env.https_proxy || process.env.HTTPS_PROXY;
  if (!given || upstream.protocol !== "https:" || LOOPBACK.test(upstream.hostname))
    return undefined;
  if (getProxyForUrl(upstream.href) === "") return undefined;
  const address = given.includes("://") ? given : `http://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password.
  throw new Error(
    "HTTPS_PROXY must be an http or https URL; name the upstream in NO_PROXY to go direct",
  );
}
