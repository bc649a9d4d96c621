import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { createEventParser } from "../../src/protocols/framing.js";
import { startProxy } from "../../src/proxy/server.js";
import { DEFAULTS } from "../../src/proxy/settings.js";
import { startUpstream } from "../support/upstream.js";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
export const KEY = "sk-made-up-for-this-test";
export const MESSAGES = [{ role: "user", content: "Save a note." }];

/** The ways a test talks to the proxy at `url`. */
export const clientsOf = (url: string) => ({
  url,
  openai: new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY, maxRetries: 0 }),
  anthropic: new Anthropic({ baseURL: url, apiKey: KEY, maxRetries: 0 }),
  post: (path: string, body = {}, init = {}) =>
    fetch(url + path, {
      method: "POST",
      body: JSON.stringify({ model: "m", messages: MESSAGES, stream: true, ...body }),
      ...init,
    }),
  metrics: async () => (await fetch(`${url}/metrics`)).text(),
});

/** An upstream that gives `answer`, and a proxy before it in this process. */
export async function setUp(answer, settings = {}) {
  const upstream = await startUpstream(answer);
  const log = [];
  const proxy = await startProxy({
    ...{ ...DEFAULTS, port: 0, upstream: new URL(upstream.origin), shutdownSeconds: 0 },
    ...{ ...settings, log: (record) => log.push(record) },
  });
  let closed: Promise<void>;
  const close = () => (closed ??= proxy.close());
  onTestFinished(close);
  const logged = (event: string) => log.filter((record) => record.event === event);
  return { ...clientsOf(proxy.url), upstream, log, logged, close };
}

/** The built command in a process of its own. */
export async function spawnProxy(upstream: string, flags = [], nodeFlags = [], variables = {}) {
  const args = [...nodeFlags, CLI, "proxy", "--upstream", upstream, "--port", "0", ...flags];
  const env = { ...process.env, ...variables };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "close").then(([code]) => code);
  onTestFinished(() => void child.kill("SIGKILL"));
  const log = [];
  const lines = createInterface(child.stdout).on("line", (line) => log.push(JSON.parse(line)));
  await Promise.race([once(lines, "line"), exited]);
  return { ...clientsOf(log[0].url), child, exited, log };
}

export async function eventsOf({ protocol }, response: Response) {
  const events = [];
  const onEvent = (event) => events.push(event);
  createEventParser(protocol.framing, { onEvent, onInvalid: onEvent }).feed(await response.text());
  return events;
}

/** A request that `fetch` would refuse or tidy up. */
export async function rawRequest(url: string, options, body?: string) {
  const [response] = await once(request(url, options).end(body), "response");
  return response;
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "loopbrake-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A promise, and the function that resolves it. */
export function signal() {
  let fire: (value?: unknown) => void;
  const fired = new Promise((resolve) => {
    fire = resolve;
  });
  return { fire, fired };
}

/** A chat history that reads so many new pages, and then the last of them `repeats` times more. */
export function ledgerHistory(pages: number, repeats = 0) {
  const steps = Array.from({ length: pages + repeats }, (_, at) => {
    const page = Math.min(at, pages - 1)
      .toString(26)
      .replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
    const call = { name: "read", arguments: JSON.stringify({ page }) };
    return [
      { role: "assistant", tool_calls: [{ id: `${at}`, type: "function", function: call }] },
      { role: "tool", tool_call_id: `${at}`, content: `The ledger lists ${page} and ${page}s.` },
    ];
  });
  return [{ role: "user", content: "Read on." }, ...steps.flat()];
}
