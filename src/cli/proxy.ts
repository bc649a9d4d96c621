import { accessSync, constants, mkdirSync } from "node:fs";
import { oneOf } from "../core/checks.js";
import { type RunningProxy, startProxy } from "../proxy/server.js";
import {
  AGENT_MODES,
  DEFAULTS,
  FINISH_REASONS,
  MiB,
  type ProxySettings,
} from "../proxy/settings.js";
import { parseLimit } from "../scan/settings.js";
import { reason } from "../transcripts/errors.js";
import { about, parseFlags, readOptions, SHARED_HELP } from "./options.js";
import { printableJson } from "./terminal.js";

const MAX_PORT = 65_535;
/** A week, well within what a timer can count. */
const MAX_SECONDS = 604_800;
/** A body or an event is held as one string; this is half the longest there can be. */
const MAX_BYTES = 256 * MiB;

const HELP = `Usage: loopbrake proxy --upstream ORIGIN [OPTIONS]

Stands before llama.cpp, vLLM, Ollama or a hosted API, and stops replies that loop.
Give the client the proxy's address in place of the server's.

Options:
  --upstream ORIGIN       the server to guard, such as http://127.0.0.1:8080
  --port N                where to listen; 0 takes a free port (default ${DEFAULTS.port})
  --host ADDRESS          (default ${DEFAULTS.host})
  --observe               report findings, and stop nothing
  --agent-rules MODE      for a request's history: observe (default), enforce or off
  --finish-reason REASON  for a loop: repetition (default), or for a client that knows
                          only the standard values length, content_filter or stop
  --streamed-only         pass requests that are not streamed as they are, unguarded
  --hold-calls SECONDS    keep a tool call back until it is whole, at most this long
                          (default ${DEFAULTS.holdCallsSeconds})
  --dump-dir FOLDER       save the evidence and the text of each stop
  --redact                leave the model's text out of findings, the log and dumps
  --max-body SIZE         for a request, or an assembled reply (default ${DEFAULTS.maxBodyBytes / MiB}MiB)
  --max-event SIZE        for one streamed event (default ${DEFAULTS.maxEventBytes / MiB}MiB)
  --idle-timeout SECONDS  give up on a request in which nothing moves (default ${DEFAULTS.idleSeconds})
  --shutdown-timeout SECONDS
                          how long streams have to finish after SIGTERM (default ${DEFAULTS.shutdownSeconds})
${SHARED_HELP}
The log is JSON lines on standard output. The proxy itself answers /metrics and /healthz.
`;

const FLAGS = {
  upstream: { type: "string" },
  port: { type: "string", default: String(DEFAULTS.port) },
  host: { type: "string", default: DEFAULTS.host },
  observe: { type: "boolean" },
  "agent-rules": { type: "string", default: DEFAULTS.agentRules },
  "finish-reason": { type: "string", default: DEFAULTS.finishReason },
  "streamed-only": { type: "boolean", default: DEFAULTS.streamedOnly },
  "hold-calls": { type: "string", default: String(DEFAULTS.holdCallsSeconds) },
  "dump-dir": { type: "string" },
  redact: { type: "boolean" },
  "max-body": { type: "string", default: String(DEFAULTS.maxBodyBytes) },
  "max-event": { type: "string", default: String(DEFAULTS.maxEventBytes) },
  "idle-timeout": { type: "string", default: String(DEFAULTS.idleSeconds) },
  "shutdown-timeout": { type: "string", default: String(DEFAULTS.shutdownSeconds) },
} as const;

const parse = (args: string[]) => parseFlags("proxy", args, FLAGS);

/** No error here quotes the value, which may hold a credential. */
function parseUpstream(text: string | undefined): URL {
  const example = "such as http://127.0.0.1:8080";
  if (text === undefined) throw new Error(`--upstream is needed: the server to guard, ${example}`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Error(`--upstream must be an http or https origin, ${example}`);
  }
  if (url.href === `${url.origin}/`) return url;
  throw new Error(
    `--upstream must be only an origin, ${url.origin}; the client sends the path and any key`,
  );
}

function parseNumber(flag: string, text: string, least: number, most: number): number {
  const number = /^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
  if (number >= least && number <= most) return number;
  throw new Error(`${flag} must be a number from ${least} to ${most}, not "${text}"`);
}

function parseSize(flag: string, text: string): number {
  const bytes = about(flag, () => parseLimit(text));
  if (bytes >= 1 && bytes <= MAX_BYTES) return bytes;
  throw new Error(`${flag} must be from 1 byte to ${MAX_BYTES / MiB}MiB, not "${text}"`);
}

function readSettings({ values, positionals }: ReturnType<typeof parse>): ProxySettings {
  if (positionals.length > 0)
    throw new Error("proxy takes only options; give the server as --upstream ORIGIN");
  // Node would take an empty host to mean every interface.
  if (values.host.trim() === "") throw new Error("--host must be an address, such as 0.0.0.0");
  const options = readOptions(values);
  if (values.observe) options.mode = "observe";
  if (values.redact) options.redact = true;
  const agentRules = oneOf("--agent-rules", AGENT_MODES, values["agent-rules"]);
  if (agentRules === "enforce" && options.mode === "observe") {
    throw new Error("--agent-rules enforce cannot go with observe mode, which stops nothing");
  }
  return {
    upstream: parseUpstream(values.upstream),
    host: values.host,
    port: parseNumber("--port", values.port, 0, MAX_PORT),
    options,
    agentRules,
    finishReason: oneOf("--finish-reason", FINISH_REASONS, values["finish-reason"]),
    streamedOnly: values["streamed-only"],
    dumpDir: values["dump-dir"],
    maxBodyBytes: parseSize("--max-body", values["max-body"]),
    maxEventBytes: parseSize("--max-event", values["max-event"]),
    holdCallsSeconds: parseNumber("--hold-calls", values["hold-calls"], 0, MAX_SECONDS),
    idleSeconds: parseNumber("--idle-timeout", values["idle-timeout"], 0.001, MAX_SECONDS),
    shutdownSeconds: parseNumber("--shutdown-timeout", values["shutdown-timeout"], 0, MAX_SECONDS),
    log: (record) => process.stdout.write(`${printableJson(record)}\n`),
  };
}

/** Better to learn now that dumps cannot be written than at the first stop. */
function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  accessSync(folder, constants.W_OK);
}

/** The first signal lets streams finish, and a second cuts them short. */
function closeOnSignal(proxy: RunningProxy): Promise<void> {
  return new Promise((resolve) => {
    let closing = false;
    const onSignal = () => {
      if (closing) proxy.abort();
      else resolve(proxy.close());
      closing = true;
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  });
}

export async function run(args: string[]): Promise<number> {
  const flags = parse(args);
  if (flags.values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const settings = readSettings(flags);
  const { dumpDir, host, port } = settings;
  if (dumpDir !== undefined) about(`--dump-dir ${dumpDir}`, () => prepareFolder(dumpDir));
  const proxy = await startProxy(settings).catch((error) => {
    throw new Error(`cannot listen on ${host} port ${port}: ${reason(error)}`, { cause: error });
  });
  await closeOnSignal(proxy);
  return 0;
}
