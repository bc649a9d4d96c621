/** Reads each request whole, and streams the reply that it was last told to prepare. */
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { wordsOf } from "./words.js";

const event = (choice, rest) =>
  `data: ${JSON.stringify({ id: "chatcmpl-1", choices: [{ index: 0, ...choice }], ...rest })}\n\n`;

const CHUNKS = {
  text: (content) => event({ delta: { content } }),
  "text with citations": (content) =>
    event({ delta: { content } }, { citations: ["https://a.example", "https://b.example"] }),
  // Each entry has an index of its own, so a search of the list for it grows with the reply.
  "indexed entries": (content, index) =>
    event({ delta: { content, ...(index % 10 === 0 && { annotations: [{ index, type: "n" }] }) } }),
};

let reply;
let delayMs;

process.on("message", ({ shape, chars, thinkMs = 0 }) => {
  if (!shape) return;
  const ending = `${event({ delta: {}, finish_reason: "stop" })}data: [DONE]\n\n`;
  reply = Buffer.from(wordsOf(chars).map(CHUNKS[shape]).join("") + ending);
  delayMs = thinkMs;
  process.send("prepared");
});

const server = createServer(async (request, response) => {
  await once(request.resume(), "end");
  if (delayMs > 0) await setTimeout(delayMs);
  response.writeHead(200, { "content-type": "text/event-stream" }).end(reply);
});

// A proxy that stalls for seconds would find its kept connections closed, and fail the run.
server.keepAliveTimeout = 0;

server.listen(0, "127.0.0.1", () => {
  console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
});
