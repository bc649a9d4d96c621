import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tunnelTo } from "../../src/proxy/tunnel.js";
import { endless, playing } from "../support/upstream.js";
import { DIALECTS, HEALTHY, LOOP } from "../support/upstream-events.js";
import { eventsOf, spawnProxy, temporaryFolder } from "./support.js";

const { chat } = DIALECTS;

/** A reserved name, which only the tunnel below can reach. */
const HOST = "models.test";

async function listen(server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** The command, behind an HTTP proxy that joins each CONNECT to a TLS server on loopback. */
async function behindProxy(answer, greeting = "HTTP/1.1 200 OK\r\n\r\n") {
  const [key, cert] = ["key", "cert"].map((name) => join(temporaryFolder(), name));
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${HOST}`;
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], {
    stdio: "ignore",
  });
  const closed = [];
  const port = await listen(
    https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (seen, response) => {
      closed.push(once(response, "close"));
      answer(response, seen.resume());
    }),
  );
  const connects = [];
  const tunnel = http.createServer().on("connect", ({ url, headers }, socket) => {
    connects.push({ url, authorization: headers["proxy-authorization"] });
    socket.write(greeting);
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
  });
  const proxy = await spawnProxy(`https://${HOST}`, ["--idle-timeout", "2"], [], {
    ...{ https_proxy: "", no_proxy: "", NO_PROXY: "", NODE_EXTRA_CA_CERTS: cert },
    HTTPS_PROXY: `http://me:hazelnut@127.0.0.1:${await listen(tunnel)}`,
  });
  return { ...proxy, connects, closed };
}

test("a hosted API is reached through HTTPS_PROXY, on one tunnel, and its password is not logged", async () => {
  const { post, connects, log } = await behindProxy(playing(HEALTHY));
  for (const _ of [1, 2]) expect(await (await post(chat.path)).text()).toBe(chat.wire(HEALTHY));
  expect(connects).toEqual([{ url: `${HOST}:443`, authorization: `Basic ${btoa("me:hazelnut")}` }]);
  expect(JSON.stringify(log)).not.toContain("hazelnut");
});

test("a stop closes the tunnel", async () => {
  const { post, closed } = await behindProxy(endless({ text: LOOP }));
  expect((await eventsOf(chat, await post(chat.path))).at(-1).loopbrake.action).toBe("stop");
  await closed[0];
});

test.each([
  ["refuses", "HTTP/1.1 407 Who\r\n\r\n", "HTTPS_PROXY answered 407"],
  ["never answers", "", "the upstream connection failed"],
])("a proxy that %s gives a 502", async (_, greeting, message) => {
  const { post, url } = await behindProxy(playing(HEALTHY), greeting);
  const response = await post(chat.path);
  expect([response.status, await response.text()]).toEqual([502, expect.stringContaining(message)]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

afterEach(() => vi.unstubAllEnvs());

function chosen(upstream: string, variables) {
  const all = {
    https_proxy: "",
    HTTPS_PROXY: "gate.test:3128",
    no_proxy: "",
    NO_PROXY: "",
    ...variables,
  };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  return tunnelTo(new URL(upstream))?.origin;
}

test.each([
  ["https://api.models.test", {}, "http://gate.test:3128"],
  ["https://api.models.test", { https_proxy: "https://safe.test" }, "https://safe.test"],
  ["https://api.models.test", { NO_PROXY: "a.test, .models.test" }, undefined],
  ["https://api.models.test", { HTTPS_PROXY: "" }, undefined],
  ["http://api.models.test", {}, undefined],
  ["https://localhost:8443", {}, undefined],
  ["https://127.0.0.2", {}, undefined],
  ["https://[::1]", {}, undefined],
])("%s with %j goes through %s", (upstream, variables, tunnel) => {
  expect(chosen(upstream, variables)).toBe(tunnel);
});

test("a proxy of another kind is refused, without its password", () => {
  const variables = { HTTPS_PROXY: "socks5://me:hazelnut@gate.test" };
  expect(() => chosen(`https://${HOST}`, variables)).toThrow(/^HTTPS_PROXY must be(?!.*hazelnut)/);
});
