/** Runs each server in a process of its own, with probe.js inside it. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { releasedBuild } from "../released.js";

export const MiB = 1024 * 1024;
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const round = (value, digits = 2) => Number(value.toFixed(digits));

const here = (path) => new URL(path, import.meta.url);
const children = [];

/** Starts a server that prints its address as a JSON line. */
export async function start(path, args = []) {
  const execArgv = ["--expose-gc", "--import", here("probe.js").href];
  const child = fork(here(path), args, { execArgv, stdio: ["ignore", "pipe", "inherit", "ipc"] });
  children.push(child);
  const log = [];
  await once(
    createInterface(child.stdout).on("line", (line) => log.push(JSON.parse(line))),
    "line",
  );
  async function ask(message) {
    child.send(message);
    return (await once(child, "message"))[0];
  }
  return { name: String(path), url: log[0].url, log, ask };
}

export const startProxy = (upstream, flags = [], cli = "../../dist/cli.js") =>
  start(cli, ["proxy", "--upstream", upstream.url, "--port", "0", ...flags]);

/** The last release's proxy and this build's, with their default settings. */
export async function startProxies(upstream) {
  const released = pathToFileURL(join(releasedBuild(), "dist/cli.js"));
  return {
    released: await startProxy(upstream, [], released),
    current: await startProxy(upstream),
  };
}

export function stopAll() {
  for (const child of children.splice(0)) child.kill("SIGKILL");
}
