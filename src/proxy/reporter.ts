import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { type Finding, halts } from "../core/verdict.js";
import { DUMP_FORMAT, DUMP_VERSION, type Dump } from "./dump.js";
import type { Exchange } from "./exchange.js";
import { causeOf, type Failure, type FailureCode } from "./failure.js";
import type { ProxySettings } from "./settings.js";

export type Outcome = "passed" | "guarded" | "stopped" | "rescued" | "halted" | FailureCode;

export interface RescueResult {
  /** `unanswered` is a second pass that looped, or ended with no answer. */
  outcome: "answered" | "unanswered" | "refused" | "failed";
  status?: number;
  code?: FailureCode;
}

/** What a finding was made from. */
interface Material extends Partial<Pick<Dump, "lane" | "lanes">> {
  /** A dump's `history`, as JSON. */
  history?: Uint8Array;
}

/** Low limits make a finding of every few bytes. Past these, only a request's ending is logged. */
const MAX_LOGGED_FINDINGS = 100;

/** All that is ever recorded of a request: not its headers or its query, where credentials go. */
const describe = ({ id, traceId, protocol, path, model }: Exchange) => ({
  request: id,
  traceId,
  protocol: protocol?.name,
  path: protocol && path,
  model,
});

/** Tells the operator what happened: the log, the metrics and the dumps. */
export class Reporter {
  readonly registry = new Registry();
  readonly #settings: ProxySettings;
  readonly #writes = new Set<Promise<void>>();
  readonly #requests = this.#counter(
    "requests",
    "Requests that have ended.",
    "protocol",
    "outcome",
  );
  readonly #findings = this.#counter(
    "findings",
    "Findings of either guard.",
    "rule",
    "action",
    "enforced",
  );
  readonly #rescues = this.#counter(
    "rescues",
    "Second requests after a stop in reasoning.",
    "outcome",
  );
  readonly #invalidEvents = this.#counter("invalid_events", "Upstream events that were not JSON.");
  readonly #guardFailures = this.#counter(
    "guard_failures",
    "Times that traffic went on unguarded.",
  );
  readonly #retries = this.#counter(
    "upstream_retries",
    "Requests sent again after a stale connection.",
  );
  readonly #droppedLines = this.#counter(
    "dropped_log_lines",
    "Lines that the log's reader was too slow for.",
  );
  readonly #logged = new WeakMap<Exchange, number>();
  #dumps = 0;

  constructor(settings: ProxySettings, count: Record<"active" | "queued", () => number>) {
    this.#settings = settings;
    this.#gauge("active_requests", "Requests in progress.", count.active);
    this.#gauge("queued_requests", "Requests that wait for room for their bodies.", count.queued);
    collectDefaultMetrics({ register: this.registry });
  }

  log(event: string, details?: object): void {
    const record = { time: new Date().toISOString(), event, ...details };
    if (this.#settings.log(record) === false) this.#droppedLines.inc();
  }

  ended(exchange: Exchange, outcome: Outcome): void {
    this.#requests.inc({ protocol: exchange.protocol?.name ?? "other", outcome });
  }

  failed(exchange: Exchange, failure: Failure): void {
    this.ended(exchange, failure.code);
    if (failure.code !== "client_left")
      this.log("failure", { ...describe(exchange), ...causeOf(failure) });
  }

  rescue(exchange: Exchange, result: RescueResult): void {
    this.#rescues.inc({ outcome: result.outcome });
    this.log("rescue", { ...describe(exchange), style: this.#settings.rescue, ...result });
  }

  retried(): void {
    this.#retries.inc();
  }

  invalidEvent(): void {
    this.#invalidEvents.inc();
  }

  unguarded(exchange: Exchange, error: unknown): void {
    this.#guardFailures.inc();
    this.log("unguarded", { ...describe(exchange), ...causeOf(error) });
  }

  finding(exchange: Exchange, finding: Finding, material: Material): void {
    const { rule, action, enforced, message, evidence } = finding;
    this.#findings.inc({ rule, action, enforced: String(enforced) });
    const logged = this.#logged.get(exchange) ?? 0;
    if (logged >= MAX_LOGGED_FINDINGS && !(enforced && halts(finding))) return;
    this.#logged.set(exchange, logged + 1);
    const dump = halts(finding) ? this.#dump(exchange, finding, material) : undefined;
    const { lane } = material;
    this.log("finding", {
      ...describe(exchange),
      lane,
      rule,
      action,
      enforced,
      message,
      evidence,
      dump,
    });
  }

  /** Resolves when every dump is on disk. */
  async flush(): Promise<void> {
    await Promise.all(this.#writes);
  }

  /** Starts to write a dump, and returns its path. */
  #dump(
    exchange: Exchange,
    finding: Finding,
    { lane, lanes = [], history }: Material,
  ): string | undefined {
    const { dumpDir } = this.#settings;
    const { id, traceId, protocol, path, model } = exchange;
    if (dumpDir === undefined || !protocol) return undefined;
    const time = new Date().toISOString();
    const dump: Dump = {
      ...{ format: DUMP_FORMAT, version: DUMP_VERSION, time, request: id, traceId },
      ...{ protocol: protocol.name, path, model, finding, lane, lanes },
    };
    const file = join(dumpDir, `${time.replace(/[-:.]/g, "")}-${id}-${++this.#dumps}.json`);
    const write = save(file, dump, history)
      .catch((error) => this.log("dump_failed", { ...describe(exchange), ...causeOf(error) }))
      .finally(() => this.#writes.delete(write));
    this.#writes.add(write);
    return file;
  }

  #gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `loopbrake_${name}`,
      help,
      registers: [this.registry],
      collect: () => gauge.set(read()),
    });
  }

  #counter<Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): Counter<Label> {
    return new Counter({
      name: `loopbrake_${name}_total`,
      help,
      labelNames,
      registers: [this.registry],
    });
  }
}

/** A dump holds users' text, so only its owner may read it; and no one sees half of one. */
async function save(file: string, dump: Dump, history?: Uint8Array): Promise<void> {
  const json = JSON.stringify(dump);
  const parts = history ? [json.slice(0, -1), ',"history":', history, "}\n"] : [json, "\n"];
  await writeFile(`${file}.part`, parts, { mode: 0o600 });
  await rename(`${file}.part`, file);
}
