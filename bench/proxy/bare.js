/** The least that a proxy can do: it pipes bytes both ways and reads none of them. */
import { createServer, request } from "node:http";

const upstream = process.argv[2];

const server = createServer((incoming, response) => {
  const { url: path, method, headers } = incoming;
  const outgoing = request(upstream, { path, method, headers }, (answer) => {
    response.writeHead(answer.statusCode, { "content-type": answer.headers["content-type"] });
    response.flushHeaders();
    answer.pipe(response);
  });
  incoming.pipe(outgoing);
});

server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
  console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
});
