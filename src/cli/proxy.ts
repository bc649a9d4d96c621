import { accessSync, constants, mkdirSync } from "node:fs";
import type { Command } from "commander";
import { oneOf } from "../core/checks.js";
import type { Config } from "../core/models.js";
import { AGENT_MODES } from "../history/request-plan.js";
import { RESCUE_STYLES } from "../protocols/rescue.js";
import { OVERRIDES_HEADER } from "../proxy/headers.js";
import { LogStream } from "../proxy/log.js";
import { type RunningProxy, startProxy } from "../proxy/server.js";
import { DEFAULTS, MiB, type ProxySettings } from "../proxy/settings.js";
import { tunnelTo } from "../proxy/tunnel.js";
import { FINISH_REASONS } from "../reply/ending.js";
import { parseLimit } from "../scan/settings.js";
import { reason } from "../transcripts/errors.js";
import { about, addOptionFlags, type OptionFlags, readConfig } from "./options.js";
import { addEnvironment } from "./proxy-environment.js";
import { printableJson } from "./terminal.js";

const MAX_PORT = 65_535;
/** A week, well within what a timer can count. */
const MAX_SECONDS = 604_800;
/** A body or an event is held as one string; this is half the longest there can be. */
const MAX_STRING_BYTES = 256 * MiB;

interface ProxyFlags extends OptionFlags {
  upstream?: string;
  port: string;
  host: string;
  observe?: boolean;
  trim?: boolean;
  agentRules: string;
  finishReason?: string;
  rescue?: string;
  allowOverrides?: boolean;
  streamedOnly?: boolean;
  holdCalls: string;
  dumpDir?: string;
  logText?: boolean;
  redact?: boolean;
  maxBody: string;
  maxTotalBody: string;
  maxEvent: string;
  idleTimeout: string;
  shutdownTimeout: string;
}

const LOG_HELP = `
The log is JSON lines on standard output. The proxy itself answers /metrics and /healthz.
A flag may come from the environment, as in LOOPBRAKE_DUMP_DIR. SIGHUP reads --config again.`;

export function define(command: Command): void {
  command
    .summary("guard a server with no change to its clients")
    .description(
      "Stands before llama.cpp, vLLM, Ollama or a hosted API, and stops replies that loop. Give the client the proxy's address in place of the server's.",
    )
    .usage("--upstream <origin> [options]")
    .option("--upstream <origin>", "the server to guard, such as http://127.0.0.1:8080")
    .option("--port <n>", "where to listen; 0 takes a free port", `${DEFAULTS.port}`)
    .option("--host <address>", "where to listen", DEFAULTS.host)
    .option("--observe", "report findings, and stop nothing")
    .option("--trim", "hold back a suspected loop, and leave it out of a stopped reply")
    .option(
      "--agent-rules <mode>",
      "for a request's history: observe, enforce or off",
      DEFAULTS.agentRules,
    )
    .option(
      "--finish-reason <reason>",
      "for a loop: repetition (default), or for a client that knows only the standard values length, content_filter or stop",
    )
    .option(
      "--rescue <style>",
      `after a loop, ask once more for the answer: ${RESCUE_STYLES.join(", ")}`,
    )
    .option("--allow-overrides", `let a request set its own options, in ${OVERRIDES_HEADER}`)
    .option("--streamed-only", "pass requests that are not streamed as they are, unguarded")
    .option(
      "--hold-calls <seconds>",
      "keep a tool call back until it is whole, at most this long",
      `${DEFAULTS.holdCallsSeconds}`,
    )
    .option("--dump-dir <folder>", "save the evidence and the text of each stop")
    .option("--log-text", "let the log quote a sample of the text that a finding is about")
    .option("--redact", "leave the model's text out of findings, the log and dumps")
    .option(
      "--max-body <size>",
      "for a request, or an assembled reply",
      `${DEFAULTS.maxBodyBytes / MiB}MiB`,
    )
    .option(
      "--max-total-body <size>",
      "for all requests in memory together; more wait their turn",
      `${DEFAULTS.maxTotalBodyBytes / MiB}MiB`,
    )
    .option("--max-event <size>", "for one streamed event", `${DEFAULTS.maxEventBytes / MiB}MiB`)
    .option(
      "--idle-timeout <seconds>",
      "give up on a request in which nothing moves",
      `${DEFAULTS.idleSeconds}`,
    )
    .option(
      "--shutdown-timeout <seconds>",
      "how long streams have to finish after SIGTERM",
      `${DEFAULTS.shutdownSeconds}`,
    );
  // An argument is refused in `run`, which can say what to write in its place.
  addOptionFlags(command).allowExcessArguments().addHelpText("after", LOG_HELP).action(run);
}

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

