import { once } from "node:events";
import { connect } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { formatEvent } from "../../src/protocols/framing.js";
import { openStream, playing, startUpstream } from "../support/upstream.js";
import { ALL, chatChunk, DIALECTS, HEALTHY } from "../support/upstream-events.js";
import { KEY, rawRequest, setUp, signal } from "./support.js";

const { chat } = DIALECTS;
const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());

test.each(ALL)(
  "$name: a healthy stream passes byte for byte, however it is cut",
  async ({ path, type, wire }) => {
    const sent = Buffer.from(wire(HEALTHY));
    const { post, logged } = await setUp(async (response) => {
      openStream(response, { "content-type": type });
      for (let at = 0; at < sent.length; at += 23)
        await setImmediate(response.write(sent.subarray(at, at + 23)));
      response.end();
    });
    expect(await bytesOf(await post(path))).toEqual(sent);
    expect(logged("finding")).toEqual([]);
  },
);

test("comments, unknown events, odd spacing and broken UTF-8 pass untouched", async () => {
  const sent = Buffer.from(
    '\xef\xbb\xbf: hello\r\n\r\nretry: 5\nid: 7\nevent: new\ndata:{ "a" :\ndata: "\xff" }  \n\n\ndata: 3\r\rdata: [DONE]\n',
    "latin1",
  );
  const { post } = await setUp((response) => openStream(response).end(sent));
  expect(await bytesOf(await post(chat.path))).toEqual(sent);
});

test("a streamed request reaches the upstream as it was written", async () => {
  const { post, upstream } = await setUp(playing(HEALTHY));
  const body = '{ "stream": true,\n "seed": 18446744073709551615, "messages": [] }';
  await (await post(`${chat.path}?v=1`, {}, { body, headers: { authorization: KEY } })).text();
  const host = new URL(upstream.origin).host;
  expect(upstream.requests).toMatchObject([
    {
      url: `${chat.path}?v=1`,
      body,
      headers: { host, authorization: KEY, "accept-encoding": "identity" },
    },
  ]);
});

test("an event is handed on before the next one comes", async () => {
  const first = formatEvent("sse", chatChunk({ content: "a" }));
  const { post } = await setUp((response) => openStream(response).write(first));
  const reader = (await post(chat.path)).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe(first);
  await reader.cancel();
});

test.each([chat.path, "/v1/files"])(
  "%s: a client that does not read holds the upstream back",
  async (path) => {
    const event = `: ${"x".repeat(64 * 1024)}\n\n`;
    const total = 2000;
    const blocked = signal();
    const { url } = await setUp(async (response) => {
      openStream(response);
      for (let sent = 0; sent < total; sent++) {
        if (response.write(event)) continue;
        const drained = once(response, "drain");
        if (await Promise.race([drained.then(() => false), setTimeout(200, true)]))
          blocked.fire(sent);
        await drained;
      }
      blocked.fire(total);
      response.end();
    });
    const response = await rawRequest(url + path, { method: "POST" }, '{"stream":true}');
    expect(await blocked.fired).toBeLessThan(total / 2);
    let bytes = 0;
    for await (const chunk of response) bytes += chunk.length;
    expect(bytes).toBe(total * event.length);
  },
);

test.each([
  ["before the answer", chat.path, true, () => {}],
  ["in a stream", chat.path, true, playing(HEALTHY, { end: false })],
  ["while its reply is assembled", chat.path, false, playing(HEALTHY, { end: false })],
  ["on another route", "/v1/audio/speech", true, (response) => response.write("a")],
])("a client that leaves %s cancels the upstream request", async (_, path, stream, answer) => {
  const { post, upstream, metrics } = await setUp(answer);
  const leaving = new AbortController();
  post(path, { stream }, { signal: leaving.signal }).catch(() => {});
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(1));
  leaving.abort();
  expect(await upstream.requests[0].cancelled).toBe(true);
  expect(await metrics()).toMatch(/outcome="client_left".*} 1\n.*loopbrake_active_requests 0\n/s);
});

