/**
 * Streams different healthy text to each request, an HTTP chunk for each event as real servers do.
 * It writes ready-made bytes to plain sockets, so as to leave the processor to the proxy.
 */
import { createHash } from "node:crypto";
import { createServer } from "node:net";
import { setImmediate } from "node:timers/promises";
import { createWords } from "./words.js";

const HEAD = [
  "HTTP/1.1 200 OK",
  "Content-Type: text/event-stream",
  "Transfer-Encoding: chunked",
  "Connection: close",
  "\r\n",
].join("\r\n");

const word = createWords();

function event(id, number) {
  const choices = [{ index: 0, delta: { content: word() }, finish_reason: null }];
  const chunk = { id: `chatcmpl-${id}`, object: "chat.completion.chunk", created: 1767225600 };
  return `data: ${JSON.stringify({ ...chunk, model: "local-model", choices, number })}\n\n`;
}

const httpChunk = (text) => `${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`;

/** By the number in the request's query. */
const streams = [];

function script(id, { events, burst, numbered }) {
  const texts = Array.from({ length: events - 1 }, (_, at) => event(id, numbered && at));
  texts.push("data: [DONE]\n\n");
  const body = Buffer.from(texts.join(""));
  const writes = [];
  while (texts.length > 0) writes.push(Buffer.from(texts.splice(0, burst).map(httpChunk).join("")));
  return { writes, bytes: body.length, digest: createHash("sha1").update(body).digest("hex") };
}

/** Making a load takes longer than playing it, so every wave of it has the same scripts. */
let prepared = {};

function prepare(load) {
  const name = JSON.stringify(load);
  if (prepared.name !== name)
    prepared = { name, scripts: streams.map((_, id) => script(id, load)) };
  return prepared.scripts.map(({ writes, ...expected }, id) => {
    streams[id].writes = writes;
    return expected;
  });
}

async function play() {
  for (let turn = 0; turn < streams[0].writes.length; turn++) {
    for (const { socket, writes } of streams) socket.write(writes[turn]);
    await setImmediate();
  }
  return "played";
}

function end() {
  for (const { socket } of streams.splice(0)) socket.end(httpChunk(""));
  return "ended";
}

process.on("message", async (order) => {
  if (order.prepare) process.send(prepare(order.prepare));
  else process.send(order === "play" ? await play() : end());
});

const server = createServer({ noDelay: true }, (socket) => {
  socket.once("data", (request) => {
    streams[/\?(\d+) /.exec(request)[1]] = { socket };
    socket.write(HEAD);
  });
});

server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
  console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
});
