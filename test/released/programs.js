/** The programs that the fixtures' writer and the tests both run. They use nothing from src/. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { LOOPING_STREAMS, STUCK } from "./made-up.js";

/**
 * `loopbrake proxy`, before an upstream that plays the stream named in a request's `x-play` header
 * and never ends it.
 */
export async function startLoopingProxy(cli, flags = []) {
  const upstream = createServer((request, response) => {
    const name = request.resume().headers["x-play"];
    if (!name) return response.end(`${request.method} ${request.url}`);
    const type = name.startsWith("ollama") ? "application/x-ndjson" : "text/event-stream";
    response.writeHead(200, { "content-type": type }).write(LOOPING_STREAMS[name].join(""));
  });
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${upstream.address().port}`;
  const args = [cli, "proxy", "--upstream", origin, "--port", "0", ...flags];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "close").then(([code]) => code);
  const log = [];
  const lines = createInterface(child.stdout).on("line", (line) => log.push(JSON.parse(line)));
  await Promise.race([once(lines, "line"), exited]);
  const url = log[0]?.url;
  return {
    url,
    log,
    post: (path, play, body) =>
      fetch(url + path, {
        method: "POST",
        headers: { "x-play": play },
        body: JSON.stringify({ model: "m", messages: [], stream: true, ...body }),
      }),
    /** Resolves to the exit code. */
    stop(signal = "SIGTERM") {
      upstream.close().closeAllConnections();
      child.kill(signal);
      return exited;
    },
  };
}

/** Has Claude Code's hook see one call fail `calls` times. Gives what it last said of each. */
export function failInHook(cli, stateHome, calls) {
  const env = { XDG_STATE_HOME: stateHome, XDG_CACHE_HOME: tmpdir() };
  const send = (event) => {
    const input = JSON.stringify({ session_id: "garden", ...event });
    const args = [cli, "hook", "claude", "--preset", "strict"];
    return spawnSync(process.execPath, args, { env, input, encoding: "utf8" }).stdout;
  };
  const [{ args }, { output }] = STUCK;
  return Array.from({ length: calls }, () => {
    const call = { tool_name: "Bash", tool_input: args, tool_use_id: crypto.randomUUID() };
    const refusal = send({ ...call, hook_event_name: "PreToolUse" });
    return refusal || send({ ...call, hook_event_name: "PostToolUseFailure", error: output });
  });
}