test.each([true, false])("an upstream's error passes as it is (stream: %s)", async (stream) => {
  const { post } = await setUp((response) =>
    response.writeHead(429, { "retry-after": "7" }).end("Slow down"),
  );
  const response = await post(chat.path, { stream });
  expect([response.status, response.headers.get("retry-after"), await response.text()]).toEqual([
    429,
    "7",
    "Slow down",
  ]);
});

test("another route passes both ways, compressed and of any size", async () => {
  const packed = gzipSync("hello");
  const headers = { "content-encoding": "gzip", "set-cookie": ["a=1", "b=2"] };
  const { url, upstream } = await setUp(
    (response) => response.writeHead(201, headers).end(packed),
    { maxBodyBytes: 10 },
  );
  const body = "x".repeat(1000);
  const sending = {
    method: "DELETE",
    headers: { "transfer-encoding": "chunked", "accept-encoding": "gzip" },
  };
  const response = await rawRequest(`${url}/v1/files/1`, sending, body);
  expect(response).toMatchObject({ statusCode: 201, headers });
  expect(await buffer(response)).toEqual(packed);
  expect(upstream.requests).toMatchObject([{ ...sending, body }]);
});

test("hop-by-hop headers go no further, in either direction", async () => {
  const hop = {
    connection: "x-hop, content-length",
    "x-hop": "1",
    "proxy-authorization": KEY,
    "x-kept": "1",
  };
  const { url, upstream } = await setUp((response) => response.writeHead(200, hop).end());
  const response = await rawRequest(`${url}/a`, { headers: { ...hop, "content-length": 2 } }, "hi");
  for (const { headers } of [upstream.requests[0], response]) {
    expect(Object.keys(headers).filter((name) => /^(x|proxy)-/.test(name))).toEqual(["x-kept"]);
  }
  expect(upstream.requests[0].body).toBe("hi");
});

test.each([chat.path, "/v1/files"])("%s: the proxy adds itself to Via, both ways", async (path) => {
  const { post, upstream } = await setUp((response) =>
    openStream(response, { via: "2 cdn" }).end(),
  );
  const response = await post(path, {}, { headers: { via: "1.0 edge" } });
  expect(upstream.requests[0].headers.via).toBe("1.0 edge, 1.1 loopbrake");
  expect(response.headers.get("via")).toBe("2 cdn, 1.1 loopbrake");
});

test.each([
  ["WebSocket", 426, 0],
  ["h2c", 200, 1],
])("a request to upgrade to %s gets a %i", async (upgrade, status, upstreamRequests) => {
  const { url, upstream } = await setUp((response) => response.end());
  const headers = { connection: "Upgrade", upgrade };
  expect((await rawRequest(`${url}/v1/responses`, { headers })).statusCode).toBe(status);
  expect(upstream.requests).toHaveLength(upstreamRequests);
});

test("no request target and no redirect takes the proxy to another server", async () => {
  const other = await startUpstream((response) => response.end());
  const location = `${other.origin}/a`;
  const { url, upstream } = await setUp((response) => response.writeHead(307, { location }).end());
  const host = new URL(other.origin).host;

  expect((await rawRequest(url, { path: location })).statusCode).toBe(400);
  const redirected = await rawRequest(url, { path: `//${host}/a`, headers: { host } });
  expect(redirected).toMatchObject({ statusCode: 307, headers: { location } });
  await expect(rawRequest(url, { method: "CONNECT", path: host })).rejects.toThrow(
    "socket hang up",
  );

  expect(upstream.requests.map((request) => request.url)).toEqual([`//${host}/a`]);
  expect(other.requests).toEqual([]);
});

test("a redirect within the upstream leads back through the proxy", async () => {
  const { url } = await setUp((response, { headers }) =>
    response.writeHead(307, { location: `http://${headers.host}/b?c` }).end(),
  );
  expect((await rawRequest(`${url}/a`, {})).headers.location).toBe("/b?c");
});

test("pipelined requests are answered in order", async () => {
  const { url } = await setUp((response, request) => response.end(`<${request.url}>`));
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(
    "GET /a HTTP/1.1\r\nHost: h\r\n\r\nGET /b HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n",
  );
  expect((await text(socket)).match(/<.*?>/g)).toEqual(["</a>", "</b>"]);
});
