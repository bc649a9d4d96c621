import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { EVERY_PROTOCOL, type Script } from "./upstream-events.js";

/** A real server on loopback for one test. It records each request, and whether it was cancelled. */
export async function startUpstream(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const cancelled = once(response, "close").then(() => !response.writableFinished);
    const { method, url, headers } = request;
    const seen = { method, url, headers, cancelled, body: await text(request).catch(() => "") };
    requests.push(seen);
    await answer(response, seen);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}

export const openStream = (response, headers = {}) =>
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });

/** Streams a script in the route's protocol. With `end: false` only a cancel can end the request. */
export const playing =
  (script: Script, { end = true } = {}) =>
  (response, { url }) => {
    const { type, wire } = EVERY_PROTOCOL.find(({ path }) => url.startsWith(path));
    openStream(response, { "content-type": type }).write(wire(script));
    if (end) response.end();
  };

export const endless = (script: Script) => playing(script, { end: false });