function parseSize(flag: string, text: string, most = MAX_STRING_BYTES): number {
  const bytes = about(flag, () => parseLimit(text));
  if (bytes >= 1 && bytes <= most) return bytes;
  throw new Error(`${flag} must be from 1 byte to ${most / MiB}MiB, not "${text}"`);
}

const ifGiven = <T>(flag: string, choices: readonly T[], text: string | undefined) =>
  text === undefined ? undefined : oneOf(flag, choices, text);

const everyOptions = ({ options, models }: Config) => [options, ...Object.values(models)];

/** The flags hold for every model, whatever the file says. */
function readProxyConfig(flags: ProxyFlags): Config {
  const config = readConfig(flags);
  for (const options of everyOptions(config)) {
    if (flags.observe) options.mode = "observe";
    if (flags.redact) options.redact = true;
    if (flags.trim) options.trim = true;
  }
  return config;
}

function readSettings(flags: ProxyFlags, log: LogStream): ProxySettings {
  // Node would take an empty host to mean every interface.
  if (flags.host.trim() === "") throw new Error("--host must be an address, such as 0.0.0.0");
  const config = readProxyConfig(flags);
  if (
    flags.agentRules === "enforce" &&
    everyOptions(config).every(({ mode }) => mode === "observe")
  ) {
    throw new Error("--agent-rules enforce cannot go with observe mode, which stops nothing");
  }
  const upstream = parseUpstream(flags.upstream);
  return {
    upstream,
    tunnel: tunnelTo(upstream),
    host: flags.host,
    port: parseNumber("--port", flags.port, 0, MAX_PORT),
    ...config,
    agentRules: oneOf("--agent-rules", AGENT_MODES, flags.agentRules),
    allowOverrides: flags.allowOverrides,
    finishReason: ifGiven("--finish-reason", FINISH_REASONS, flags.finishReason),
    rescue: ifGiven("--rescue", RESCUE_STYLES, flags.rescue),
    streamedOnly: flags.streamedOnly ?? DEFAULTS.streamedOnly,
    dumpDir: flags.dumpDir,
    logText: flags.logText,
    maxBodyBytes: parseSize("--max-body", flags.maxBody),
    maxTotalBodyBytes: parseSize("--max-total-body", flags.maxTotalBody, Infinity),
    queueSeconds: DEFAULTS.queueSeconds,
    maxEventBytes: parseSize("--max-event", flags.maxEvent),
    holdCallsSeconds: parseNumber("--hold-calls", flags.holdCalls, 0, MAX_SECONDS),
    idleSeconds: parseNumber("--idle-timeout", flags.idleTimeout, 0.001, MAX_SECONDS),
    shutdownSeconds: parseNumber("--shutdown-timeout", flags.shutdownTimeout, 0, MAX_SECONDS),
    log: (record) => log.write(printableJson(record)),
  };
}

/** Better to learn now that dumps cannot be written than at the first stop. */
function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  accessSync(folder, constants.W_OK);
}

/** The first signal lets streams finish, and a second cuts them short. */
function closeOnSignal(starting: Promise<RunningProxy>): Promise<void> {
  return new Promise((resolve, reject) => {
    let closing = false;
    const onSignal = async () => {
      const proxy = await starting;
      if (closing) proxy.abort();
      else resolve(proxy.close());
      closing = true;
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    starting.catch(reject);
  });
}

async function run(_: ProxyFlags, command: Command): Promise<void> {
  addEnvironment(command);
  const flags = command.opts<ProxyFlags>();
  if (command.args.length > 0) {
    throw new Error("proxy takes only options; give the server as --upstream ORIGIN");
  }
  const log = new LogStream(process.stdout);
  const settings = readSettings(flags, log);
  const { dumpDir, host, port } = settings;
  if (dumpDir !== undefined) about(`--dump-dir ${dumpDir}`, () => prepareFolder(dumpDir));
  const starting = startProxy(settings).catch((error) => {
    throw new Error(`cannot listen on ${host} port ${port}: ${reason(error)}`, { cause: error });
  });
  // The handlers are in place before the log says that it listens.
  process.on("SIGHUP", async () => (await starting).reload(() => readProxyConfig(flags)));
  await closeOnSignal(starting);
  await log.flush();
  // Lines that no one reads would keep the process alive.
  process.exit();
}
